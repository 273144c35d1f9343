"""The layout file. Saving one zone or line leaves the rest as the user typed it."""

import stat
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from edge.disk import write_whole
from edge.errors import EdgeError, suggestion
from edge.layout.checking import layout_from
from edge.layout.shapes import Layout, Line, Zone
from edge.memory.names import clean_name

LARGEST = 2**20
"""Bytes."""

_saving = threading.Lock()


def read_layout(path: str | Path) -> Layout:
    with _explained(path):
        return layout_from(_document(Path(path)).unwrap())


def save_zone(path: str | Path, name: str, zone: Zone | Mapping[str, Any]) -> Layout:
    """Add or replace a zone, making the file if need be, and return the whole layout."""
    return _save(path, "zones", name, zone.to_json() if isinstance(zone, Zone) else zone)


def save_line(path: str | Path, name: str, line: Line | Mapping[str, Any]) -> Layout:
    """Add or replace a line, making the file if need be, and return the whole layout."""
    return _save(path, "lines", name, line.to_json() if isinstance(line, Line) else line)


def remove_zone(path: str | Path, name: str) -> Layout:
    return _save(path, "zones", name, None)


def remove_line(path: str | Path, name: str) -> Layout:
    return _save(path, "lines", name, None)


def _save(path: str | Path, kind: str, name: str, table: Mapping[str, Any] | None) -> Layout:
    name, file = clean_name(name), Path(path).resolve()
    if table is not None:
        table = layout_from({kind: {name: dict(table)}}).to_json()[kind][name]
    with _saving, _explained(path):
        document = _document(file) if file.exists() else tomlkit.document()
        layout_from(document.unwrap())
        if kind not in document:
            document[kind] = tomlkit.table(is_super_table=True)
        named: Any = document[kind]
        spelt = {clean_name(key): key for key in named}
        if table is not None:
            if name not in spelt:
                inline = isinstance(named, tomlkit.items.InlineTable)
                named[name] = tomlkit.inline_table() if inline else tomlkit.table()
            _fill(named[spelt.get(name, name)], table)
        elif name in spelt:
            del named[spelt[name]]
        else:
            raise EdgeError(f'"{name}" is not among its {kind}.{suggestion(name, spelt)}')
        text = document.as_string()
        layout = layout_from(tomlkit.parse(text).unwrap())
        mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o666
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, text.encode(), mode)
        return layout


def _fill(typed: Any, table: Mapping[str, Any]) -> None:
    for key in typed.keys() - table.keys():
        del typed[key]
    for key, value in table.items():
        if typed.get(key) != value:
            if isinstance(value, dict):
                value = tomlkit.inline_table()
                value.update(table[key])
            typed[key] = value


def _document(path: Path) -> tomlkit.TOMLDocument:
    if path.stat().st_size > LARGEST:
        raise EdgeError("It is over 1 MB, which is the limit for a layout.")
    return tomlkit.parse(path.read_text("utf-8-sig"))


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except EdgeError as error:
        raise EdgeError(f"The layout {path}: {error}") from None
    except TOMLKitError as error:
        raise EdgeError(f"The layout {path} is not valid TOML: {error}") from None
    except UnicodeDecodeError:
        raise EdgeError(f"The layout {path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise EdgeError(f"The layout {path} cannot be used: {error.strerror}.") from None
