"""Passwords and tokens kept in files."""

import re
from pathlib import Path

from edge.disk import write_whole
from edge.errors import EdgeError

MAX_CHARACTERS = 4096


def read_secret(path: Path) -> str:
    """Return the file's one line. No message repeats any of it."""
    with path.expanduser().open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_CHARACTERS + 1)
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if "\ufffd" in text or "\0" in text:
        raise EdgeError(f"{path} is not UTF-8 text. Save it again as UTF-8.")
    if len(lines) != 1 or len(text) > MAX_CHARACTERS:
        raise EdgeError(f"{path} must hold one line, of at most {MAX_CHARACTERS} characters.")
    return lines[0]


def read_token(path: Path | None) -> str | None:
    """Return the token kept in a file, or None if there is none yet."""
    if path is None or not path.expanduser().exists():
        return None
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,}", token := read_secret(path)):
        raise EdgeError(
            f"The token in {path} must be 16 or more letters, digits, dashes or underscores. "
            "Delete the file, and a new one is made."
        )
    return token


def keep_token(path: Path, token: str) -> None:
    """Write it for the owner's eyes alone, whole or not at all."""
    path = path.expanduser()
    try:
        write_whole(path, f"{token}\n".encode(), 0o600)
    except OSError as error:
        raise EdgeError(f"Cannot keep the token in {path}: {error.strerror}.") from None
