"""A labelled data set, split for teaching and testing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from edge.errors import EdgeError
from edge.evaluation.pictures import Pictures


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    pictures: Pictures
    classes: list[str]
    labels: np.ndarray
    """[n] places in `classes`, one for each picture."""
    train: np.ndarray
    """Indices of the pictures to teach, in the order of their names."""
    test: np.ndarray
    departures: tuple[str, ...] = ()
    """Why a result cannot be compared with published ones."""
    notes: tuple[str, ...] = ()

    def departing(self, reason: str) -> Self:
        return replace(self, departures=(*self.departures, reason))

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def against(self, train: int, test: int) -> Self:
        """Record any difference from the official numbers of pictures."""
        if (len(self.train), len(self.test)) == (train, test):
            return self
        return self.departing(
            f"found {len(self.train):,} training and {len(self.test):,} test pictures, where the "
            f"official set has {train:,} and {test:,}"
        )

    def ranks(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each training picture's place within its class, and the size of that class."""
        labels = self.labels[self.train]
        sizes = np.bincount(labels)
        ranks = np.empty(len(labels), int)
        order = np.argsort(labels, kind="stable")
        ranks[order] = np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[labels[order]]
        return ranks, sizes[labels]

    def first(self, shots: int) -> Self:
        """Keep the first `shots` training pictures of each class."""
        fewer = replace(self, train=self.train[self.ranks()[0] < shots])
        if len(fewer.train) == len(self.train):
            return self
        return fewer.departing(f"only {shots} training pictures of each class are used")

    def held_out(self) -> Self:
        """Test on the last fifth of each class's training pictures, and teach the rest.

        Neighbouring frames of a clip are near copies, so a random fifth would flatter.
        """
        ranks, sizes = self.ranks()
        aside = ranks >= np.maximum(sizes * 4 // 5, 1)
        return replace(self, train=self.train[~aside], test=self.train[aside])

    def checked(self) -> Self:
        """Leave out test pictures of classes that are never taught; refuse if nothing is left."""
        origin = self.pictures.origin
        if not len(self.train):
            raise EdgeError(f"{origin} has no training pictures.")
        taught = np.isin(self.labels[self.test], self.labels[self.train])
        if not taught.any():
            raise EdgeError(
                f"{origin} has no test picture of any class that has training pictures. Give a "
                "class two pictures or more, or the same folder name under train and test."
            )
        if taught.all():
            return self
        missing = [repr(self.classes[c]) for c in np.unique(self.labels[self.test[~taught]])]
        return replace(self, test=self.test[taught]).noting(
            f"Left out {np.sum(~taught):,} test pictures of classes with no training pictures: "
            f"{', '.join(missing[:5])}{' and others' if len(missing) > 5 else ''}."
        )


def labelled(
    name: str, pictures: Pictures, names: Sequence[str], tested: Sequence[bool] | np.ndarray
) -> Dataset:
    """Make a data set from each picture's class name and whether it is for testing."""
    places = {label: place for place, label in enumerate(sorted(set(names)))}
    labels = np.array([places[label] for label in names], int)
    test = np.asarray(tested, bool)
    return Dataset(
        name, pictures, list(places), labels, np.flatnonzero(~test), np.flatnonzero(test)
    )
