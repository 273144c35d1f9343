"""A layout at work: each frame and its prediction in, zones, lines and events out."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from edge.answer import threshold
from edge.errors import EdgeError
from edge.events import Event
from edge.layout.crossings import Gate
from edge.layout.file import read_layout
from edge.layout.paths import Paths
from edge.layout.reading import Reading, ZoneReading
from edge.layout.shapes import Layout, Zone
from edge.layout.totals import Totals
from edge.layout.zones import Post
from edge.results import Detection, Prediction
from edge.sources import Frame, Picture, as_frames, as_picture

if TYPE_CHECKING:
    from edge.recogniser import Recogniser


class Monitor:
    """Follows a layout on one camera, or through pictures and videos in turn.

    Given an `executor`, states are judged there, and no frame waits for them. If it is `strict`, an
    untaught class or a place outside the picture raises; otherwise see `problems`.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        layout: Layout | str | Path,
        *,
        totals: Totals | None = None,
        executor: Executor | None = None,
        strict: bool = True,
    ) -> None:
        self.layout = layout if isinstance(layout, Layout) else read_layout(layout)
        """Any thread may assign another. Zones and lines that are the same in both go on."""
        self.totals = totals or Totals()
        self._recogniser, self._executor, self._strict = recogniser, executor, strict
        self._posts: dict[str, Post] = {}
        self._size: tuple[int, int] | None = None
        self.restart()
        if strict and (problems := self.problems):
            raise EdgeError(problems[0])

    @property
    def problems(self) -> list[str]:
        """Untaught classes, places outside the latest frame, and totals that cannot be saved."""
        unknown = self.layout.unknown(self._recogniser.classifier.names)
        outside = self.layout.outside(self._size) if self._size else ()
        return [*unknown, *outside, *filter(None, [self.totals.problem])]

    def restart(self) -> None:
        """Call when predictions begin to come from a new `watch`. The totals stay."""
        self._paths = Paths()
        self._gates: dict[str, Gate] = {}
        self._last: tuple[str, float] | None = None
        for post in self._posts.values():
            post.restart()

    def update(
        self, frame: Frame | Picture, prediction: Prediction, seconds: float | None = None
    ) -> Reading:
        """Take in a frame and the prediction for its pixels. With no time, it is judged alone."""
        frame = frame if isinstance(frame, Frame) else next(as_frames(as_picture(frame)))
        layout, seconds = self.layout, frame.seconds if seconds is None else seconds
        if self._strict and (problem := next(layout.outside(frame.size), None)):
            raise EdgeError(f"{frame.source}: {problem}" if frame.source else problem)
        objects = [
            replace(it, box=frame.in_original(it.box) or it.box) for it in prediction.objects
        ]
        if seconds is None:
            zones = {name: self._alone(zone, frame, objects) for name, zone in layout.zones.items()}
            events: list[Event] = []
        else:
            last = self._last
            if last and (frame.size != self._size or frame.source != last[0] or seconds < last[1]):
                self.restart()
            self._last = frame.source, seconds
            zones, events = self._watch_zones(layout, frame, objects, seconds)
            events += self._watch_lines(layout, objects, seconds)
        self._size = frame.size
        return Reading(zones, {name: self.totals.net(name) for name in layout.lines}, events)

    def _alone(self, zone: Zone, frame: Frame, objects: Sequence[Detection]) -> ZoneReading:
        if not (zone.states and zone.fits(frame.size)):
            return ZoneReading.of(zone, objects)
        judged = self._recogniser.judge(zone.crop(frame), zone.states)
        return ZoneReading.of(zone, objects, judged.label, judged.score)

    def _watch_zones(
        self, layout: Layout, frame: Frame, objects: Sequence[Detection], seconds: float
    ) -> tuple[dict[str, ZoneReading], list[Event]]:
        earlier, self._posts = self._posts, {}
        zones, events = {}, []
        for name, zone in layout.zones.items():
            post = earlier.get(name)
            if not post or post.zone != zone:
                post = Post(name, zone, self._recogniser, self._executor)
            self._posts[name] = post
            zones[name], news = post.update(frame, objects, seconds)
            events += news
        return zones, events

    def _watch_lines(
        self, layout: Layout, objects: Sequence[Detection], seconds: float
    ) -> list[Event]:
        earlier, self._gates = self._gates, {}
        for name, line in layout.lines.items():
            gate = earlier.get(name)
            same = gate if gate and gate.line == line else None
            self._gates[name] = same or Gate(name, line, self.totals, seconds)
        paths = self._paths.update(objects, seconds) if layout.lines else []
        least, gates = threshold(self._recogniser.caution), self._gates.values()
        return [it for gate in gates for path in paths for it in gate.update(path, least)]
