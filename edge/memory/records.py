"""Whatever is stored or sent is known by its digest, which is also its checksum."""

import hashlib

import msgspec


class DamageError(Exception):
    """A memory's contents are not as edge-learn writes them."""


UNREADABLE = DamageError, msgspec.DecodeError, UnicodeDecodeError, RecursionError
"""All that reading a record may raise."""


def digest(record: bytes) -> str:
    return hashlib.sha256(record).hexdigest()[:24]
