"""The one object that a library user holds."""

import itertools
import logging
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from edge.backbone.sessions import usable_cores
from edge.choice import choose
from edge.decision import Gaze, Judge, Steady, Verdict, attend
from edge.errors import EdgeError
from edge.focus import Eye, Sight, widths_of
from edge.memory import Memory, Taught, clean_name
from edge.memory.history import stamp_after
from edge.memory.looks import Look
from edge.memory.notices import notices
from edge.memory.pools import Index, Pools
from edge.results import ClassInfo, History, Prediction, Report
from edge.sources import as_frames, as_picture
from edge.stopwatch import stage
from edge.teaching import Correction, Lesson
from edge.teaching.coach import looks_like
from edge.views import SCENE

log = logging.getLogger(__name__)

FEW = 32
"""Pictures, past which it pays to open the networks again for a thread on each core."""
_LOCK = threading.RLock()
"""One for all recognisers, since the number of BLAS threads belongs to the whole process."""


class Recogniser:
    """Opens a memory, and teaches and predicts on RGB arrays. Threads may share one.

    `backbone`, `learner` and `width` are chosen when a memory is first made. After that the memory
    names them.
    """

    def __init__(
        self,
        memory: str | Path | None = None,
        *,
        backbone: str | Path | None = None,
        learner: str | None = None,
        width: int | None = None,
        provider: str = "auto",
        caution: float = 0.5,
    ) -> None:
        self.caution = caution
        self.memory = Memory(memory)
        self._setup = choose(self.memory, backbone, learner, width)
        self._judge = Judge(self._setup.learner, self._setup.width)
        self._eye = Eye(self._setup.source, provider)
        self._blas = ThreadpoolController().select(user_api="blas")
        self._widths = widths_of(self._setup.source)
        self._revision = ""
        self._index = Index()
        self._notices: list[str] = []
        self._classes: list[ClassInfo] = []
        self.refresh()

    @property
    def caution(self) -> float:
        """From 0, which answers more, to 1, which is silent more."""
        return self._caution

    @caution.setter
    def caution(self, caution: float) -> None:
        if not 0 <= caution <= 1:
            raise EdgeError(f"Caution runs from 0 to 1, and {caution} is outside that.")
        self._caution = float(caution)

    @property
    def classes(self) -> list[ClassInfo]:
        return list(self._classes)

    @property
    def notices(self) -> list[str]:
        """What needs the user's attention, such as a damaged class, as of the last refresh."""
        return list(self._notices)

    def describe(self) -> str:
        """Say which backbone really runs, in what precision, and where."""
        return self._eye.describe()

    def predict(self, picture: np.ndarray) -> Prediction:
        """Judge one picture alone."""
        return self._predict(self._eye, picture)

    def predict_all(self, pictures: Iterable[np.ndarray]) -> Iterator[Prediction]:
        """Judge many pictures, each alone, in order."""
        pictures, cores = iter(pictures), usable_cores()
        on_cpu = all(network.provider == "cpu" for network in self._eye.networks)
        yield from map(
            self.predict, itertools.islice(pictures, FEW if on_cpu and cores > 1 else None)
        )
        if rest := list(itertools.islice(pictures, 1)):
            # A picture for each core is faster than every core on one picture.
            work = partial(self._predict, Eye(self._setup.source, "cpu", threads=1))
            # Copied, because the caller may fill one array again and again.
            copies = map(np.array, itertools.chain(rest, pictures))
            with ThreadPoolExecutor(cores) as pool:
                yield from pool.map(work, copies, buffersize=cores + 1)

    def watch(self, searcher: Executor | None = None) -> Watch:
        """Start following one video or camera.

        With a `searcher`, the finder runs there, so that a live camera's frames do not wait for it.
        """
        return Watch(self, Gaze(self._eye, self._examine, searcher))

    def teach(self, name: str, pictures: np.ndarray | Iterable[np.ndarray]) -> Report:
        """Learn a class from one picture, some photos or a clip. It is on disk on return."""
        return self._give(self.lesson(name), pictures)

    def correct(self, name: str, pictures: np.ndarray | Iterable[np.ndarray]) -> Report:
        """Say what these views really show. That outranks whatever they were taught as."""
        return self._give(self.correction(name), pictures)

    def lesson(self, name: str) -> Lesson:
        """Start a lesson to feed frame by frame. Nothing is learned until `finish`."""
        name = clean_name(name)
        self._check_writable()
        return Lesson(name, self._eye, partial(self._lookalike, name))

    def correction(self, name: str) -> Correction:
        """Start a correction to feed frame by frame, and to `finish` as a lesson."""
        name = clean_name(name)
        self._check_writable()
        self.refresh()
        stamp = stamp_after(self._judge.latest_correction)
        return Correction(name, self._sight, self._lesson_distances, stamp)

    def finish(self, *lessons: Lesson | Correction) -> list[Report]:
        """Store lessons, all or none."""
        with self._alone():
            learned = [(lesson, lesson.summarise()) for lesson in lessons]
            taught = [Taught(it.name, it.frames, looks, it.verb) for it, looks in learned]
            self._check_present(self.memory.revision)
            self.memory.teach(self._setup, taught)
        self.refresh()
        return [self._report(lesson, looks[0]) for lesson, looks in learned]

    def rename(self, old: str, new: str) -> None:
        self.memory.rename(old, new)
        self.refresh()

    def forget(self, name: str) -> None:
        self.memory.forget(name)
        self.refresh()

    def restore(self, name: str) -> None:
        """Bring back what was last removed under this name, by any device."""
        self.memory.restore(name)
        self.refresh()

    def purge(self, name: str | None = None) -> None:
        """Erase what is in the bin under this name, or all of it. This cannot be undone."""
        self.memory.purge(name)
        self.refresh()

    def merge(self, *paths: str | Path) -> list[str]:
        """Take in what other memories of the same backbone know. Return remarks for the user."""
        remarks = self.memory.merge(*paths, setup=self._setup)
        self.refresh()
        return remarks

    def undo(self, change: str | None = None) -> str:
        """Take back the latest change, and say what it was. Given an id, refuse any other."""
        undone = self.memory.undo(change)
        self.refresh()
        return undone

    def redo(self, change: str | None = None) -> str:
        """Make the change last undone again, and say what it was. Given an id, refuse any other."""
        redone = self.memory.redo(change)
        self.refresh()
        return redone

    def history(self) -> History:
        """Return the latest changes to this file, and what is in its bin."""
        return self.memory.history()

    def save(self) -> None:
        """Make sure that the file exists. Every change is already saved as it is made."""
        self.memory.create(self._setup)

    def refresh(self) -> None:
        """Pick up what other processes have done to the file.

        If the file is gone or cannot be read, this raises, and the answers stay as they were.
        """
        with _LOCK, self.memory.reading() as file:
            if (revision := file.revision()) == self._revision:
                return
            self._check_present(revision)
            document = file.document()
            self.memory.check(document.setup, self._setup)
            index, self._index = self._index, Index()  # After a failure, check everything again.
            pools = Pools(file, document.ledger, self._widths, index)
            self._judge.update(pools)
            self._revision, self._index = revision, pools.index
            self._classes = document.ledger.classes()
            told, self._notices = set(self._notices), notices(document.ledger, pools.damaged)
            for notice in self._notices:
                if notice not in told:
                    log.warning("%s", notice)

    def _check_present(self, revision: str) -> None:
        if self._revision and not revision:
            raise EdgeError(
                f"The memory {self.memory.path} has been deleted or emptied. What it knew is still "
                "recognised, until the program stops. Put a copy back, or restart to begin afresh."
            )

    def _check_writable(self) -> None:
        self._check_present(self.memory.revision)
        self.memory.check_writable()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Do small sums on one thread: BLAS workers would spin on, and slow the networks."""
        with _LOCK, self._blas.limit(limits=1):
            yield

    def _predict(self, eye: Eye, picture: np.ndarray) -> Prediction:
        return self._attend(eye, as_picture(picture)).prediction(self.caution)

    def _attend(self, eye: Eye, picture: np.ndarray) -> Verdict:
        return attend(eye.glance(picture), self._examine)

    def _sight(self, picture: np.ndarray) -> Sight:
        return self._attend(self._eye, picture).sight

    def _lesson_distances(self, rows: dict[str, np.ndarray], scene_weight: float) -> np.ndarray:
        with self._alone():
            return self._judge.lesson_distances(rows, scene_weight)

    def _give(
        self, lesson: Lesson | Correction, pictures: np.ndarray | Iterable[np.ndarray]
    ) -> Report:
        for frame in as_frames(pictures):
            lesson.add(frame.rgb)
        return self.finish(lesson)[0]

    def _examine(self, sight: Sight) -> Verdict:
        if self._judge.reads_scenes and sight.scene_weight:
            sight.view(SCENE)  # The networks run outside the lock, so that threads overlap.
        with self._alone(), stage("decide"):
            return Verdict(self._judge.names, self._judge.scores(sight), sight)

    def _lookalike(self, name: str, sight: Sight) -> str | None:
        with self._alone():
            return self._judge.lookalike(name, sight.view, sight.scene_weight)

    def _report(self, lesson: Lesson | Correction, look: Look) -> Report:
        if isinstance(lesson, Correction):
            return Report(lesson.name, lesson.frames, ())
        centres = {view: summary.centre for view, summary in look.views.items()}
        with self._alone():
            other = self._judge.lookalike(lesson.name, centres.__getitem__, look.scene_weight)
        advice = lesson.coach.overall() + ([looks_like(other)] if other else [])
        return Report(lesson.name, lesson.frames, tuple(advice))


class Watch:
    """One video or camera, whose answers are steadied over time."""

    def __init__(self, recogniser: Recogniser, gaze: Gaze) -> None:
        self._recogniser, self._gaze, self._steady = recogniser, gaze, Steady()

    def predict(self, frame: np.ndarray, seconds: float) -> Prediction:
        """Judge the next frame, which was taken at `seconds` on any steady clock."""
        verdict = self._gaze.attend(as_picture(frame), seconds)
        return verdict.prediction(self._recogniser.caution, self._steady, seconds)
