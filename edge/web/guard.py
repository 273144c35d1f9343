"""What every request must pass before any route sees it."""

import logging
import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edge.web.door import ask_for_token
from edge.web.listener import Listener

log = logging.getLogger(__name__)

MAX_JSON_BYTES = 16_000
MAX_FRAME_BYTES = 8_000_000
MAX_PICTURE_BYTES = 100_000_000

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


def refusal(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason.encode(errors="replace").decode()}, status)


class Guard:
    """Keeps out other sites, strangers and oversized requests."""

    def __init__(self, app: ASGIApp, listener: Listener) -> None:
        self._app = app
        self._listener = listener
        # Cookies do not tell ports apart, and a device may run one program for each camera.
        self._cookie = f"edge-learn-{listener.port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        limits = {"/api/predict": MAX_PICTURE_BYTES, "/api/camera": MAX_FRAME_BYTES}
        limit = limits.get(scope["path"], MAX_JSON_BYTES)
        too_large = f"The request is too large: the limit is {limit:,} bytes."
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        response = self._foreign(request) or self._stranger(request)
        if not response and int(request.headers.get("content-length", 0)) > limit:
            response = refusal(413, too_large)
        try:
            await (response or self._app)(scope, receive_within_limit, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception:
            log.exception("A request failed.")

    def _foreign(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        named = _HOST.fullmatch(host)
        if not named or not self._listener.answers_to(named[1] or named[2]):
            return refusal(403, "The Host header does not name this device. Use its IP address.")
        # An <img> or <script> on another site sends no Origin, but does say where it is from.
        embedded = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        followed_link = request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
        own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        if not own_origin or (embedded and not followed_link):
            return refusal(403, "Requests from other sites are refused.")
        return None

    def _stranger(self, request: Request) -> Response | None:
        token = self._listener.token
        if token is None:
            return None
        linked = request.query_params.get("token", "").strip()
        bearer = request.headers.get("authorization", "").rpartition(" ")[2]
        offers = (linked, bearer, request.cookies.get(self._cookie, ""))
        is_page = request.scope["path"] == "/"
        if not any(secrets.compare_digest(offer.encode(), token.encode()) for offer in offers):
            if is_page and "text/html" in request.headers.get("accept", ""):
                response = ask_for_token(wrong=any(offers))
            else:
                response = refusal(401, "Open the link, with its token, that edge-learn printed.")
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        if linked and is_page:  # take the token out of the address bar
            rest = request.url.remove_query_params("token").query
            response = RedirectResponse(f"/?{rest}" if rest else "/", 303)
            secure = self._listener.tls is not None
            response.set_cookie(self._cookie, token, secure=secure, httponly=True, samesite="lax")
            return response
        return None
