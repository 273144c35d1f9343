"""A box that the user drew, and the object in it through the frames that follow."""

from collections.abc import Sequence

import numpy as np

from edge.boxes import iou
from edge.candidate import Candidate
from edge.detector import Detector
from edge.errors import EdgeError
from edge.results import Box
from edge.sources import Frame, Picture, as_picture
from edge.teaching.digest import SAME_THING, likeness
from edge.track import Track
from edge.track.flow import Thumbnail
from edge.track.stillness import UNCHANGED
from edge.track.tracker import follow
from edge.views import CONTEXT

OUTLINE_EVERY = 6
"""Frames in which the object has changed, or is hidden. In between, optical flow moves it along."""
REMEMBERED = 40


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
    for region in detector.outliner().search(picture).regions:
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
        if waiting and track.held:
            context = track.candidate.views[CONTEXT]
            (found,) = self._detector.embedder.outlined(picture, [region], [context])
        else:
            (found,) = self._detector.boxed(picture, np.array([box]), snap=True)
            if track.held and iou(found.box, box) < 0.5:  # What was boxed is no whole object.
                (found,) = self._detector.boxed(picture, np.array([box]))
        self._hidden = max(likeness(found.views, views) for views in self._views) < SAME_THING
        if self._hidden:
            track.held, track.velocity = False, np.zeros(2)
            return None
        self._track = Track.of(picture, found)
        self._views = [self._views[0], *self._views[1:][-REMEMBERED:], found.views]
        return found
