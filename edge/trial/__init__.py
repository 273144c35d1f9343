"""Scores a memory on the user's own labelled pictures, as `edge-learn test` does."""

from edge.trial.running import run_trial
from edge.trial.trial import Trial

__all__ = ["Trial", "run_trial"]
