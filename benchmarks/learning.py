"""Time the learners on random features. Their speed does not depend on the values.

python benchmarks/learning.py [--repeats N]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from edge.learner import LEARNERS, make_learner

rng = np.random.default_rng(0)


def stream(name: str, width: int, features: np.ndarray, labels: np.ndarray) -> None:
    """Learn five classes at a time, then answer once."""
    learner = make_learner(name, width=width)
    for step in range(20):
        learner.learn(features[labels // 5 == step], labels[labels // 5 == step].tolist())
    learner.predict(features[:1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the median is printed")
    repeats = parser.parse_args().repeats

    def report(job: str, work: Callable[[], object]) -> None:
        seconds = []
        for _ in range(repeats):
            started = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - started)
        print(f"| {job} | {1000 * statistics.median(seconds):,.1f} |", flush=True)

    print("| Job | Milliseconds |\n|---|---|")
    features, labels = rng.random((50_000, 512), np.float32), rng.integers(100, size=50_000)
    for name, width in [*((name, 0) for name in LEARNERS), ("dyson", 4096)]:
        job = f"`{name}`, width {width}: learn 50,000 features of 512 dimensions"
        report(job, partial(stream, name, width, features, labels))


if __name__ == "__main__":
    main()
