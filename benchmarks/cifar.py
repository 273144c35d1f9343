"""Print the CIFAR tables of docs/results.md, by running `edge-learn eval` for each cell.

    python benchmarks/cifar.py --cifar100 DIR --cifar10 DIR --results cifar.json [PATTERN...]

Patterns pick the cells to run, as in 'cifar100/resnet18*/5/*'; `--list` names them all. Finished
cells are kept in the results file and not run again. Without a data folder it only prints.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from edge.disk import write_whole
from edge.evaluation.published import published

RESNETS = {"resnet18@128": "ResNet-18", "resnet50@128": "ResNet-50"}
BACKBONES = [*RESNETS, "dinov2-s@224", "dinov2-b@196"]
LEARNERS = ["ncm", "knn", "slda", "dyson", "dyson --width 4096"]
STEPS = {"cifar10": ["1", "2", "gaussian"], "cifar100": ["1", "5", "gaussian"]}
TABLE_4 = {0: 56.8, 10: 59.2, 20: 58.2, 50: 59.0, 100: 58.7, 200: 57.5}

Cell = Callable[..., str]
"""Gives the figure for a data set, backbone, step and learner."""


def tables(cell: Cell) -> dict[str, list[list[str]]]:
    learners = [["Backbone", *(f"`{learner}`" for learner in LEARNERS)]] + [
        [f"`{backbone}`", *(cell("cifar100", backbone, "5", learner) for learner in LEARNERS)]
        for backbone in BACKBONES
    ]
    rerun = [["Data", "Backbone", "Step", "Paper", "`dyson-sgd`"]] + [
        [data, name, step, paper(data, step, name), cell(data, backbone, step, "dyson-sgd")]
        for data, steps in STEPS.items()
        for backbone, name in RESNETS.items()
        for step in steps
    ]
    ten = [["Backbone", "`dyson`", "`dyson --width 4096`"]] + [
        [f"`{backbone}`", *(cell("cifar10", backbone, "2", learner) for learner in LEARNERS[3:])]
        for backbone in RESNETS
    ]
    switches = {f"--placeholders {m}": f"{last:.1f}" for m, last in TABLE_4.items() if m != 10}
    switches |= {"--no-pseudo-features": "", "--as-printed": ""}
    ablations = [["Switch", "Paper, ResNet-50", *RESNETS.values()]] + [
        [f"`{switch}`", last, *(cell("cifar100", b, "5", f"dyson-sgd {switch}") for b in RESNETS)]
        for switch, last in switches.items()
    ]
    epochs = [["Step", "Paper", "`dyson-sgd --epochs 2`", "`dyson`"]] + [
        [
            step,
            f"{published('cifar100', f'{step}-step, several epochs')[0].average}",
            cell("cifar100", "resnet50@128", step, "dyson-sgd --epochs 2", "average"),
            cell("cifar100", "resnet50@128", step, "dyson", "average"),
        ]
        for step in ("2", "5")
    ]
    return {
        "CIFAR-100, 5 classes a step, last accuracy": learners,
        "CIFAR-10, 2 classes a step, last accuracy": ten,
        "The paper's Table 1, last accuracy": rerun,
        "The paper's Table 4 and other switches, last accuracy": ablations,
        "The paper's Table 3, ResNet-50, average accuracy": epochs,
    }


def paper(data: str, step: str, backbone: str) -> str:
    figures = published(data, f"{step}-step" if step.isdigit() else step)
    return next(f"{f.last}" for f in figures if (f.method, f.backbone) == ("DYSON", backbone))


def measure(name: str, folder: Path, runs: int) -> dict:
    data, backbone, step, learner = name.split("/")
    command = ["eval", data, str(folder), "--backbone", backbone, "--step", step, "--json"]
    command += ["--runs", str(runs), "--learner", *learner.split()]
    print("edge-learn", *command, file=sys.stderr)
    done = subprocess.run([sys.executable, "-m", "edge", *command], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    figures = json.loads(done.stdout)
    if not figures["comparable"]:
        sys.exit(f"{folder} is not the whole of {data}.")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN")
    parser.add_argument("--cifar10", type=Path)
    parser.add_argument("--cifar100", type=Path)
    parser.add_argument("--results", type=Path, required=True, help="a JSON file")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--list", action="store_true", help="name the cells, and run nothing")
    options = parser.parse_args()

    names: dict[str, None] = {}
    tables(lambda *cell: names.setdefault("/".join(cell[:4])) or "")
    for pattern in options.patterns:
        if not any(fnmatch(name, pattern) for name in names):
            parser.error(f"no cell matches {pattern!r}; see --list")
    chosen = [name for pattern in options.patterns for name in names if fnmatch(name, pattern)]
    if options.list:
        print(*chosen, sep="\n")
        return
    results = json.loads(options.results.read_text()) if options.results.exists() else {}
    for name in chosen:
        folder = getattr(options, name.partition("/")[0])
        if folder and results.get(name, {}).get("runs", 0) < options.runs:
            results[name] = measure(name, folder, options.runs)
            write_whole(options.results, json.dumps(results).encode())

    def cell(data: str, backbone: str, step: str, learner: str, figure: str = "last") -> str:
        if not (found := results.get(f"{data}/{backbone}/{step}/{learner}")):
            return "not run"
        spread = f" ± {found[f'{figure}_spread']:.1f}" if found["runs"] > 1 else ""
        return f"{found[figure]:.1f}{spread}" + (f" ({found['runs']})" * (found["runs"] != 5))

    for title, (heading, *rows) in tables(cell).items():
        print(f"\n{title}\n")
        for row in [heading, ["---"] * len(heading), *rows]:
            print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
