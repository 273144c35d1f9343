"""The live page and its HTTP API."""

from edge.web.listener import Listener
from edge.web.server import serving

__all__ = ["Listener", "serving"]
