"""Offline evaluation: a data set, embedded once, streamed through learners and reported."""

from edge.evaluation.evaluation import Evaluation, evaluate
from edge.evaluation.own_backbone import add_card
from edge.evaluation.plan import Plan

__all__ = ["Evaluation", "Plan", "add_card", "evaluate"]
