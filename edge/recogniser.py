"""The one object that a library user holds."""

import itertools
import logging
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from edge.answer import Claim, answer
from edge.backbone.sessions import usable_cores
from edge.blas import one_thread
from edge.candidate import Candidate
from edge.choice import choose
from edge.detector import Detector
from edge.embed import shares_tokens, widths_of
from edge.errors import EdgeError, UnknownClassError, suggestion
from edge.memory import Memory, Taught, clean_name
from edge.memory.names import check_new_name
from edge.memory.notices import notices
from edge.memory.pools import Index, Pools
from edge.results import Box, ClassInfo, Detection, History, Prediction, Report
from edge.score import Classifier
from edge.sources import Picture, as_frames, as_picture
from edge.teaching import Correction, Lesson
from edge.teaching.boxes import Step, lessons_from
from edge.teaching.pointer import object_at
from edge.watch import Watch

log = logging.getLogger(__name__)

FEW = 32
"""Pictures, past which it pays to open the networks again for a thread on each core."""

type Pictures = Picture | Iterable[Picture]


class Recogniser:
    """Opens a memory, and teaches and predicts. Threads may share one.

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
        seeded = shares_tokens(self._setup.source)
        self.classifier = Classifier(self._setup.learner, self._setup.width, seeded)
        """A snapshot of the memory, which is replaced whole when that changes."""
        self._detector = Detector(self._setup.source, provider)
        self._refreshing = threading.Lock()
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
        return self._detector.embedder.describe()

    def predict(self, picture: Picture) -> Prediction:
        """Judge one picture alone."""
        return self._predict(self._detector, as_picture(picture))

    def find(self, name: str, picture: Picture) -> list[Detection]:
        """Return the objects of one class in a picture, surest first."""
        return self.predict(picture).find(self._known(name))

    def judge(self, picture: Picture, among: Collection[str]) -> Prediction:
        """Say which of a few classes a whole picture shows, as for the state of a zone."""
        rgb = as_picture(picture)
        subject = self._detector.state(rgb, self.classifier, among)
        return answer(rgb, Claim.of(subject, self.caution), [])

    def predict_all(self, pictures: Iterable[Picture]) -> Iterator[Prediction]:
        """Judge many pictures, each alone, in order."""
        pictures, cores = iter(pictures), usable_cores()
        on_cpu = all(network.provider == "cpu" for network in self._detector.embedder.networks)
        first = itertools.islice(pictures, FEW if on_cpu and cores > 1 else None)
        yield from map(self.predict, first)
        if rest := list(itertools.islice(pictures, 1)):
            # A picture for each core is faster than every core on one picture.
            work = partial(self._predict, Detector(self._setup.source, "cpu", threads=1))
            # Copied, because the caller may fill one array again and again.
            copies = (as_picture(each).copy() for each in itertools.chain(rest, pictures))
            with ThreadPoolExecutor(cores) as pool:
                yield from pool.map(work, copies, buffersize=cores + 1)

    def watch(self, searcher: Executor | None = None) -> Watch:
        """Start following one video or camera.

        With a `searcher`, the networks run there, so that a live camera's frames do not wait.
        """
        return Watch(self._detector, self, searcher)

    def object_at(self, picture: Picture, x: float, y: float) -> Box | None:
        """Return the box of whatever object lies at a point, taught or not."""
        return object_at(self._detector, as_picture(picture), x, y)

    def teach(self, name: str, pictures: Pictures, box: Sequence[float] | None = None) -> Report:
        """Learn a class from one picture, some photos or a clip. It is on disk on return.

        A `box` points at the object: in each photo, and in the first frame of a clip.
        """
        return self._give(self.lesson(name), pictures, box)

    def teach_dataset(self, folder: str | Path, step: Step | None = None) -> list[Report]:
        """Learn every class of a COCO, YOLO or VOC folder from its boxes, all or none."""
        return self.finish(*lessons_from(folder, self._detector, self.lesson, step))

    def correct(self, name: str, pictures: Pictures, box: Sequence[float] | None = None) -> Report:
        """Say what these views really show. That outranks whatever they were taught as."""
        return self._give(self.correction(name), pictures, box)

    def deny(self, name: str, pictures: Pictures, box: Sequence[float] | None = None) -> Report:
        """Say "not this": what these views show is not of that class."""
        return self._give(self.correction(name, denial=True), pictures, box)

    def lesson(self, name: str) -> Lesson:
        """Start a lesson to feed frame by frame. Nothing is learned until `finish`."""
        name = self._teachable(name)
        self._check_writable()
        return Lesson(name, self._detector, partial(self._lookalike, name))

    def correction(self, name: str, denial: bool = False) -> Correction:
        """Start a correction, or a "not this", to feed frame by frame and to `finish`."""
        self._check_writable()
        self.refresh()
        name = self._known(name) if denial else self._teachable(name)
        return Correction(name, self._detector, self.classifier, denial)

    def finish(self, *lessons: Lesson | Correction) -> list[Report]:
        """Store lessons, all or none."""
        learned = [(lesson, lesson.summarise()) for lesson in lessons]
        taught = [Taught(it.name, it.learned, looks, it.verb) for it, looks in learned]
        self._check_present(self.memory.revision)
        with one_thread():
            self.memory.teach(self._setup, taught)
        self.refresh()
        return [lesson.report() for lesson in lessons]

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
        with self._refreshing, self.memory.reading() as file:
            if (revision := file.revision()) == self._revision:
                return
            self._check_present(revision)
            document = file.document()
            self.memory.check(document.setup, self._setup)
            index, self._index = self._index, Index()  # After a failure, check everything again.
            pools = Pools(file, document.ledger, self._widths, index)
            self.classifier = self.classifier.updated(pools)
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

    def _teachable(self, name: str) -> str:
        """The memory would refuse a bad name too, but only once the lesson is over."""
        if (name := clean_name(name)) not in self.classifier.names:
            check_new_name(name)
        return name

    def _known(self, name: str) -> str:
        name, names = clean_name(name), self.classifier.names
        if name not in names:
            raise UnknownClassError(f'There is no class "{name}".{suggestion(name, names)}')
        return name

    def _predict(self, detector: Detector, picture: np.ndarray) -> Prediction:
        (subject, objects), caution = detector.everything(picture, self.classifier), self.caution
        others = [Claim.of(each, caution) for each in objects]
        return answer(picture, Claim.of(subject, caution), others)

    def _give(
        self, lesson: Lesson | Correction, pictures: Pictures, box: Sequence[float] | None
    ) -> Report:
        for number, frame in enumerate(as_frames(pictures)):
            lesson.add(frame, box if number == 0 or frame.begins_a_file else None)
        return self.finish(lesson)[0]

    def _lookalike(self, name: str, candidate: Candidate) -> str | None:
        return self.classifier.lookalike(name, candidate)
