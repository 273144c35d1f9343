"""Trains the head that finds the subject of a picture."""
