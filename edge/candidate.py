"""What passes along the pipeline: something that may be a taught object."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edge.find import Region
from edge.find.finder import GLIMPSE
from edge.find.outliner import RIM
from edge.results import Box
from edge.views import OBJECT

type Ranking = tuple[tuple[str, float], ...]
"""Up to five classes, each with the chance that it is right, best first."""


KNOWN = 0.5
"""The score from which a candidate is more likely right than not."""


class Traits(NamedTuple):
    """What the scoring rule knows of a candidate besides its features. All run from 0 to 1."""

    outlined: float
    """1 from the outliner or a user's box, and 0 for the subject of a picture."""
    certainty: float
    person: float = 0.0
    agreement: float = 0.0
    """The cosine between the cut-out and the whole picture, which is high in a close-up."""
    outstanding: float = 0.0
    """For a subject, the certainty of the most prominent region, which is low in a heap. For an
    outline, how unlike its surroundings it is, which is low for a part of something."""
    lesser: float = 0.0
    """For a subject, 1 if another region is more prominent. For a first opinion of an outline, how
    few tokens it spans, since those of a small object are mostly of its surroundings."""
    people: float = 0.0
    """The share of all that stands out in the picture that is a hand or a person."""


POSED = 0.5
"""The `people` above which a picture is about a pose or a gesture, and not about an object."""
LOOK_TRAITS = "person", "agreement", "outstanding", "people"
"""Those whose means a look keeps."""


@dataclass(frozen=True, eq=False)
class Candidate:
    region: Region | None
    """None for the whole picture."""
    views: dict[str, np.ndarray]
    traits: Traits
    ranking: Ranking = field(default=())
    """Empty until it is scored."""
    settled: bool = False
    """Whether it has a first opinion that the object view is unlikely to overturn."""

    @property
    def quick(self) -> bool:
        """Whether it lacks the object view, which costs a pass of the backbone."""
        return OBJECT not in self.views

    @property
    def top(self) -> float:
        return self.ranking[0][1] if self.ranking else 0.0

    @property
    def best(self) -> str | None:
        return self.ranking[0][0] if self.ranking else None

    @property
    def box(self) -> Box | None:
        seen = self.traits.outlined or self.traits.certainty >= GLIMPSE
        return self.region.box if self.region and seen else None

    def within(self, picture: np.ndarray) -> bool:
        """Say whether all of it is in view."""
        shares = np.reshape(self.box or (0, 0, 0, 0), (2, 2)) / picture.shape[1::-1]
        return bool(shares.min() > RIM and shares.max() < 1 - RIM)
