"""The refusal that is no fault of the request."""

from edge.errors import EdgeError


class NotNowError(EdgeError):
    """A sound request that cannot be met at this moment."""
