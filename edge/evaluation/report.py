"""One HTML page that runs no script and loads nothing."""

from html import escape
from pathlib import Path
from string import Template

import numpy as np

from edge.evaluation import charts
from edge.evaluation.dataset import Dataset
from edge.evaluation.evaluation import Evaluation
from edge.evaluation.runs import Result
from edge.evaluation.tables import ours, summary, theirs
from edge.tables import as_table


def as_html(evaluation: Evaluation) -> str:
    page = Template(Path(__file__).with_name("report.html").read_text("utf-8"))
    streamed = [result for result in evaluation.results if not result.runs[0].announced]
    return page.substitute(
        title=escape(evaluation.title),
        summary="<br>".join(map(escape, summary(evaluation))),
        warnings="".join(f'<p class="warning">{escape(w)}</p>' for w in evaluation.warnings),
        ours=as_table(ours(evaluation)),
        theirs=as_table(theirs(evaluation)) if evaluation.published else "",
        curves=charts.curves(streamed)
        if streamed
        else "<p>The product is tested only at the end.</p>",
        confusions="".join(_confusions(evaluation.dataset, r) for r in evaluation.results),
    )


def _confusions(dataset: Dataset, result: Result) -> str:
    truth = np.tile(dataset.labels[dataset.test], len(result.runs))
    predicted = np.concatenate([run.predicted for run in result.runs])
    truth, predicted = truth[predicted >= 0], predicted[predicted >= 0]
    wrong = np.stack([truth, predicted], axis=1)[truth != predicted]
    pairs, counts = np.unique(wrong, axis=0, return_counts=True)
    shares = 100 * counts / np.bincount(truth)[pairs[:, 0]]
    worst = [
        [*(dataset.classes[label] for label in pairs[place]), f"{shares[place]:.0f}"]
        for place in np.argsort(-shares, kind="stable")[:10]
    ]
    listed = as_table([["Truth", "Taken for", "%"], *worst]) if worst else "<p>No mistakes.</p>"
    matrix = charts.confusion(truth, predicted, dataset.classes)
    return f'<h3>{escape(result.title)}</h3><div class="pair">{matrix}{listed}</div>'
