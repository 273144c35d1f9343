"""The command line. Commands import what is heavy when they run, so that `--help` is instant."""

from edge.cli import bench, classes, doctor, fleet, health, history, predict, teach, trial
from edge.cli.evaluate import evaluate
from edge.cli.export import export
from edge.cli.live import main

for _command in (
    teach.teach,
    teach.correct,
    predict.predict,
    trial.trial,
    classes.classes,
    classes.rename,
    classes.forget,
    history.undo,
    history.redo,
    history.history,
    history.restore,
    history.purge,
    classes.merge,
    classes.copy,
    fleet.sync,
    health.health,
    bench.bench,
    doctor.doctor,
    export,
    evaluate,
):
    main.add_command(_command)

__all__ = ["main"]
