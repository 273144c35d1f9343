"""A copy of what the memory holds, kept fresh on a thread, so that no frame waits on the file."""

import contextlib
import logging
import secrets
import threading
from dataclasses import dataclass, field, replace

from edge.errors import EdgeError
from edge.recogniser import Recogniser
from edge.results import ClassInfo, History

log = logging.getLogger(__name__)

REFRESH_SECONDS = 0.1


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


class Refresher:
    """Picks up what other processes have taught. A bad file leaves the last good state."""

    def __init__(self, recogniser: Recogniser) -> None:
        self.known = Known().updated(recogniser)
        self.problem: str | None = None
        self.recogniser, self._lock = recogniser, threading.Lock()

    def note(self) -> None:
        """Call after changing the memory through the recogniser."""
        with self._lock:
            self.known = self.known.updated(self.recogniser)

    def refresh(self) -> None:
        try:
            self.recogniser.refresh()
        except (EdgeError, OSError) as error:
            if str(error) != self.problem:
                log.warning("%s", error)
            self.problem = str(error)
        else:
            self.problem = None
        self.note()
