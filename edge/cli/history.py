"""The commands that take changes back, and look after the bin. None of them loads a model."""

import dataclasses
import json
import time
from pathlib import Path

import click

from edge.cli.classes import open_memory, tell_notices
from edge.cli.options import memory_option
from edge.cli.terminal import counted, log, say

_LAST_DAY = 32_000_000_000
"""Seconds. Another device's clock may say anything, and some systems cannot spell a later date."""


@click.command()
@memory_option
def undo(memory: Path | None) -> None:
    """Take back the last change."""
    say(f"Undid {open_memory(memory).undo()}.")
    tell_notices(memory)


@click.command()
@memory_option
def redo(memory: Path | None) -> None:
    """Make the change last undone again."""
    say(f"Redid {open_memory(memory).redo()}.")
    tell_notices(memory)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object.")
@memory_option
def history(as_json: bool, memory: Path | None) -> None:
    """List the latest changes, and what is in the bin."""
    found = open_memory(memory).history()
    if as_json:
        return say(json.dumps(dataclasses.asdict(found)))
    if not (found.changes or found.removed):
        log.info("There are no changes, and the bin is empty.")
    for change in found.changes:
        say(f"{_when(change.time)}  {change.description}{' (undone)' * change.undone}")
    if found.removed:
        say("In the bin:")
    for each in found.removed:
        size = f"{counted(each.frames, 'frame')} in {counted(each.lessons, 'lesson')}"
        say(f"{_when(each.time)}  {each.name}: {size}")


@click.command()
@click.argument("name")
@memory_option
def restore(name: str, memory: Path | None) -> None:
    """Bring back what was last removed under a name."""
    open_memory(memory).restore(name)
    say(f"Restored {name}.")
    tell_notices(memory)


@click.command(short_help="Erase what is in the bin, for good.")
@click.argument("name", required=False)
@memory_option
def purge(name: str | None, memory: Path | None) -> None:
    """Erase what is in the bin under NAME, or all of it, here and in the fleet."""
    opened = open_memory(memory)
    before = len(opened.history().removed)
    opened.purge(name)
    say(f"Erased {counted(before - len(opened.history().removed), 'item')} from the bin.")
    tell_notices(memory)


def _when(seconds: float) -> str:
    if not 0 < seconds < _LAST_DAY:
        return f"{'date unknown':16}"
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
