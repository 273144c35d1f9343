"""Where the broker is, and how to get in."""

import ssl
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from edge.errors import EdgeError
from edge.memory import clean_name

PORTS = {"mqtt": 1883, "mqtts": 8883}
ROOT = "edge-learn"


class Broker:
    """An address, `[mqtt[s]://][USER[:PASSWORD]@]HOST[:PORT]`. Making one connects to nothing.

    `ca` is a PEM file of the authorities to trust in place of the system's. `certificate` and
    `key` are PEM files that identify this device; one file may hold both.
    """

    def __init__(
        self,
        address: str,
        *,
        password: str | None = None,
        ca: str | Path | None = None,
        certificate: str | Path | None = None,
        key: str | Path | None = None,
    ) -> None:
        try:
            parts = urlsplit(address.strip() if "://" in address else f"mqtt://{address.strip()}")
            self.host, self.port = parts.hostname or "", parts.port or PORTS[parts.scheme]
            # A password that holds "/", "?" or "#" would end up in these, and be taken for a host.
            if (
                not self.host.encode("idna")
                or parts.path.strip("/")
                or parts.query
                or parts.fragment
            ):
                raise ValueError
        except KeyError, ValueError:  # The address is not repeated, since it may hold a password.
            raise EdgeError(
                "The broker's address must look like mqtt://HOST or mqtts://USER@HOST:PORT."
            ) from None
        self.user = unquote(parts.username or "")
        self.password = password or unquote(parts.password or "") or None
        host = f"[{self.host}]" if ":" in self.host else self.host
        self.name = f"{parts.scheme}://{host}:{self.port}"
        """Safe to show."""
        if self.password and not self.user:
            raise EdgeError("A broker's password needs a user. Write its address as USER@HOST.")
        if parts.scheme == "mqtt" and (ca or certificate or key):
            raise EdgeError("Certificates need TLS. Start the broker's address with mqtts://.")
        self.tls = _context(ca, certificate, key) if parts.scheme == "mqtts" else None


def topic_level(name: str) -> str:
    """Spell a user's name for a fleet or a device as one level, with no wildcard in it."""
    return quote(clean_name(name), safe="")


def _context(
    ca: str | Path | None, certificate: str | Path | None, key: str | Path | None
) -> ssl.SSLContext:
    if key and not certificate:
        raise EdgeError("A key needs the certificate that goes with it.")
    reading = ca
    try:
        context = ssl.create_default_context(cafile=ca)
        if reading := certificate:
            context.load_cert_chain(reading, key, password="")  # Never ask on the terminal.
    except OSError as error:
        cause = "it is not PEM, or its key is locked or missing"
        cause = cause if isinstance(error, ssl.SSLError) else str(error.strerror)
        raise EdgeError(f"Cannot use the certificate {reading}: {cause}.") from None
    return context
