"""Show a camera's address without its password."""

import re


def without_secrets(address: str) -> str:
    """Keep an address's scheme, host and port. Cameras take passwords in all its other parts."""
    scheme, separator, rest = address.partition("://")
    if not separator:
        return re.sub(r"(?s)^.*:.*@", "", address).partition("?")[0]
    if "@" in rest and not re.match(r"[^/?#]*@[^@]*$", rest):
        return f"{scheme}://..."  # no telling whether the last @ ends a password or is in one
    return f"{scheme}://{re.split(r'[/?#]', rest.rpartition('@')[2])[0]}"
