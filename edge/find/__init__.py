"""Says where objects are, whatever has been taught: the subject of a picture, and all the rest."""

from edge.find.finder import Finder, Survey
from edge.find.outliner import Outliner, Outlines
from edge.find.regions import Region

__all__ = ["Finder", "Outliner", "Outlines", "Region", "Survey"]
