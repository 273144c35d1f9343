"""Fits the rule that weighs the views and calibrates the score."""
