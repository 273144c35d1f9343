"""From the tables that a user typed to a layout, or to a message that names the mistake."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from edge.errors import EdgeError, suggestion
from edge.layout.shapes import Layout, Line, Zone
from edge.memory.names import clean_name

MOST = 1000
"""Zones in a layout, and lines."""
FARTHEST = 1_000_000


def layout_from(tables: dict[str, Any]) -> Layout:
    _check_keys(tables, ("zones", "lines"))
    return Layout(_each(tables, "zones", _zone), _each(tables, "lines", _line))


def _each[T](tables: dict[str, Any], kind: str, read: Callable[[Any], T]) -> dict[str, T]:
    named = tables.get(kind, {})
    if not isinstance(named, dict) or not all(isinstance(it, dict) for it in named.values()):
        raise EdgeError(f"Each of the {kind} needs a name and a heading of its own: [{kind}.NAME].")
    if len(named) > MOST:
        raise EdgeError(f"There are {len(named)} {kind}, and the limit is {MOST}.")
    found = []
    for name, table in named.items():
        try:
            found.append(read(table))
            clean_name(name)
        except EdgeError as error:
            raise EdgeError(f"In [{kind}.{name}]: {error}") from None
    return dict(zip(_names(named), found, strict=True))


def _zone(table: dict[str, Any]) -> Zone:
    _check_keys(table, ("box", "states", "expect"))
    x0, y0, x1, y1 = _pixels(table, "box", ("left", "top", "right", "bottom"))
    if x0 >= x1 or y0 >= y1:
        raise EdgeError(
            f"box = {table['box']} is empty. Give two corners in pixels, not a width and a height "
            "or shares of the picture: [left, top, right, bottom]."
        )
    states, expect = table.get("states", []), table.get("expect")
    if not isinstance(states, list) or not all(isinstance(each, str) for each in states):
        raise _not("states", states, 'a list of names in quotes, such as ["open", "closed"]')
    if expect is not None:
        if not isinstance(expect, dict) or any(
            type(n) is not int or n < 0 for n in expect.values()
        ):
            raise _not("expect", expect, "a whole number for each class, such as { bolt = 4 }")
        expect = dict(zip(_names(expect), expect.values(), strict=True))
    return Zone((x0, y0, x1, y1), tuple(_names(states)), expect)


def _line(table: dict[str, Any]) -> Line:
    _check_keys(table, ("from", "to"))
    (x0, y0), (x1, y1) = (_pixels(table, key, ("x", "y")) for key in ("from", "to"))
    if (x0, y0) == (x1, y1):
        raise EdgeError(f"from and to are both {[x0, y0]}. Give the line's two ends, in pixels.")
    return Line((x0, y0), (x1, y1))


def _pixels(table: dict[str, Any], key: str, parts: Sequence[str]) -> list[int]:
    form = f"[{', '.join(parts)}]"
    if key not in table:
        raise EdgeError(f"{key} is missing. Add {key} = {form}, in pixels.")
    values = table[key]
    listed = isinstance(values, list) and len(values) == len(parts)
    if not listed or any(type(value) not in (int, float) for value in values):
        raise _not(key, values, f"{len(parts)} numbers, {form}")
    if not all(0 <= value <= FARTHEST for value in values):
        raise EdgeError(f"{key} = {values} lies outside the picture, whose top left is [0, 0].")
    if any(0 < value < 1 for value in values) and max(values) <= 1:
        raise _not(key, values, "pixels, not shares of the picture")
    return [round(value) for value in values]


def _names(typed: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for name in map(clean_name, typed):
        if name in names:
            raise EdgeError(f'"{name}" is given twice.')
        names[name] = None
    return list(names)


def _check_keys(table: dict[str, Any], keys: Sequence[str]) -> None:
    for key in table:
        if key not in keys:
            advice = suggestion(key.lower(), keys) or f" Expected {' or '.join(keys)}."
            raise EdgeError(f'There is no setting "{key}".{advice}')


def _not(key: str, value: object, expected: str) -> EdgeError:
    found = json.dumps(value, default=str, ensure_ascii=False)
    return EdgeError(f"{key} is {found}. Expected {expected}.")
