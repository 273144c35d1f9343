"""`edge-learn teach`."""

from typing import Any

import click

from edge.cli.options import load_recogniser, recogniser_options
from edge.cli.terminal import counted, say


@click.command(short_help="Teach a class from videos, pictures or folders.")
@click.argument("name", required=False)
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option(
    "--folders",
    metavar="DIR",
    help="Teach each folder DIR/NAME as the class NAME. DIR may be a zip or a .tm project.",
)
@recogniser_options
def teach(name: str | None, inputs: tuple[str, ...], folders: str | None, **options: Any) -> None:
    """Teach the class NAME from videos, pictures, folders of them or zips of pictures.

    Teaching a known name adds to it. If any file cannot be read, nothing is stored.
    """
    from tqdm import tqdm

    from edge.memory import clean_name
    from edge.sources import ENOUGH, list_classes, list_lesson, open_files

    if name is not None and inputs and folders is None:
        plan = [(clean_name(name), list_lesson(inputs))]
    elif name is None and folders is not None:
        plan = [(clean_name(found), files) for found, files in list_classes(folders).items()]
    else:
        raise click.UsageError("Give a NAME and at least one INPUT, or only --folders DIR.")

    recogniser = load_recogniser(**options)
    lessons = []
    with tqdm(desc="Teaching", unit=" frames", leave=False, disable=None) as progress:
        for class_name, files in plan:
            lesson = recogniser.lesson(class_name)
            lessons.append(lesson)
            progress.set_postfix_str(f"{class_name} ({len(lessons)} of {len(plan)})")
            with open_files(files, at_least=ENOUGH) as frames:
                for frame in frames:
                    lesson.add(frame.rgb)
                    progress.update()
            lesson.summarise()

    for report in recogniser.finish(*lessons):
        say(f"Taught {report.name} from {counted(report.frames, 'frame')}.")
        for advice in report.advice:
            say(f"  {advice}")


@click.command(short_help="Say what pictures or a video really show.")
@click.argument("name")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@recogniser_options
def correct(name: str, inputs: tuple[str, ...], **options: Any) -> None:
    """Call these very views NAME from now on, whatever they were taught as.

    To teach more sides of an object, use teach.
    """
    from edge.memory import clean_name
    from edge.sources import ENOUGH, list_lesson, open_files

    name, files = clean_name(name), list_lesson(inputs)
    recogniser = load_recogniser(**options)
    with open_files(files, at_least=ENOUGH) as frames:
        report = recogniser.correct(name, (frame.rgb for frame in frames))
    say(f"Corrected {counted(report.frames, 'frame')} to {report.name}.")
