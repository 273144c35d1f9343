"""Refusals that HTTP tells apart from bad input."""

from edge.errors import EdgeError


class NotNowError(EdgeError):
    """A sound request that cannot be met at this moment."""


class UnknownCameraError(EdgeError):
    """The device has no camera of the name given."""
