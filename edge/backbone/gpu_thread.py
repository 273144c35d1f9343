"""The one thread that opens, runs and frees all that lives on the GPU.

While a CUDA graph is captured, other threads' CUDA calls fail, and spoil the capture. An executor
would not do: it refuses work once the main thread has ended, and a finaliser cannot safely use it.
"""

import atexit
import threading
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue

_jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
_starting = threading.Lock()


class Resident[T]:
    """A thing that is made, used and freed on that thread, whichever threads hold this."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._held: list[T] = []
        weakref.finalize(self, _jobs.put, self._held.clear).atexit = False
        call(lambda: self._held.append(make()))

    def use[R](self, work: Callable[[T], R]) -> R:
        return call(lambda: work(self._held[0]))


def call[R](work: Callable[[], R]) -> R:
    """Do some work on that thread, after all that is waiting, and return its result."""
    with _starting:
        if not _thread.ident:
            _thread.start()
    future: Future[R] = Future()

    def job() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # or a session would leave in them
            future.set_exception(error)

    _jobs.put(job)
    return future.result()


def _serve() -> None:
    while True:
        _jobs.get()()


@atexit.register
def _finish() -> None:
    """CUDA must not be unloaded under a job."""
    if _thread.is_alive():
        call(lambda: None)


_thread = threading.Thread(target=_serve, name="edge-gpu", daemon=True)
