"""Turns regions of a picture into features."""

from edge.embed.embedder import Embedder, Whole, shares_tokens, widths_of

__all__ = ["Embedder", "Whole", "shares_tokens", "widths_of"]
