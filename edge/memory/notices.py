"""What a user should be told of a memory as it stands."""

from collections.abc import Set

from edge.memory.ledger import Ledger


def damage(ledger: Ledger, damaged: Set[str]) -> list[str]:
    return [
        f'The class "{name}" is damaged. Merge a copy of the memory or sync with the fleet to '
        "repair it, or forget it and teach it again."
        for name in ledger.owners(damaged)
    ]


def notices(ledger: Ledger, damaged: Set[str]) -> list[str]:
    found = damage(ledger, damaged)
    if not any(entry.marks or entry.name.origin for entry in ledger.entries.values()):
        return found
    for name, keys in ledger.by_name().items():
        if (text := ledger.entries[keys[0]].name.text) != name:
            found.append(
                f'Two classes were given the name "{text}", and one is shown as "{name}". Rename '
                f'it, or rename it to "{text}" if they are the same thing.'
            )
        if any(ledger.entries[key].lingering() for key in keys):
            found.append(
                f'"{name}" still has traces of removed lessons, which had been pooled with others. '
                "Forget it to be rid of them, or restore it to keep them."
            )
    return found
