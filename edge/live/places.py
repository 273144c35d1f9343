"""One camera's zones and lines: kept in step with their file, and what they have found."""

import hashlib
import logging
import re
import threading
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from edge import layout as file
from edge.errors import EdgeError, suggestion
from edge.events import Event
from edge.layout import Layout, Monitor, Reading, Totals, Zone
from edge.layout.checking import layout_from
from edge.memory import clean_name
from edge.recogniser import Recogniser
from edge.results import Prediction
from edge.sources import Frame

log = logging.getLogger(__name__)

_UNTOLD = dict.fromkeys(["label", "counts", "missing", "extra"])


def beside(memory: Path, camera: str, ending: str) -> Path:
    """Name a camera's own file. A name that is not plain is spelt so that no other shares it."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", camera.lower())[:64]
    mark = "" if plain == camera else f".{hashlib.sha256(ascii(camera).encode()).hexdigest()[:4]}"
    return memory.with_name(f"{memory.stem}.{plain}{mark}.{ending}")


class Places:
    """The camera's thread calls `update` and `restart`. Any thread may call the rest."""

    def __init__(
        self, recogniser: Recogniser, camera: str, path: Path | None, judge: Executor
    ) -> None:
        self.path = path or beside(recogniser.memory.path, camera, "layout.toml")
        self.totals = Totals(beside(recogniser.memory.path, camera, "totals.json"))
        self.problems: tuple[str, ...] = ()
        self._stamp, self._unreadable = self._file_stamp(), ""
        self._monitor = Monitor(
            recogniser, self._read(), totals=self.totals, executor=judge, strict=False
        )
        self._told: dict[str, dict[str, Any]] = {}
        self._editing = threading.RLock()

    @property
    def layout(self) -> Layout:
        return self._monitor.layout

    def update(self, frame: Frame, prediction: Prediction) -> Reading:
        reading = self._monitor.update(frame, prediction)
        told = {name: self._told.get(name, _UNTOLD) for name in reading.zones}
        for event in reading.events:
            if name := event.get("zone"):
                told[name] = _after(told[name], event)
        self._told = told
        return reading

    def restart(self) -> None:
        self._monitor.restart()

    def lines(self) -> dict[str, dict[str, int]]:
        return {name: self.totals.net(name) for name in self.layout.lines}

    def summary(self, blind: bool) -> dict[str, Any]:
        """Give each zone as its events have told it. What is not known, or not watched, is None."""
        layout, told, zones = self.layout, {} if blind else self._told, {}
        for name, zone in layout.zones.items():
            known = told.get(name, _UNTOLD)
            counted = known if zone.expect is not None or not zone.states else _UNTOLD
            zones[name] = counted | {"label": known["label"] if zone.states else None}
        return {"zones": zones, "lines": self.lines(), "layout": layout.to_json()}

    def zone(self, name: str) -> Zone:
        zones = self.layout.zones
        if not (zone := zones.get(clean_name(name))):
            raise EdgeError(f'There is no zone "{name}".{suggestion(name, zones)}')
        return zone

    def save(
        self, kind: str, name: str, fields: Mapping[str, Any], size: tuple[int, int] | None = None
    ) -> None:
        """Add one of the "zones" or "lines", or change the fields given. None takes a field out."""
        name = clean_name(name)
        with self._editing:
            table = self._read().to_json()[kind].get(name, {}) | dict(fields)
            table = {key: value for key, value in table.items() if value is not None}
            alone = layout_from({kind: {name: table}})
            if size and (problem := next(alone.outside(size), None)):
                raise EdgeError(problem)
            save = file.save_zone if kind == "zones" else file.save_line
            self._adopt(save(self.path, name, table))

    def remove_zone(self, name: str) -> None:
        with self._editing:
            self._adopt(file.remove_zone(self.path, name))

    def remove_line(self, name: str) -> None:
        with self._editing:
            self._adopt(file.remove_line(self.path, name))
            self.totals.reset(clean_name(name))

    def reset(self, name: str | None) -> None:
        if name is not None and (name := clean_name(name)) not in (lines := self.layout.lines):
            raise EdgeError(f'There is no line "{name}".{suggestion(name, lines)}')
        self.totals.reset(name)

    def add_state(self, name: str, state: str) -> None:
        with self._editing:
            self.refresh()
            if state not in (states := self.zone(name).states):
                self.save("zones", name, {"states": [*states, state]})

    def rename_class(self, old: str, new: str) -> None:
        self.totals.rename(old, new)
        with self._editing:
            for name, zone in self.layout.zones.items():
                if (renamed := _renamed(zone, old, new)) != zone:
                    self.save("zones", name, renamed.to_json())

    def refresh(self) -> None:
        """Pick up an edit to the file. One with a mistake leaves the last good layout."""
        with self._editing:
            if (stamp := self._file_stamp()) != self._stamp:
                try:
                    self._monitor.layout, self._unreadable = self._read(), ""
                except EdgeError as error:
                    self._unreadable = str(error)
                self._stamp = stamp
            problems = tuple(filter(None, [self._unreadable, *self._monitor.problems]))
            for problem in sorted(set(problems) - {*self.problems, self.totals.problem}):
                log.warning("%s", problem)
            self.problems = problems

    def _adopt(self, layout: Layout) -> None:
        self._monitor.layout, self._unreadable = layout, ""
        self.refresh()

    def _read(self) -> Layout:
        return file.read_layout(self.path) if self._file_stamp() else Layout()

    def _file_stamp(self) -> tuple[int, ...]:
        try:
            found = self.path.stat()
        except FileNotFoundError:
            return ()
        except OSError:
            return (0,)  # Reading it will say why.
        return found.st_mtime_ns, found.st_size, found.st_ino


def _after(told: dict[str, Any], event: Event) -> dict[str, Any]:
    return {key: event.get(key, value) for key, value in told.items()}


def _renamed(zone: Zone, old: str, new: str) -> Zone:
    states = tuple(dict.fromkeys(new if each == old else each for each in zone.states))
    expect = None if zone.expect is None else dict(zone.expect)
    if expect and old in expect:
        count = expect.pop(old)
        expect[new] = expect.get(new, 0) + count
    return replace(zone, states=states, expect=expect)
