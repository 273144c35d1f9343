"""From what `--camera` was given to open cameras, each under a name of its own."""

import contextlib
import itertools
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from edge.errors import EdgeError
from edge.live.browser import BrowserCamera, LiveCamera
from edge.sources import Camera

log = logging.getLogger(__name__)

MAX_CAMERAS = 16


class _OneOfSeveral(Camera):
    """It starts out lost, so that a camera that is down keeps no other from starting."""

    def __enter__(self) -> Camera:
        self._feed.prepare()
        self._thread.start()
        return self

    def _fail(self, error: Exception) -> None:
        if not (self._frame or self._failure or self._stop.is_set()):
            cause = error if isinstance(error, EdgeError) else type(error).__name__
            log.warning("No frames come from %s; trying until they do. %s", self.name, cause)
        super()._fail(error)


@contextlib.contextmanager
def open_cameras(typed: Sequence[str]) -> Iterator[dict[str, LiveCamera]]:
    """Each is a source, or NAME=SOURCE. Sources that have the same name are numbered."""
    if len(typed) > MAX_CAMERAS:
        raise EdgeError(f"There are {len(typed)} cameras, and the limit is {MAX_CAMERAS}.")
    given = [_split(each) for each in typed]
    chosen = [name for name, _ in given if name]
    kind = Camera if len(given) == 1 else _OneOfSeveral
    cameras: dict[str, LiveCamera] = {}
    for name, source in given:
        camera = BrowserCamera() if source == BrowserCamera.name else kind(source)
        if name in cameras:
            raise EdgeError(f'Two cameras are named "{name}". Give each a name of its own.')
        own = camera.name.encode(errors="replace").decode()  # A file's name may not be text.
        numbered = (f"{own} {n}" if n > 1 else own for n in itertools.count(1))
        cameras[name or next(it for it in numbered if it not in (*cameras, *chosen))] = camera
    with contextlib.ExitStack() as stack:
        for each in cameras.values():
            if isinstance(each, Camera):
                stack.enter_context(each)
        yield cameras


def _split(typed: str) -> tuple[str | None, str]:
    named = re.fullmatch(r"([\w-]{1,64})=(.*)", typed)
    return (named[1], named[2]) if named and not Path(typed).exists() else (None, typed)
