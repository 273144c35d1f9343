import contextlib
import re
from functools import partial

import pytest

from edge import EdgeError
from edge.choice import choose
from edge.fleet import Fleet, exchange
from edge.memory import Memory


class Device(Memory):
    """A memory of made-up features, and its place in the fleet."""

    def __init__(self, path, address, teach_features, backbone):
        super().__init__(path)
        self.address, self.backbone, self.stack = address, backbone, contextlib.ExitStack()
        setup = choose(self, backbone)
        self.learn = partial(teach_features, self, setup=setup, width=512)

    def join(self, name="workshop"):
        fleet = Fleet(self.address, name, self.path, backbone=self.backbone)
        self.fleet = self.stack.enter_context(fleet)
        return self

    def leave(self):
        self.stack.close()

    @property
    def frames(self):
        return {info.name: info.frames for info in self.classes}


@pytest.fixture
def device(tmp_path, broker, teach_features, monkeypatch):
    monkeypatch.setattr(exchange, "STANDBY_SECONDS", (0.1, 0.4))
    devices = []

    def make(backbone="resnet18", address=broker.address):
        devices.append(Device(tmp_path / f"{len(devices)}.edge", address, teach_features, backbone))
        return devices[-1]

    yield make
    for each in devices:
        each.leave()


@pytest.fixture
def level(until, contents):
    """Wait until the devices have nothing left to do and hold the same, and return their frames."""

    def wait(*devices):
        def same():
            for each in devices:
                try:
                    each.fleet.wait(60)
                except EdgeError as error:  # It may only now be learning of a restart.
                    if re.match("The broker .* (was lost|cannot be reached|hung up)", str(error)):
                        return False
                    raise
            return all(contents(each) == contents(devices[0]) for each in devices)

        until(same)
        return devices[0].frames

    return wait
