"""A box that the user drew, and the object in it through the frames that follow."""

from collections.abc import Sequence

import numpy as np

from edge.boxes import areas, iou
from edge.candidate import Candidate
from edge.detector import Detector
from edge.errors import EdgeError
from edge.find import Outlines
from edge.find.outliner import TINY
from edge.results import Box
from edge.search import promises
from edge.sources import Frame, Picture, as_picture
from edge.teaching.digest import SAME_THING, likeness
from edge.track import Track
from edge.track.flow import Thumbnail
from edge.track.stillness import UNCHANGED
from edge.track.tracker import follow
from edge.views import CONTEXT

OUTLINE_EVERY = 6
"""Frames in which the object has changed, or is hidden. In between, optical flow moves it along."""
REMEMBERED, FOLLOWED = 40, 0.75
"""The object must be this like one of so many earlier frames."""
MOST_GROWTH, NEARNESS = 2.0, 0.15
"""An object that was lost is found again within this factor of its area, by choice nearby."""


def as_frame(picture: Picture | Frame) -> Frame:
    if isinstance(picture, Frame):
        return picture
    rgb = as_picture(picture)
    return Frame(rgb, (rgb.shape[1], rgb.shape[0]))


def box_in(frame: Frame, box: Sequence[float]) -> np.ndarray:
    """Check a box in the original's pixels, and return it in those of `frame.rgb`."""
    try:
        corners = np.array(box, float).reshape(2, 2)
    except TypeError, ValueError:
        raise EdgeError(f"A box is four numbers, X0,Y0,X1,Y1, and {box!r} is not.") from None
    words, size = ",".join(f"{each:g}" for each in corners.ravel()), np.array(frame.size)
    if not (corners[1] - corners[0] >= 2).all():
        raise EdgeError(
            f"The box {words} is empty. Give its left, top, right and bottom, in pixels."
        )
    if (corners < -0.02 * size).any() or (corners > 1.02 * size).any():
        where = frame.source or "the picture"
        raise EdgeError(f"The box {words} lies outside {where}, which is {size[0]} x {size[1]}.")
    return (corners.clip(0, size) * frame.rgb.shape[1::-1] / size).ravel()


def object_at(detector: Detector, picture: np.ndarray, x: float, y: float) -> Box | None:
    """Return the box of the surest outline whose mask holds a point."""
    for region in detector.outliner.search(picture).regions:
        column, row = (np.subtract((x, y), region.window[:2]) // region.cell).astype(int)
        if (
            min(row, column) >= 0
            and max(row, column) < len(region.mask)
            and region.mask[row, column] > 0.5
        ):
            return region.box
    return None


class Pointer:
    def __init__(self, detector: Detector, picture: np.ndarray, box: np.ndarray) -> None:
        (self.candidate,) = detector.boxed(picture, box[None])
        self._detector, self._track = detector, Track.of(picture, self.candidate)
        self._before, self._changes, self._hidden = Thumbnail(picture), 0, False
        self._views = [self.candidate.views]

    def follow(self, picture: np.ndarray) -> Candidate | None:
        """Return the object in the next frame; None if it is hidden, or another is in its place."""
        track, after = self._track, Thumbnail(picture)
        follow([track], self._before, after, 1)
        self._before, region = after, track.candidate.region
        if not (region and (box := region.box_in(picture))):
            return None
        if track.change(picture) < UNCHANGED:
            track.held, self._hidden = True, False
            return track.candidate
        self._changes += 1
        waiting = self._changes % OUTLINE_EVERY
        if waiting and self._hidden:
            return None
        outline = Outlines([region], track.candidate.views[CONTEXT][None])
        if not (waiting and track.held):
            outline = self._outlined(picture, box) or outline
        (found,) = self._detector.embedder.outlined(picture, outline)
        # Likeness to the first frame too, or it could creep onto the hand, and on to the person.
        first, *rest = (likeness(found.views, views) for views in self._views)
        self._hidden = first < SAME_THING or max([first, *rest]) < FOLLOWED
        if self._hidden:
            track.held, track.velocity = False, np.zeros(2)
            return None
        self._track = Track.of(picture, found)
        self._views = [self._views[0], *self._views[1:][-REMEMBERED:], found.views]
        return found

    def _outlined(self, picture: np.ndarray, box: Box) -> Outlines | None:
        """Return the outline near the box that is most like the object."""
        tiny = max(box[2] - box[0], box[3] - box[1]) < TINY * max(picture.shape[:2])
        outlines = self._detector.outliner.search(picture, tiled=tiny)
        boxes = outlines.boxes
        fits, growth = iou(box, boxes)[0], np.abs(np.log(areas(boxes) / areas(box)))
        # While flow holds, only a close fit will do: what was boxed may be no whole object.
        usable = (fits > 0.5) if self._track.held else (growth < np.log(MOST_GROWTH))
        if not usable.any():
            return None
        merits = promises(outlines, self._views[0][CONTEXT][None]) + NEARNESS * fits
        return outlines.only([int(np.where(usable, merits, -np.inf).argmax())])
