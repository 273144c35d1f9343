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
    known = open_memory(memory).classes
    tell_notices(memory)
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
    open_memory(memory).rename(old, new)
    say(f"Renamed {old} to {new}.")


@click.command()
@click.argument("name")
@memory_option
def forget(name: str, memory: Path | None) -> None:
    """Forget a class. It waits in the bin."""
    open_memory(memory).forget(name)
    say(f"Forgot {name}. 'edge-learn restore' brings it back, and 'edge-learn purge' erases it.")


@click.command()
@click.argument("others", nargs=-1, required=True, metavar="OTHER...", type=Path)
@memory_option
def merge(others: tuple[Path, ...], memory: Path | None) -> None:
    """Add what other memory files were taught."""
    merged = open_memory(memory)
    for remark in merged.merge(*others):
        log.warning("%s", remark)
    tell_notices(memory)
    say(f"Merged. Classes known: {len(merged.classes)}.")


@click.command(short_help="Write a copy to share, with nothing that was removed.")
@click.argument("out", type=Path)
@memory_option
def copy(out: Path, memory: Path | None) -> None:
    """Write the classes in use to a new memory file, without the bin and the history."""
    open_memory(memory).copy(out)
    say(f"Wrote {out}. Classes in it: {len(open_memory(out).classes)}.")


def tell_notices(memory: Path | None) -> None:
    for notice in open_memory(memory).notices(thorough=False):
        log.warning("%s", notice)


def open_memory(path: Path | None) -> Memory:
    from edge.memory import Memory

    return Memory(path)
