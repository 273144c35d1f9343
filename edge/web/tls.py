"""The certificate with which the server speaks HTTPS."""

import ssl
from pathlib import Path

from edge.errors import EdgeError


def load_certificate(certificate: Path, key: Path | None = None) -> ssl.SSLContext:
    """Read a PEM certificate, or chain, and its key, which may be in the same file."""
    certificate = certificate.expanduser()
    key = key.expanduser() if key else certificate

    def refuse_password() -> str:  # OpenSSL would ask on the terminal, which a service lacks
        raise EdgeError(f"The key in {key} has a password. Remove it with `openssl pkey`.")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        for file in (certificate, key):
            file.open("rb").close()  # OpenSSL does not say which file it could not read
        context.load_cert_chain(certificate, key, refuse_password)
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise EdgeError(f"The key in {key} does not belong to {certificate}.") from None
        if error.reason and "TOO_" in error.reason:
            raise EdgeError(f"{certificate} is too weak to be used. Make a new one.") from None
        raise EdgeError(
            f"Expected a PEM certificate in {certificate}, and its PEM key in {key}. "
            "Name them with --certificate and --certificate-key."
        ) from None
    except OSError as error:
        raise EdgeError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return context
