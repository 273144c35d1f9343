"""The commands that list and edit a memory. None of them loads a model."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.cli.options import memory_option
from edge.cli.terminal import counted, log, say

if TYPE_CHECKING:
    from edge.memory import Memory


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@memory_option
def classes(as_json: bool, memory: Path | None) -> None:
    """List what has been taught."""
    known = _open(memory).classes
    if as_json:
        say(json.dumps([dataclasses.asdict(info) for info in known]))
    elif not known:
        log.info("Nothing has been taught yet.")
    else:
        width = max(len(info.name) for info in known)
        for info in known:
            taught = f"{counted(info.frames, 'frame')} in {counted(info.lessons, 'lesson')}"
            say(f"{info.name:{width}}  {taught}")


@click.command()
@click.argument("old")
@click.argument("new")
@memory_option
def rename(old: str, new: str, memory: Path | None) -> None:
    """Give a class another name."""
    _open(memory).rename(old, new)
    say(f"Renamed {old} to {new}.")


@click.command()
@click.argument("name")
@memory_option
def forget(name: str, memory: Path | None) -> None:
    """Forget a class."""
    _open(memory).forget(name)
    say(f"Forgot {name}. 'edge-learn undo' brings it back.")


@click.command()
@memory_option
def undo(memory: Path | None) -> None:
    """Take back the last change."""
    say(f"Undid {_open(memory).undo()}.")


@click.command()
@click.argument("others", nargs=-1, required=True, metavar="OTHER...", type=Path)
@memory_option
def merge(others: tuple[Path, ...], memory: Path | None) -> None:
    """Add what other memory files were taught."""
    merged = _open(memory)
    merged.merge(*others)
    say(f"Merged. Classes known: {len(merged.classes)}.")


def _open(path: Path | None) -> Memory:
    from edge.memory import Memory

    return Memory(path)
