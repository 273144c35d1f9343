"""Compares this device's ledger with the broker's, and says what would bring them level."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from edge.fleet.records import Version
from edge.memory.ledger import Entry, union

_NOTHING = Entry()


@dataclass(frozen=True)
class Plan:
    """Each of its dictionaries goes by class identifier."""

    offered: dict[str, dict[str, Entry]]
    """The versions on the broker, by topic."""
    ours: Mapping[str, Entry]
    wanted: dict[str, Entry]
    """What a class becomes, where the broker has something that this device lacks."""
    chores: dict[str, Entry]
    """Where it has not, and the broker holds anything but this one version."""

    @classmethod
    def between(cls, ours: Mapping[str, Entry], broker: Mapping[str, Version]) -> Plan:
        offered: dict[str, dict[str, Entry]] = defaultdict(dict)
        for topic, (class_id, entry) in broker.items():
            offered[class_id][topic] = entry
        wanted, chores = {}, {}
        for class_id in ours.keys() | offered.keys():
            own, versions = ours.get(class_id, _NOTHING), [*offered[class_id].values()]
            if versions == [own] or (own == _NOTHING and not versions):
                continue
            if versions and (joined := union(own, *versions).settled()) != own:
                wanted[class_id] = joined
            elif own != _NOTHING:
                chores[class_id] = own
        return cls(offered, ours, wanted, chores)

    @cached_property
    def shared(self) -> set[str]:
        """The looks of the versions on the broker."""
        versions = (entry for each in self.offered.values() for entry in each.values())
        return {look for entry in versions for look in entry.looks()}

    @cached_property
    def in_use(self) -> set[str]:
        """The looks of all lessons that stand."""
        entries = {**self.ours, **self.wanted}.values()
        return {look for entry in entries for look in entry.looks()}

    def __bool__(self) -> bool:
        return bool(self.wanted or self.chores)
