"""`edge-learn teach` and `correct`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edge.cli.options import load_recogniser, recogniser_options
from edge.cli.terminal import counted, say
from edge.results import Box, Report

if TYPE_CHECKING:
    from edge.sources import Frame
    from edge.teaching import Lesson


def _four_numbers(_: click.Context, __: click.Parameter, typed: str | None) -> list[float] | None:
    if typed is None:
        return None
    try:
        x0, y0, x1, y1 = map(float, typed.strip("[]() ").replace(",", " ").split())
    except ValueError:
        raise click.BadParameter(f"{typed!r} is not four numbers, as in 40,60,200,310.") from None
    return [x0, y0, x1, y1]


box_option = click.option(
    "--box",
    metavar="X0,Y0,X1,Y1",
    callback=_four_numbers,
    help="Where the object is, in pixels: in each picture, and in the first frame of a video.",
)


@click.command(short_help="Teach a class from videos, pictures or folders.")
@click.argument("name", required=False)
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@box_option
@click.option(
    "--folders",
    metavar="DIR",
    help="Teach each folder DIR/NAME as the class NAME. DIR may be a zip or a .tm project.",
)
@click.option("--dataset", metavar="DIR", help="Teach from boxes in COCO, YOLO or VOC form.")
@click.option(
    "--show",
    metavar="FILE.jpg",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write a sheet of frames, each with a box round what was taken for the object.",
)
@recogniser_options
def teach(
    name: str | None,
    inputs: tuple[str, ...],
    box: list[float] | None,
    folders: str | None,
    dataset: str | None,
    show: Path | None,
    **options: Any,
) -> None:
    """Teach the class NAME from videos, pictures, folders of them or zips of pictures.

    Teaching a known name adds to it. If any file cannot be read, nothing is stored.
    """
    from tqdm import tqdm

    from edge.memory import clean_name
    from edge.sources import ENOUGH, list_classes, list_lesson, open_files
    from edge.teaching.sheet import Sheet

    ways = [way for way in (name, folders, dataset) if way is not None]
    if len(ways) != 1 or (name is not None) != bool(inputs):
        raise click.UsageError(
            "Give a NAME and at least one INPUT, or only --folders or --dataset."
        )
    if (box and name is None) or (show and dataset is not None):
        raise click.UsageError("--box goes with a NAME, and --show with a NAME or --folders.")
    if dataset is not None:
        return _teach_dataset(dataset, options)
    if name is not None:
        plan = [(clean_name(name), list_lesson(inputs))]
    else:
        plan = [(clean_name(found), files) for found, files in list_classes(ways[0]).items()]

    recogniser, taken, sheet = load_recogniser(**options), [], Sheet()
    lessons: list[Lesson] = []
    with tqdm(desc="Teaching", unit=" frames", leave=False, disable=None) as progress:
        for class_name, files in plan:
            lesson, where = recogniser.lesson(class_name), ""
            progress.set_postfix_str(f"{class_name} ({len(lessons) + 1} of {len(plan)})")
            with open_files(files, at_least=ENOUGH) as frames:
                for frame in frames:
                    found = lesson.add(frame, box if frame.begins_a_file else None).box
                    where = where or _in_words(frame, found)
                    if show:
                        sheet.add(len(lessons), frame.rgb, found)
                    progress.update()
            lesson.summarise()
            lessons.append(lesson)
            taken.append(where)
    if show:
        sheet.write(show)
    for report, where in zip(recogniser.finish(*lessons), taken, strict=True):
        for line in _lines(report, where if name is not None else ""):
            say(line)


def _teach_dataset(folder: str, options: dict[str, Any]) -> None:
    from tqdm import tqdm

    with tqdm(desc="Teaching", unit=" pictures", leave=False, disable=None) as progress:

        def step(_: int, total: int) -> None:
            progress.total = total
            progress.update()

        reports = load_recogniser(**options).teach_dataset(folder, step)
    for report in reports:
        for line in _lines(report, unit="example"):
            say(line)


def _in_words(frame: Frame, box: Box | None) -> str:
    if not (box := frame.in_original(box)):
        return ""
    place = frame.source if frame.seconds is None else f"frame {frame.index} of {frame.source}"
    return f"It took {','.join(map(str, box))} in {place} for the object."


def _lines(report: Report, where: str = "", unit: str = "frame") -> Iterator[str]:
    yield f"Taught {report.name} from {counted(report.frames, unit)}."
    if report.left_out:
        yield f"  Left out {counted(report.left_out, 'frame')} that did not show the object."
    yield from (f"  {line}" for line in [where, *report.advice] if line)


@click.command(short_help="Say what pictures or a video really show.")
@click.argument("name")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@box_option
@click.option("--not", "denial", is_flag=True, help="Say that these views are not NAME.")
@recogniser_options
def correct(
    name: str, inputs: tuple[str, ...], box: list[float] | None, denial: bool, **options: Any
) -> None:
    """Call these very views NAME from now on, whatever they were taught as.

    To teach more sides of an object, use teach.
    """
    from edge.memory import clean_name
    from edge.sources import ENOUGH, list_lesson, open_files

    name, files = clean_name(name), list_lesson(inputs)
    recogniser = load_recogniser(**options)
    correction = recogniser.correction(name, denial)
    with open_files(files, at_least=ENOUGH) as frames:
        for frame in frames:
            correction.add(frame, box if frame.begins_a_file else None)
    (report,) = recogniser.finish(correction)
    say(f"Corrected {counted(report.frames, 'frame')} to {'not ' * denial}{report.name}.")
