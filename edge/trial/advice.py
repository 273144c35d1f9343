"""What to teach next, going by a trial's faults."""

from collections.abc import Iterator

from edge.errors import suggestion
from edge.trial.trial import Trial

MOST = 5
"""Pieces of advice on classes. More would not be acted on, and change once these are."""
WORTHWHILE = 0.8
"""Another caution is proposed if it would leave at most this share of the faults."""


def advice(trial: Trial) -> list[str]:
    remedies = sorted(_remedies(trial), key=lambda remedy: -remedy[0])
    lines = [*_misspelt(trial), *(text for _, text in remedies[:MOST]), *_caution(trial)]
    lines = lines or ["Nothing went wrong. That counts only if these pictures were not taught."]
    if untested := [
        it for it in trial.taught if not (it in trial.classes and trial.classes[it].shown)
    ]:
        more = f" and {len(untested) - MOST} more" if len(untested) > MOST else ""
        lines.append(f"Add pictures to test {', '.join(map(_quoted, untested[:MOST]))}{more}.")
    if not trial.boxed and not trial.strangers:
        lines.append("Add a folder of things never taught, to see whether it stays silent on them.")
    return lines


def _remedies(trial: Trial) -> Iterator[tuple[int, str]]:
    """Yield how many faults each remedy is for, and the remedy."""
    unit, tallies = "objects" if trial.boxed else "pictures", trial.classes
    for (truth, said), count in trial.pairs.items():
        own, times = tallies.get(truth or ""), "once" if count == 1 else f"{count} times"
        name, given = _quoted(truth), _quoted(said)
        if said == truth or not (own or said):
            continue
        if own and said:
            text = (
                f"Teach {name} and {given} again, from the sides that tell them apart: "
                f"{count} of {own.shown} {unit} of {name} went by the other name."
            )
        elif own:
            text = (
                f"Teach {name} in the places, light and poses in which it was missed: "
                f"{count} of {own.shown} {unit}."
            )
        elif truth:
            text = f"Teach {name} as a class, or use correct --not: it was called {given} {times}."
        else:
            text = (
                f"Use correct --not with --box where {given} was announced and not marked: "
                f"{times}. If those boxes only fit badly, teach it from more boxes."
            )
        yield count, text


def _misspelt(trial: Trial) -> Iterator[str]:
    shown = {name for name, tally in trial.classes.items() if tally.shown}
    absent = {name.casefold(): name for name in trial.taught if name not in shown}
    for name in trial.strangers:
        twin = absent.get(name.casefold())
        if hint := suggestion(twin or name, absent.values()):
            yield f"{_quoted(name)} was never taught, and so counts as a stranger.{hint}"


def _caution(trial: Trial) -> Iterator[str]:
    faults = {c: sum(len(it.faults) for it in cases) for c, cases in trial.cautions.items()}
    # With no strangers to be wrong about, the lowest caution would always win.
    fair = [c for c in faults if trial.boxed or trial.strangers or c >= trial.caution]
    best, now = min(fair, key=lambda c: (faults[c], abs(c - trial.caution))), faults[trial.caution]
    if faults[best] <= min(WORTHWHILE * now, now - 3):
        yield f"Try --caution {best:g}: it would leave about {faults[best]} of the {now} faults."


def _quoted(name: str | None) -> str:
    return f'"{name}"'
