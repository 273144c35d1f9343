"""The live page and its HTTP API."""

from edge.web.listener import Listener
from edge.web.server import serving
from edge.web.tls import load_certificate

__all__ = ["Listener", "load_certificate", "serving"]
