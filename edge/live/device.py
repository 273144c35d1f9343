"""The running device: its cameras, and the memory and networks that they share."""

import contextlib
import logging
import platform
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from edge.errors import EdgeError, suggestion
from edge.events import Journal
from edge.fleet import Announcer, Fleet
from edge.live.browser import LiveCamera
from edge.live.errors import UnknownCameraError
from edge.live.known import REFRESH_SECONDS, Refresher
from edge.live.lessons import LiveLesson
from edge.live.places import Places
from edge.live.station import Station
from edge.memory import clean_name
from edge.recogniser import Recogniser

log = logging.getLogger(__name__)


class Live:
    """Runs while entered. A camera that has no entry in `layouts` keeps one beside the memory."""

    def __init__(
        self,
        recogniser: Recogniser,
        cameras: Mapping[str, LiveCamera],
        journal: Journal | None = None,
        layouts: Mapping[str, Path] | None = None,
    ) -> None:
        self.recogniser, self.journal = recogniser, journal or Journal(platform.node())
        self.announcer: Announcer | None = None
        self.fleet: Fleet | None = None
        self._runtime, self._memory = recogniser.describe(), Refresher(recogniser)
        # A camera has one search waiting at most, so they take turns, in one network's memory.
        # Zones have a worker of their own, since forty of them may change at once.
        self._searcher, self._judge = (ThreadPoolExecutor(1, job) for job in ("finder", "zones"))
        self.stations: dict[str, Station] = {}
        for name, camera in cameras.items():
            places = Places(recogniser, name, (layouts or {}).get(name), self._judge)
            self.stations[name] = Station(name, camera, places, self._memory, self.journal)
        self._crash: Exception | None = None
        self._stop = threading.Event()
        jobs = [partial(each.run, self._searcher, self._stop) for each in self.stations.values()]
        self._threads = [
            threading.Thread(target=self._run, args=[job], name="live", daemon=True)
            for job in (*jobs, self._refresh)
        ]

    def __enter__(self) -> Live:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        for station in self.stations.values():
            station.desk.stop_pointing()
        for worker in (self._searcher, self._judge):
            worker.shutdown(cancel_futures=True)

    def wait(self) -> None:
        """Block until recognition stops, and raise what stopped it."""
        while not self._stop.wait(0.5):  # Windows cannot interrupt an endless wait
            pass
        if self._crash:
            raise self._crash

    def station(self, camera: str | None = None) -> Station:
        """Return a camera's station; with no name, the first."""
        if camera is None:
            return next(iter(self.stations.values()))
        if camera not in self.stations:
            hint = suggestion(camera, self.stations) or " /api/state lists the cameras."
            raise UnknownCameraError(f'There is no camera "{camera}".{hint}')
        return self.stations[camera]

    def state(self, camera: str | None = None) -> dict[str, Any]:
        # The camera's comes first, so that a finished lesson comes with its class.
        own, known = self.station(camera).state(), self._memory.known
        return own | {
            "cameras": [{"name": n, "lost": it.camera.lost} for n, it in self.stations.items()],
            "classes": [vars(info) for info in known.classes.values()],
            "undo": known.history.undo and vars(known.history.undo),
            "redo": known.history.redo and vars(known.history.redo),
            "removed": [vars(removal) for removal in known.history.removed],
            "notices": known.notices,
            "layout_problems": self.station(camera).places.problems,
            "revision": known.revision,
            "caution": self.recogniser.caution,
            "runtime": self._runtime,
            "problem": self._memory.problem,
            "device": self.journal.device,
            "broker": self._broker(),
        }

    def summaries(self) -> dict[str, dict[str, Any]]:
        return {name: station.summary() for name, station in self.stations.items()}

    def find_lesson(self, lesson_id: str) -> LiveLesson | None:
        return next(filter(None, (it.desk.find(lesson_id) for it in self.stations.values())), None)

    def rename(self, old: str, new: str) -> None:
        """Rename a class, unless a lesson under way would then be stored under the wrong name."""
        old, new = clean_name(old), clean_name(new)
        with contextlib.ExitStack() as held:
            for station in self.stations.values():
                held.enter_context(station.desk.starting)
                if (running := station.desk.running) and running.name in (old, new):
                    raise running.busy()
            self.recogniser.rename(old, new)
            for station in self.stations.values():
                try:
                    station.places.rename_class(old, new)
                except EdgeError as error:  # The zone then reports a class that it cannot find.
                    log.warning("%s", error)

    def note_classes(self) -> None:
        """Call after changing the memory. `state` reads a copy, so as never to wait on a frame."""
        self._memory.note()

    def _broker(self) -> dict[str, Any] | None:
        links = [link for link in (self.fleet, self.announcer) if link]
        if not links:
            return None
        return {
            "name": links[0].broker.name,
            "fleet": self.fleet and self.fleet.name,
            "connected": all(link.connected for link in links),
            "problem": next(filter(None, (link.problem for link in links)), None),
        }

    def _refresh(self) -> None:
        while not self._stop.wait(REFRESH_SECONDS):
            self._memory.refresh()
            for station in self.stations.values():
                station.places.refresh()

    def _run(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self._crash = error
        finally:
            self._stop.set()
