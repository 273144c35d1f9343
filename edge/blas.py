"""Keeps small sums on one thread, since BLAS's workers would spin on and slow the networks."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


class _Limit:
    """The number of BLAS threads belongs to the whole process, so the last one out restores it."""

    def __init__(self) -> None:
        self._blas = ThreadpoolController().select(user_api="blas")
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    def enter(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(self._blas.limit(limits=1))
            self._users += 1

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


_limit = cache(_Limit)


@contextmanager
def one_thread() -> Iterator[None]:
    limit = _limit()
    limit.enter()
    try:
        yield
    finally:
        limit.leave()
