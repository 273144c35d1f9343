"""What the live loop has done so far. It writes, and any thread reads."""

import time
from collections import Counter, deque


class Tally:
    def __init__(self) -> None:
        self.frames = self.carried = 0
        self.busy = 0.0
        """Seconds."""
        self.appearances: Counter[str] = Counter()
        self.lessons: Counter[str] = Counter()
        self._times: deque[float] = deque(maxlen=30)

    def frame(self, started: float, carried: bool) -> None:
        self._times.append(time.monotonic())
        self.frames += 1
        self.carried += carried
        self.busy += self._times[-1] - started

    @property
    def rate(self) -> float:
        """Frames a second, lately."""
        times = self._times.copy()
        span = time.monotonic() - times[0] if times else 0
        return round((len(times) - 1) / span, 1) if span else 0
