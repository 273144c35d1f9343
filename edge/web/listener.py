"""The socket, claimed before anything slow, and who may come in by it."""

import errno
import ipaddress
import secrets
import socket
import ssl

from edge.errors import EdgeError

_PRIVATE_DOMAINS = ("", ".local", ".lan", ".home.arpa", ".internal")


class Listener:
    """Listens from the moment it is made. Beyond loopback it has a `token`, given or made."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.socket, self.tls = _listen(host, port), tls
        bound, self.port = self.socket.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        self.token = None if address.is_loopback else token or secrets.token_urlsafe(24)

        self._names = {"localhost", host.lower()}
        if self.token:
            machine = socket.gethostname().lower()
            short = machine.partition(".")[0]
            self._names |= {machine, *(short + domain for domain in _PRIVATE_DOMAINS)}
            host = f"{short}.local" if address.is_unspecified else host
        scheme = "https" if tls else "http"
        self.link = f"{scheme}://{f'[{host}]' if ':' in host else host}:{self.port}/"
        if self.token and not token:  # One that was given has been shown before.
            self.link += f"?token={self.token}"

    def __enter__(self) -> Listener:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def answers_to(self, name: str) -> bool:
        """Tell this device's names from one that a web site has pointed at it (DNS rebinding)."""
        try:
            address = ipaddress.ip_address(name)
        except ValueError:
            # A certificate may be for any name, and another site has neither it nor the token.
            return name in self._names or bool(self.tls and self.token)
        return address.is_loopback or self.token is not None


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
        listening = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None)
        if number == errno.EADDRINUSE:
            cause = f"Port {port} is in use. Stop what uses it, or choose another with --port."
        elif number == errno.EACCES:
            cause = f"You may not listen on port {port}. Choose one above 1023 with --port."
        else:
            cause = f"Cannot listen on {host!r}. Give --host an address of this device."
        raise EdgeError(cause) from None
    # Connections inherit this. Without it each small reply waits for an acknowledgement.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
