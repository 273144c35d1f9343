"""The sentences and tables that the terminal and the report share."""

from edge.tables import Table, aligned
from edge.trial.advice import advice
from edge.trial.trial import Trial, score

TITLES = {
    "right": "Right",
    "wrong": "Wrong",
    "silent": "Silent",
    "top1": "Best match right",
    "strangers_silent": "Silent on strangers",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "counted": "Counts exact",
}
ROWS = 12
"""Of each table, in a terminal."""


def summary(trial: Trial) -> str:
    count, strangers = len(trial.cases), ", ".join(trial.strangers[:ROWS])
    text = f"{count:,} picture{'s' * (count > 1)} in {trial.folder}, at caution {trial.caution:g}."
    more = " and others" * (len(trial.strangers) > ROWS)
    return text + (f" Never taught, and so strangers: {strangers}{more}." if strangers else "")


def headline(trial: Trial) -> dict[str, str]:
    return {TITLES[key]: f"{trial.scores[key]:.1f}%" for key in TITLES if key in trial.scores}


def classes(trial: Trial) -> Table:
    heading = (
        ["Objects", "Right", "Wrong", "Missed"]
        if trial.boxed
        else ["Pictures", "Right", "Wrong", "Silent"]
    )
    return [["Class", *heading, "Said of others"]] + [
        [name, *map(str, (it.shown, it.right, it.wrong, it.missed, it.false))]
        for name, it in trial.classes.items()
    ]


def confusions(trial: Trial) -> Table:
    return [["Truth", "Taken for", "Times"]] + [
        [truth or "(nothing marked there)", said or "", str(count)]
        for (truth, said), count in trial.confusions
    ]


def cautions(trial: Trial) -> Table:
    keys = [key for key in TITLES if key in trial.scores and key != "top1"]
    table = [["Caution", *(f"{TITLES[key]} %" for key in keys)]]
    for caution, cases in trial.cautions.items():
        scores, mark = score(cases), " (now)" * (caution == trial.caution)
        table.append([f"{caution:g}{mark}", *(f"{scores[key]:.1f}" for key in keys)])
    return table


def as_lines(trial: Trial) -> list[str]:
    lines = [summary(trial), ", ".join(f"{k} {v}" for k, v in headline(trial).items()) + "."]
    for table in classes(trial), confusions(trial), cautions(trial):
        if len(table) > 1:
            lines += ["", *aligned(table[: ROWS + 1])]
        if len(table) > ROWS + 1:
            lines.append(f"And {len(table) - ROWS - 1} more, which --report and --json give.")
    return [*lines, "", "What to do next:", *(f"- {line}" for line in advice(trial))]
