"""The words and rows that the terminal and the HTML report share."""

from edge.evaluation.evaluation import Evaluation
from edge.tables import Table, aligned


def summary(evaluation: Evaluation) -> list[str]:
    figures, runs = evaluation.figures(), evaluation.plan.runs
    return [
        f"{evaluation.protocol.description}; {runs} {'run' if runs == 1 else 'runs'}",
        f"{figures['classes']:,} classes, {figures['train_pictures']:,} training and "
        f"{figures['test_pictures']:,} test pictures",
        evaluation.backbone,
        *([figures["measures"]] if evaluation.plan.data == "folders" else []),
        *(
            "{learner}, tested once at the end: announced {right:.1f}% right and {wrong:.1f}% "
            "wrong, and was silent on {silent:.1f}%".format(**result)
            for result in figures["results"]
            if "silent" in result
        ),
    ]


def ours(evaluation: Evaluation) -> Table:
    table = [["Learner", "Last %", "Average %", "Forgetting", "Seconds a run", "State"]]
    for result in evaluation.results:
        figures = result.figures()
        means = [
            f"{figures[name]:.1f}" + f" ± {figures[f'{name}_spread']:.1f}" * (len(result.runs) > 1)
            if figures[name] is not None
            else ""
            for name in ("last", "average", "forgetting")
        ]
        size = f"{figures['state_bytes'] / 1e6:.2f} MB" if figures["state_bytes"] else ""
        table.append([result.title, *means, f"{figures['seconds']:.1f}", size])
    return table


def theirs(evaluation: Evaluation) -> Table:
    return [["Published", "Last %", "Average %", "Source"]] + [
        [
            f"{figure.method}; {figure.backbone}",
            *("" if value is None else f"{value:.1f}" for value in (figure.last, figure.average)),
            figure.source,
        ]
        for figure in evaluation.published
    ]


def as_lines(evaluation: Evaluation) -> list[str]:
    """Return the report for a terminal."""
    lines = [evaluation.title, *summary(evaluation)]
    for table in (ours(evaluation), theirs(evaluation)):
        if len(table) > 1:
            lines += ["", *aligned(table)]
    return lines
