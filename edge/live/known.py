"""A copy of what the memory holds, which any thread reads without waiting on a frame."""

import contextlib
import secrets
from dataclasses import dataclass, field, replace

from edge.errors import EdgeError
from edge.recogniser import Recogniser
from edge.results import ClassInfo, History


@dataclass(frozen=True)
class Known:
    classes: dict[str, ClassInfo] = field(default_factory=dict)
    history: History = field(default_factory=lambda: History((), None, None, ()))
    notices: tuple[str, ...] = ()
    revision: str = field(default="", compare=False)
    """Changes whenever any of the above does."""
    file_revision: str = field(default="", compare=False)
    """Of the file when its history was read, which is slow with many classes."""

    def updated(self, recogniser: Recogniser) -> Known:
        """Return it as it is now. A file that is gone or unreadable leaves the last history."""
        classes = {info.name: info for info in recogniser.classes}
        now = replace(self, classes=classes, notices=tuple(recogniser.notices))
        with contextlib.suppress(EdgeError, OSError):
            if (revision := recogniser.memory.revision) not in ("", self.file_revision):
                now = replace(now, history=recogniser.history(), file_revision=revision)
        return now if now == self else replace(now, revision=secrets.token_hex(6))
