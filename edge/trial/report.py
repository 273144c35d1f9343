"""One HTML page that runs no script and loads nothing."""

from base64 import b64encode
from collections import Counter
from html import escape
from pathlib import Path
from string import Template

from edge.tables import as_table
from edge.trial import words
from edge.trial.advice import advice
from edge.trial.cases import Case, Named
from edge.trial.trial import Trial

KEYS = {
    False: "Red is a wrong name. Yellow is what was looked at when no name was given. "
    "With no box, the whole picture was judged. Of a video, one wrong frame a second is shown.",
    True: "Green is right, red is a wrong name or a badly placed box, and yellow was missed.",
}


def as_html(trial: Trial) -> str:
    page = Template(Path(__file__).with_name("report.html").read_text("utf-8"))
    figures = [_figure(trial.cases[place], jpeg) for place, jpeg in trial.pictures.items()]
    return page.substitute(
        folder=escape(trial.folder),
        summary=escape(words.summary(trial)),
        headline="".join(f"<li><b>{v}</b>{k}</li>" for k, v in words.headline(trial).items()),
        classes=as_table(words.classes(trial)),
        confusions=as_table(words.confusions(trial)) if trial.confusions else "<p>None.</p>",
        cautions=as_table(words.cautions(trial)),
        key=KEYS[trial.boxed] if figures else "None.",
        kind="scenes" if trial.boxed else "subjects",
        pictures="".join(figures),
        advice="".join(f"<li>{escape(line)}</li>" for line in advice(trial)),
    )


def _figure(case: Case, jpeg: bytes) -> str:
    picture = f'<img alt="" src="data:image/jpeg;base64,{b64encode(jpeg).decode()}">'
    caption = f"{escape(_caption(case))}<small>{escape(case.source)}</small>"
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


def _caption(case: Case) -> str:
    answer = case.prediction
    if isinstance(case, Named):
        said = f"taken for {answer.label}" if answer.label else f"unknown; closest {answer.best}"
        return f"{case.name}: {said}, {answer.score:.0%}"
    faults = []
    for (truth, label), count in Counter(case.faults).items():
        what = f"{truth} taken for {label}" if truth else f"false {label}"
        faults.append(f"{count} x " * (count > 1) + (what if label else f"{truth} missed"))
    return "; ".join(faults)
