"""Trains the head that outlines every object in a picture, whatever its class."""
