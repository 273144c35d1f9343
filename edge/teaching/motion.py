"""What moves in a lesson, once the camera's own movement and its exposure are taken out."""

from collections import deque

import cv2
import numpy as np

from edge.backbone import fit
from edge.track.flow import flow

SIDE = 128
LAG = 5
"""Frames. An object turned slowly hardly differs from the frame just before."""
CHANGE = 12
"""Grey levels."""
EDGE = 5
"""Pixels along each side that a moving camera uncovers, and that so say nothing."""
_SPOTS = np.mgrid[6:SIDE:13, 6:SIDE:13].reshape(2, -1).T.astype(np.float32)
_RIM = np.ascontiguousarray(_SPOTS[np.abs(_SPOTS - SIDE / 2).max(axis=1) > SIDE / 4])


class Motion:
    """Holds the last few frames as grey thumbnails, for as long as the lesson lasts."""

    def __init__(self) -> None:
        self._recent: deque[np.ndarray] = deque(maxlen=LAG)

    def add(self, picture: np.ndarray) -> np.ndarray | None:
        """Return where the picture moved, [128, 128] of 0 or 1; None if it is another scene."""
        grey = cv2.GaussianBlur(cv2.cvtColor(fit(picture, SIDE), cv2.COLOR_RGB2GRAY), (0, 0), 1)
        moved = None
        for earlier in [self._recent[0], self._recent[-1]] if self._recent else []:
            changed = _changed(earlier, grey)
            if changed.mean() < 0.45:
                moved = changed.astype(np.float32)
                break
        else:
            self._recent.clear()
        self._recent.append(grey)
        return moved


def _changed(earlier: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """Align the earlier frame by its rim, match its gain, and mark what still differs."""
    candidates = [earlier]
    tracked, errors = flow(earlier, grey, _RIM)
    good = np.isfinite(errors)
    if good.sum() >= 8:
        shift, _ = cv2.estimateAffine2D(_RIM[good], tracked[good], ransacReprojThreshold=1)
        if shift is not None:
            edge = cv2.BORDER_REPLICATE
            candidates.append(cv2.warpAffine(earlier, shift, (SIDE, SIDE), borderMode=edge))

    def differs(aligned: np.ndarray) -> np.ndarray:
        gain = np.median((grey[::4, ::4] + 1.0) / (aligned[::4, ::4] + 1.0)).clip(0.6, 1.6)
        changed = np.abs(grey - aligned * np.float32(gain)) > CHANGE
        return np.pad(changed[EDGE:-EDGE, EDGE:-EDGE], EDGE)

    # Before a plain wall only the object can be tracked, and then no alignment is the better one.
    return min(map(differs, candidates), key=np.count_nonzero)
