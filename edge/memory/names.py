"""What a class may be called."""

import unicodedata

from edge.errors import EdgeError

MAX_NAME_LENGTH = 200
BLANKS = "\u115f\u1160\u2800\u3164\uffa0\ufffc\U0001d159"
"""Letters and symbols that are drawn as nothing."""


def clean_name(typed: str) -> str:
    """Return the one spelling of a name, however its spaces and accents were typed."""
    if not isinstance(typed, str):
        raise EdgeError(f"A class name must be text, not {type(typed).__name__}.")
    name = unicodedata.normalize("NFC", " ".join(typed.replace("\ufeff", "").split()))
    kinds = {unicodedata.category(letter) for letter in name}
    if kinds <= {"Cf", "Zs"}:
        raise EdgeError('The name is empty. Give the class a name, such as "mug".')
    if len(name) > MAX_NAME_LENGTH:
        raise EdgeError(f"The name has {len(name)} characters; the limit is {MAX_NAME_LENGTH}.")
    if kinds & {"Cc", "Cs"}:
        raise EdgeError(f"The name {name!a} holds a control character or is not valid text.")
    return name


def check_new_name(name: str) -> None:
    """Refuse a clean name that a class may not be given, though a stored class may have it."""
    seen = "".join(
        letter
        for letter in name
        if unicodedata.category(letter) not in ("Cf", "Mn", "Me") and letter not in BLANKS
    ).strip()
    if not seen:
        raise EdgeError(f'The name {name!a} is invisible. Give the class a name such as "mug".')
    if seen.casefold() == "unknown":
        raise EdgeError('"unknown" is the answer when no class fits. Choose another name.')
