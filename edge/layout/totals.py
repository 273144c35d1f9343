"""How many of each class have crossed each line, each way."""

import csv
import io
import logging
import threading
from pathlib import Path

import msgspec

from edge.disk import write_whole
from edge.errors import EdgeError

log = logging.getLogger(__name__)


class Count(msgspec.Struct):
    forward: int = 0
    backward: int = 0


class Totals:
    """Given a `path`, they are read from it, and saved at every change. Threads may share them."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = None if path is None else Path(path)
        self.problem: str | None = None
        """Why the last change could not be saved. Counting goes on, and the next tries again."""
        self._lines: dict[str, dict[str, Count]] = {}
        self._lock = threading.Lock()
        if self.path and self.path.exists():
            try:
                saved = self.path.read_bytes()
                self._lines = msgspec.json.decode(saved, type=dict[str, dict[str, Count]])
            except (OSError, ValueError) as error:
                raise EdgeError(
                    f"The totals in {self.path} cannot be read: {error}. "
                    "Move the file away to count from zero."
                ) from None

    def net(self, line: str) -> dict[str, int]:
        """Return forward less backward crossings, for each class of which that is not zero."""
        with self._lock:
            nets = {name: n.forward - n.backward for name, n in self._lines.get(line, {}).items()}
        return {name: net for name, net in sorted(nets.items()) if net}

    def add(self, line: str, name: str, direction: int, instead_of: str | None = None) -> None:
        """Count a crossing, or move one here from the class that it was first counted as."""
        way = "forward" if direction > 0 else "backward"
        with self._lock:
            counts = self._lines.setdefault(line, {})
            if instead_of is not None:
                if not (earlier := counts.get(instead_of)) or not getattr(earlier, way):
                    return  # It was counted before a reset.
                setattr(earlier, way, getattr(earlier, way) - 1)
            count = counts.setdefault(name, Count())
            setattr(count, way, getattr(count, way) + 1)
            self._save()

    def rename(self, old: str, new: str) -> None:
        """Carry a class's totals over to its new name."""
        with self._lock:
            for counts in self._lines.values():
                if moved := counts.pop(old, None):
                    count = counts.setdefault(new, Count())
                    count.forward += moved.forward
                    count.backward += moved.backward
                    self._save()

    def reset(self, line: str | None = None) -> None:
        """Start one line, or all, from zero."""
        with self._lock:
            self._lines = {key: it for key, it in self._lines.items() if line not in (None, key)}
            self._save()

    def to_csv(self) -> str:
        """Return a row for each line and class. Save it as "utf-8-sig" for a spreadsheet."""
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["line", "class", "forward", "backward", "net"])
        with self._lock:
            writer.writerows(
                [_text(line), _text(name), n.forward, n.backward, n.forward - n.backward]
                for line, counts in sorted(self._lines.items())
                for name, n in sorted(counts.items())
                if n.forward or n.backward
            )
        return text.getvalue()

    def _save(self) -> None:
        if not self.path:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self.path, msgspec.json.encode(self._lines))
        except OSError as error:
            problem = f"The totals cannot be saved in {self.path}: {error.strerror}."
            if problem != self.problem:
                log.warning("%s", problem)
            self.problem = problem
        else:
            self.problem = None


def _text(name: str) -> str:
    """A spreadsheet would run a name that begins like a formula, even in quotes."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
