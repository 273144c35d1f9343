"""Compares this device's ledger with the broker's, and says what would bring them level."""

from dataclasses import dataclass

from edge.fleet.records import LESSON, NAME, Key, Records, as_ledger, as_records
from edge.memory.ledger import Contribution, Ledger


@dataclass(frozen=True)
class Plan:
    news: Ledger
    """The names and the undone lessons that this device lacks."""
    wanted: list[Contribution]
    """The lessons that it lacks."""
    to_send: Records
    to_clear: dict[Key, Contribution]
    """Lessons on the broker that are forgotten, undone or succeeded."""
    in_use: set[str]
    """The looks of all lessons that stand."""
    shared: set[str]
    """The looks of the lessons on the broker."""

    @classmethod
    def between(cls, ours: Ledger, broker: Records) -> Plan:
        theirs, joined = as_ledger(broker), ours.copy()
        named = ours.entries.keys() | theirs.entries.keys()
        theirs.contributions = [part for part in theirs.contributions if part.class_id in named]
        joined.absorb(theirs)
        held, standing = as_records(ours), as_records(joined)
        entries = {k: entry for k, entry in joined.entries.items() if entry != ours.entries.get(k)}
        offered = {Key(LESSON, part.id): part for part in theirs.contributions}
        return cls(
            news=Ledger(entries, [], joined.withdrawn - ours.withdrawn),
            wanted=[part for key, part in offered.items() if key in standing and key not in held],
            to_send={
                key: value
                for key, value in held.items()
                if key in standing and standing[key] == value
                if key not in broker or (key.kind == NAME and broker[key] != value)
            },
            to_clear={key: part for key, part in offered.items() if key not in standing},
            in_use=joined.looks(),
            shared=theirs.looks(),
        )

    def __bool__(self) -> bool:
        lacking = self.news.entries or self.news.withdrawn or self.wanted
        return bool(lacking or self.to_send or self.to_clear)
