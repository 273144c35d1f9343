"""The training, validation and test parts into which people split their pictures."""

import re
from collections.abc import Collection
from typing import Literal

type Part = Literal["train", "valid", "test"]

SPOKEN: dict[Part, str] = {"train": "training", "valid": "validation", "test": "test"}

# As in train, Training set, val2017, obj_Validation_data and instances_test.
_NAME = re.compile(
    r"(?:(?:obj|instances|annotations?|images|labels|coco)[\W_])?"
    r"(?:(?P<train>train(?:ing|val)?|teach)|(?P<valid>val(?:id|idation)?)|(?P<test>test(?:ing)?))"
    r"[\W_\d]*(?:set|data|images|labels|annotations?|coco)?",
    re.IGNORECASE,
)
_PREFERRED: dict[Part, tuple[Part, ...]] = {
    "train": ("train", "valid", "test"),
    "valid": ("valid", "test", "train"),
    "test": ("test", "valid", "train"),
}


def part_named(name: str) -> Part | None:
    """Return the part that a folder or a file's stem is named for, if any."""
    match = _NAME.fullmatch(name)
    return next((part for part in SPOKEN if match and match[part]), None)


def choose_part(wanted: Part, present: Collection[Part | None]) -> Part | None:
    """Return the part wanted, or the nearest that there is. None if nothing is split."""
    return next((part for part in _PREFERRED[wanted] if part in present), None)
