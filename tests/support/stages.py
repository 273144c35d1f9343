"""A camera on the demo's scene, with the test choosing what is in view."""

import functools
import itertools
import threading

import pytest

from edge import EdgeError
from edge.sources import Camera, Frame
from edge.sources.demo import Scene
from edge.sources.feeds import Feed

STARTS = {"mug": 1, "bottle": 13, "vase": 37, "all": 49}


class Stage:
    """`showing` is an object, "all", None or "unplugged". It moves when `progress()` changes.

    A slow machine thus sees what a quick one does, and a still view spares the cores.
    """

    def __init__(self):
        self.showing, self.progress = "mug", lambda: None
        self.scene = Scene()
        self._played = threading.Event()

    def camera(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("edge.sources.camera.choose_feed", lambda _: Feed("stage", self._play))
            return Camera("stage")

    def settle(self):
        """Wait until the camera has what is now showing."""
        for _ in range(2):
            self._played.clear()
            assert self._played.wait(60)

    def _play(self, stop):
        steps, step = itertools.cycle([*range(40), *range(40, 0, -1)]), 0
        at, before = functools.lru_cache(1)(self.scene.at), None
        while (showing := self.showing) != "unplugged":
            if (now := self.progress()) and now != before:
                step, before = next(steps), now
            yield Frame(at(STARTS[showing] + step / 5 if showing else 11), (640, 480))
            self._played.set()
            stop.wait(0.05)
        raise EdgeError("Unplugged.")
