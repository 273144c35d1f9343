"""What the broker holds, as far as this connection has been told. It is all checked on arrival."""

import logging
import threading
import time
from collections.abc import Iterable

from edge.fleet.records import Claim, ProtocolError, Topics, Version, decode, reply_to
from edge.memory.incoming import check_looks
from edge.memory.records import UNREADABLE, DamageError, digest

log = logging.getLogger(__name__)

MAX_RECORDS = 200_000
QUIET_SECONDS = 60
"""Between complaints in the log."""


class Mirror:
    """The network's thread writes, and the fleet's thread reads."""

    def __init__(self, topics: Topics, backbone: str, widths: dict[str, int]) -> None:
        self.changed = threading.Event()
        self.refused = 0
        self.last_look = 0.0
        """When a look last arrived."""
        self._topics, self._backbone, self._widths = topics, backbone, widths
        self._lock = threading.Lock()
        self._complained = -float("inf")
        self.reset()

    def reset(self) -> None:
        with self._lock:
            self._records: dict[str, Version | Claim | ProtocolError | None] = {}
            """By topic."""
            self._looks: dict[str, bytes | None] = {}
            self._unanswered: set[str] = set()
            """The topics of records in an older protocol."""
            self._unsound: set[str] = set()
            """Looks that came whole, and cannot be used."""
        self.changed.set()

    @property
    def problem(self) -> str | None:
        """Say so, if the fleet has moved on. One stray device must not trouble all the rest."""
        with self._lock:
            newer = [r for r in self._records.values() if isinstance(r, ProtocolError)]
            return str(newer[0]) if newer and 2 * len(newer) >= len(self._records) else None

    def versions(self) -> dict[str, Version]:
        with self._lock:
            return {
                topic: record
                for topic, record in self._records.items()
                if isinstance(record, Version)
                if not self._unsound or self._unsound.isdisjoint(record.entry.looks())
            }

    def claims(self) -> list[Claim]:
        with self._lock:
            return [record for record in self._records.values() if isinstance(record, Claim)]

    def take_replies(self) -> list[bytes]:
        """Return the answers to an older protocol that the broker lacks, each of them once."""
        with self._lock:
            replies, self._unanswered = map(reply_to, self._unanswered), set()
            return [reply for reply in replies if self._topics.of(reply) not in self._records]

    def holds(self, topic: str) -> bool:
        with self._lock:
            return topic in self._records

    def looks(self) -> dict[str, bytes]:
        with self._lock:
            return {key: record for key, record in self._looks.items() if record}

    def expect(self, keys: Iterable[str]) -> tuple[list[str], list[str]]:
        """Keep these looks when they come, and no others. Return the topics to add and to drop."""
        with self._lock:
            before, self._looks = self._looks, {key: self._looks.get(key) for key in keys}
            added, dropped = self._looks.keys() - before, before.keys() - self._looks
        return [self._topics.looks + k for k in added], [self._topics.looks + k for k in dropped]

    def receive(self, topic: str, payload: bytes) -> None:
        with self._lock:
            try:
                if topic.startswith(self._topics.looks):
                    self._look(topic.removeprefix(self._topics.looks), payload)
                else:
                    self._record(topic, payload)
            except UNREADABLE as error:
                self._refuse(f"A message on {topic:.200} was refused: {error!s:.200}.")
        self.changed.set()

    def _record(self, topic: str, payload: bytes) -> None:
        self._topics.check(topic)
        # Whatever came has replaced the record on the broker, which must then be sent again.
        self._records.pop(topic, None)
        if not payload:
            return
        if len(self._records) + len(self._unanswered) >= MAX_RECORDS:
            raise DamageError(f"the fleet is at its limit of {MAX_RECORDS:,} records")
        try:
            self._records[topic] = decode(topic, payload, self._backbone)
        except ProtocolError as error:
            if error.older:
                self._unanswered.add(topic)
            else:
                self._records[topic] = error.with_traceback(None)
            self._refuse(str(error))

    def _look(self, key: str, payload: bytes) -> None:
        if key not in self._looks or not payload:
            return
        if digest(payload) != key:
            raise DamageError("its checksum does not match")
        try:
            check_looks([payload], self._widths)
        except UNREADABLE:
            self._unsound.add(key)
            raise
        self._looks[key], self.last_look = payload, time.monotonic()

    def _refuse(self, why: str) -> None:
        self.refused += 1
        if time.monotonic() - self._complained > QUIET_SECONDS:
            self._complained = time.monotonic()
            log.warning("%s", why)
