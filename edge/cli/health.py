"""`edge-learn health`."""

import json
import shutil
import textwrap
from pathlib import Path

import click

from edge.cli.options import memory_option, output_path
from edge.cli.terminal import say


@click.command(short_help="Say what to do about a memory.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with the figures.")
@click.option("--map", "svg", type=Path, metavar="FILE.svg", help="Also draw the map in a file.")
@memory_option
def health(as_json: bool, svg: Path | None, memory: Path | None) -> None:
    """List what to do: classes to teach again, because they are easily confused or were seen from
    too few sides. It needs no camera, no pictures and no backbone.
    """
    from edge.health import as_svg, as_text, examine

    svg = svg and output_path(svg)
    found = examine(memory)
    if svg:
        svg.write_text(as_svg(found), "utf-8")
    if as_json:
        return say(json.dumps(found.figures()))
    columns = min(shutil.get_terminal_size().columns, 100)
    paragraphs = [textwrap.wrap(advice, columns) for advice in found.advice]
    for number, lines in enumerate(filter(None, [as_text(found, columns), *paragraphs])):
        for line in [""] * bool(number) + lines:
            say(line)
