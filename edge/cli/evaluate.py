"""`edge-learn eval`: a subcommand for each kind of data."""

import json
from pathlib import Path
from typing import Any

import click

from edge.cli.plasticity import plasticity
from edge.cli.terminal import log, say
from edge.errors import EdgeError

SCENARIOS = ["ni", "nc", "nic", "nicv2_79", "nicv2_196", "nicv2_391"]
SWITCHES = (
    *("width", "shrinkage", "shapes", "mixup"),
    *("placeholders", "pseudo_features", "as_printed", "every"),
)


class Step(click.ParamType):
    name = "step"

    def convert(self, value: Any, param: Any, ctx: Any) -> int | str:
        if str(value).lower() == "gaussian":
            return "gaussian"
        if str(value).isdecimal() and len(str(value)) < 10 and int(value) > 0:
            return int(value)
        self.fail(f"expected a number of classes or 'gaussian', not {value!r}.", param, ctx)


class Scenario(click.Choice):
    def normalize_choice(self, choice: Any, ctx: Any) -> str:
        return str(choice).lower().replace("-", "_")  # Papers write NICv2-391.


def _option(*names: str, **settings: Any) -> click.Option:
    return click.Option(names, show_default=True, **settings)


def _number(name: str, low: int, high: int | None, help: str, **settings: Any) -> click.Option:
    return _option(name, type=click.IntRange(low, high), metavar="N", help=help, **settings)


def _flag(name: str, help: str) -> click.Option:
    return _option(name, is_flag=True, help=help)


_COMMON = [
    click.Argument(["path"], metavar="DIR", type=click.Path(path_type=Path)),
    _option("--step", type=Step(), metavar="N|gaussian", help="New classes at each step."),
    _option("--scenario", type=Scenario(SCENARIOS), help="CoRe50's batches; nc if not given."),
    _number("--epochs", 1, 200, "Passes over each step's pictures.", default=1),
    _option(
        "--learner",
        "learners",
        metavar="NAME",
        multiple=True,
        default=["dyson"],
        help="dyson, dyson-sgd, ncm, slda, knn, or all of those; product, for the whole of "
        "edge-learn; or your own, as module:Class or file.py:Class. Join several with commas.",
    ),
    _number("--width", 0, None, "dyson: lift the features through N random units."),
    _option("--shrinkage", type=float, help="dyson: 0 whitens fully, 1 not at all."),
    _option(
        "--shapes/--no-shapes",
        default=None,
        help="dyson --width: add each class's own directions; on if not given.",
    ),
    _option("--mixup", type=float, metavar="M", help="Add Generalized Mixup; 0 is classical."),
    _number("--placeholders", 0, None, "dyson-sgd: the paper's M; 10 if not given."),
    _option(
        "--pseudo-features/--no-pseudo-features",
        default=None,
        help="dyson-sgd: replay noisy centres; on if not given.",
    ),
    _option("--as-printed", is_flag=True, default=None, help="dyson-sgd: train by Eqs. 5-9."),
    _number("--every", 1, None, "product: teach only every Nth picture of a clip or class."),
    _option("--backbone", metavar="NAME|FILE", default="default", help="What embeds the pictures."),
    _option(
        "--provider",
        type=click.Choice(["auto", "tensorrt", "cuda", "cpu"], case_sensitive=False),
        default="auto",
        help="What runs the backbone.",
    ),
    _number("--runs", 1, 100, "Runs, each with the next seed.", default=5),
    _number("--seed", 0, None, "The first run's seed.", default=0),
    _number("--shots", 1, None, "Use only the first N training pictures of each class."),
    _flag("--holdout", "Test on a fifth of the training data, to choose settings."),
    _option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    _option(
        "--report",
        type=click.Path(dir_okay=False, writable=True, path_type=Path),
        metavar="FILE.html",
        help="Also write a self-contained page.",
    ),
]
_OFFICIAL = [
    _flag("--download", "Fetch the official archives into DIR first."),
    _option("--mirror", metavar="URL", help="Download from this folder, not the official site."),
]
_CORE50 = [
    _flag("--categories", "Tell the 10 categories apart, not the 50 objects."),
    _flag("--reduced", "Test on the official reduced set: every twentieth frame."),
    _option(
        "--lists",
        type=click.Path(exists=True, path_type=Path),
        help="The official file lists, a zip or a folder, if they are not in DIR.",
    ),
]
_FOLDERS = """Learners on your own whole pictures. To score your memory, use test.

DIR holds {train,test}/CLASS/*, or CLASS/*. Each picture is embedded whole, with no object finder
and no "unknown", so this is not the accuracy of predict. edge-learn test DIR measures that.
"""


@click.group("eval")
def evaluate() -> None:
    """Measure learners on a data set, beside the published figures.

    To score a memory that you have taught, use test.
    """


def _run(
    learners: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    download: bool = False,
    mirror: str | None = None,
    **options: Any,
) -> None:
    from edge.backbone import identify
    from edge.evaluation import Plan, evaluate
    from edge.evaluation import download as downloads
    from edge.evaluation.own_backbone import with_card
    from edge.evaluation.report import as_html
    from edge.evaluation.tables import as_lines

    switches = {key: value for key in SWITCHES if (value := options.pop(key)) is not None}
    if switches.get("width") == 0:
        del switches["width"]
    typed = (name.strip() for name in ",".join(learners).split(","))
    names = tuple(name if ":" in name else name.lower() for name in typed)
    plan = Plan(
        str(click.get_current_context().command.name), learners=names, switches=switches, **options
    )
    # Mistakes that can be seen now must not cost a download or an hour's embedding first.
    plan.entrants()
    identify(with_card(plan.backbone)[0])
    if report and not report.parent.is_dir():
        raise EdgeError(f"There is no folder {report.parent} for the report. Make it first.")
    if mirror and not download:
        raise EdgeError("--mirror only says where --download fetches from. Add --download.")
    for archive in downloads.ARCHIVES[plan.data] if download else []:
        downloads.download(archive, plan.path, mirror)

    evaluation = evaluate(plan)
    for warning in evaluation.warnings:
        log.warning("%s", warning)
    for line in [json.dumps(evaluation.figures())] if as_json else as_lines(evaluation):
        say(line)
    if report:
        report.write_text(as_html(evaluation), "utf-8", errors="backslashreplace")


for _name, _help, _extra in [
    ("core50", "CoRe50: its zip, its folders or core50_imgs.npz.", _CORE50 + _OFFICIAL),
    ("cifar10", "CIFAR-10: its archive, packed or not, or class folders.", _OFFICIAL),
    ("cifar100", "CIFAR-100: its archive, packed or not, or class folders.", _OFFICIAL),
    ("cub200", "CUB-200-2011: its archive, packed or not, or class folders.", _OFFICIAL),
    ("folders", _FOLDERS, []),
]:
    evaluate.add_command(click.Command(_name, callback=_run, params=_COMMON + _extra, help=_help))
evaluate.add_command(plasticity)
