"""The ledger as retained messages: a record for each version of a class, under its own digest.

No device ever overwrites another's. A version is cleared once a later one holds all that it held.
"""

import zlib
from typing import NamedTuple

import msgspec

from edge.fleet.broker import ROOT, topic_level
from edge.memory.incoming import LARGEST, check_entry, check_identifiers
from edge.memory.ledger import Count, Entry
from edge.memory.records import DamageError, digest

PROTOCOL = 2
MAX_RECORD_BYTES = 1_000_000
SHARDS = 64
"""Brokers drop what is queued past about 1,000 messages, so the records are read in parts."""
_KINDS = "lesson", "name", "undone"
"""Protocol 1 read these three. Records go under the first, so that it finds out about this one."""


class Version(NamedTuple):
    class_id: str
    entry: Entry


class Claim(NamedTuple):
    """A device has shared lessons of a backbone since then. The earliest claim is the fleet's."""

    since: int
    backbone: str


class _Protocol(msgspec.Struct):
    protocol: int


class _Message(_Protocol, omit_defaults=True):
    backbone: str
    id: str = ""
    entry: Entry | None = None
    since: Count | None = None


class ProtocolError(Exception):
    """A record from another release."""

    def __init__(self, protocol: int) -> None:
        behind = "that device" if protocol < PROTOCOL else "this one"
        super().__init__(
            f"Another device has sent lessons in fleet protocol {protocol}, and this one speaks "
            f"{PROTOCOL}. They are ignored. Upgrade edge-learn on {behind}."
        )
        self.older = protocol < PROTOCOL


class Topics:
    def __init__(self, fleet: str) -> None:
        self._root = f"{ROOT}/fleets/{topic_level(fleet)}"
        self.shards = [f"{self._root}/ledger/{shard}/#" for shard in range(SHARDS)]
        self.looks = f"{self._root}/looks/{PROTOCOL}/"
        """Followed by a look's digest."""

    def of(self, record: bytes) -> str:
        return self._topic(_KINDS[0], digest(record))

    def check(self, topic: str) -> None:
        kind, key = topic.split("/")[-2:]
        check_identifiers([key])
        if kind not in _KINDS or topic != self._topic(kind, key):
            raise DamageError("its topic is not one of the fleet's")

    def _topic(self, kind: str, key: str) -> str:
        return f"{self._root}/ledger/{zlib.crc32(key.encode()) % SHARDS}/{kind}/{key}"


def encode(record: Version | Claim, backbone: str) -> bytes:
    if isinstance(record, Claim):
        message = _Message(PROTOCOL, backbone, since=record.since)
    else:
        message = _Message(PROTOCOL, backbone, *record)
    return msgspec.json.encode(message, order="deterministic")


def reply_to(topic: str) -> bytes:
    """Answer a record of protocol 1, which stops once it finds as many of another as of its own."""
    return msgspec.json.encode(_Message(PROTOCOL, "", digest(topic.encode())))


def decode(topic: str, payload: bytes, backbone: str) -> Version | Claim | None:
    """Return None for a record that is sound, and not for this device."""
    if len(payload) > MAX_RECORD_BYTES:
        raise DamageError(f"it has {len(payload):,} bytes, and the limit is {MAX_RECORD_BYTES:,}")
    if (protocol := msgspec.json.decode(payload, type=_Protocol).protocol) != PROTOCOL:
        raise ProtocolError(protocol)
    if not topic.endswith(f"/{_KINDS[0]}/{digest(payload)}"):
        raise DamageError("its checksum does not match")
    message = msgspec.json.decode(payload, type=_Message)
    if message.since is not None:
        if message.since > LARGEST:
            raise DamageError("its date is out of range")
        return Claim(message.since, message.backbone)
    if message.entry is None or message.backbone != backbone:
        return None
    check_identifiers([message.id])
    check_entry(message.entry)
    return Version(message.id, message.entry)
