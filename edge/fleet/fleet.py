"""Keeps a memory file level with every other that shares the broker and the fleet's name."""

import logging
import threading
import time
from pathlib import Path

from edge.choice import choose
from edge.embed import widths_of
from edge.errors import EdgeError
from edge.fleet.broker import Broker
from edge.fleet.exchange import Exchange
from edge.fleet.link import Link, LostError
from edge.fleet.mirror import Mirror
from edge.fleet.records import Topics
from edge.memory import Memory, clean_name

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
REREAD_SECONDS = 3600
"""A broker drops messages for a device that falls far behind, and does not say so."""


class Fleet:
    """Works on a thread of its own while entered. It loads no model.

    `backbone`, `learner` and `width` matter only if the memory does not exist yet.
    """

    def __init__(
        self,
        broker: Broker | str,
        name: str,
        memory: str | Path | None = None,
        *,
        backbone: str | Path | None = None,
        learner: str | None = None,
        width: int | None = None,
    ) -> None:
        self.broker = Broker(broker) if isinstance(broker, str) else broker
        self.name, self._topics, self._memory = clean_name(name), Topics(name), Memory(memory)
        self._setup = choose(self._memory, backbone, learner, width)
        self._mirror = Mirror(self._topics, self._setup.backbone, widths_of(self._setup.source))
        self._new_connection, self._stop = threading.Event(), threading.Event()
        self._link = Link(self.broker, "the fleet", self._connected, self._mirror.receive)
        self._exchange: Exchange | None = None
        self._failure: str | None = None
        self._idle = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="fleet", daemon=True)

    def __enter__(self) -> Fleet:
        self._link.__enter__()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._mirror.changed.set()
        self._thread.join(2)  # Its last step sends a lesson that has only just ended.
        self._link.__exit__()
        self._thread.join()

    @property
    def connected(self) -> bool:
        return self._link.connected

    @property
    def refused(self) -> int:
        """The number of messages that could not be used."""
        return self._mirror.refused

    @property
    def problem(self) -> str | None:
        exchange = self._exchange
        damage = " ".join(exchange.damage) if exchange and exchange.level else ""
        return self._link.problem or self._failure or self._mirror.problem or damage or None

    def wait(self, seconds: float = 600) -> None:
        """Return once the memory and the broker hold the same. Raise what stands in the way."""
        deadline = time.monotonic() + seconds
        while not (problem := self._link.problem or self._failure):
            with self._idle:
                exchange = None if self._new_connection.is_set() else self._exchange
                if exchange and exchange.level and not exchange.has_work:
                    return
            if time.monotonic() > deadline:
                problem = f"The fleet was not level after {seconds:g} seconds."
                break
            time.sleep(0.02)
        raise EdgeError(problem)

    def _connected(self) -> None:
        self._new_connection.set()
        self._mirror.changed.set()

    def _run(self) -> None:
        read, last = 0.0, False
        while not last:
            self._mirror.changed.wait(POLL_SECONDS)
            last = self._stop.is_set()
            if not self._link.connected:
                self._mirror.changed.clear()
                continue
            try:
                with self._idle:
                    if self._new_connection.is_set() or time.monotonic() > read + REREAD_SECONDS:
                        self._new_connection.clear()
                        parts = self._memory, self._setup, self._link, self._mirror, self._topics
                        self._exchange, read = Exchange(self.name, *parts), time.monotonic()
                        self._exchange.read_broker()
                    if self._exchange and (self._failure or self._exchange.has_work):
                        self._exchange.step()
                self._failure = None
                time.sleep(0.005)  # Lets `wait` in, and lets a burst of messages gather.
            except LostError:
                self._new_connection.set()
            except Exception as error:  # Recognition goes on, so this thread must not just end.
                expected = isinstance(error, EdgeError | OSError)
                failure = str(error) if expected else f"The fleet failed: {error!r}"
                if failure != self._failure:
                    log.warning("%s", failure, exc_info=not expected)
                self._failure = failure
                self._stop.wait(2)
