"""The looks to judge by. A class's lessons are pooled, whoever taught them."""

from dataclasses import dataclass, field

from edge.memory.file import Transaction
from edge.memory.ledger import Ledger
from edge.memory.looks import Look, pool_records
from edge.memory.records import digest

Sources = tuple[str, ...]
"""The stored looks of one class, in an order that is the same on every device."""


@dataclass(frozen=True)
class Index:
    """What one reading found out, so that the next works only on the classes that have changed."""

    pooled: dict[Sources, list[str]] = field(default_factory=dict)
    sound: set[str] = field(default_factory=set)


class Pools:
    """One reading of a memory. Pooled looks are known by digest like any, stored or not.

    `widths` is as for `Look.checked`.
    """

    def __init__(
        self,
        file: Transaction,
        ledger: Ledger,
        widths: dict[str, int],
        earlier: Index | None = None,
    ) -> None:
        self._file, self._widths, earlier = file, widths, earlier or Index()
        self._made: dict[str, bytes] = {}
        stored = ledger.looks()
        self.damaged = file.lacks(stored - earlier.sound)
        """Looks that are left out."""
        self.index = Index({}, stored - self.damaged)
        """Hand this to the next reading."""
        self.classes: dict[str, list[str]] = {}
        """The keys of each class's looks. A class with no sound look is left out."""
        for name, class_ids in ledger.by_name().items():
            parts = [part for key in class_ids for part in ledger.entries[key].parts]
            if len(class_ids) > 1:
                parts.sort(key=lambda part: part.order)
            keys = [key for part in parts for key in part.looks if key not in self.damaged]
            if keys and len(parts) > 1:
                sources = tuple(keys)
                whole = len(class_ids) == 1 and len(keys) == sum(len(p.looks) for p in parts)
                ready = ledger.pooled.get(class_ids[0], ()) if whole else ()
                keys = earlier.pooled.get(sources) or self._keys(sources, ready)
                self.index.pooled[sources] = keys
            if keys:
                self.classes[name] = keys
        self._pooled = earlier.pooled | self.index.pooled
        self._sources = {
            key: sources
            for pooled in (earlier.pooled, self.index.pooled)
            for sources, keys in pooled.items()
            for key in keys
            if key not in stored
        }

    def holds(self, key: str) -> bool:
        """Say whether a look that has gone out of use can still be read."""
        return self._file.holds(key) or not self._file.lacks(self._sources.get(key, [key]))

    def look(self, key: str) -> Look:
        if key in self._sources and key not in self._made and not self._file.holds(key):
            sources = self._sources[key]
            records = dict.fromkeys(self._pool(sources))
            self._made |= zip(self._pooled[sources], records, strict=False)
        return self._read(self._made.get(key) or self._file.look(key))

    def _keys(self, sources: Sources, ready: tuple[str, ...]) -> list[str]:
        if ready and not self._file.lacks(ready):
            return list(ready)
        made = {digest(record): record for record in self._pool(sources)}
        self._made |= {key: made[key] for key in made.keys() - sources}
        return list(made)

    def _pool(self, sources: Sources) -> list[bytes]:
        return pool_records(map(self._file.look, sources), self._widths)

    def _read(self, record: bytes) -> Look:
        return Look.decode(record).checked(self._widths)
