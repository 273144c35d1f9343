"""Put the page, the video and the API together, and serve them on a thread."""

import contextlib
import mimetypes
import threading
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from edge.errors import EdgeError, UnknownClassError
from edge.live import Live, NotNowError, UnknownCameraError
from edge.web.api import lesson_routes, other_routes
from edge.web.changes import change_routes
from edge.web.connection import Connection
from edge.web.guard import Guard, refusal
from edge.web.listener import Listener
from edge.web.monitoring import monitoring_routes
from edge.web.pictures import picture_routes
from edge.web.places import place_routes
from edge.web.streams import Events
from edge.web.video import Video

MAX_CONNECTIONS = 200

_STATUSES = {
    UnknownClassError: 404,
    UnknownCameraError: 404,
    NotNowError: 409,
    EdgeError: 400,
    OSError: 500,
}

# Windows' registry may call scripts plain text, which browsers then refuse to run.
mimetypes.add_type("text/javascript", ".js")


@contextlib.contextmanager
def serving(live: Live, listener: Listener) -> Iterator[None]:
    """Answer on the listener's socket while entered."""
    video, events = Video(), Events(live.journal)
    tls = listener.tls
    config = uvicorn.Config(
        Guard(_app(live, video, events), listener),
        log_config=None,
        log_level="critical",  # a log of addresses would hold the token
        access_log=False,
        lifespan="off",
        http=Connection,
        ws="none",
        ssl_context_factory=(lambda *_: tls) if tls else None,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener.socket]], name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        video.closing = events.closing = server.should_exit = True
        thread.join()


def _app(live: Live, video: Video, events: Events) -> FastAPI:
    app = FastAPI(
        title="edge-learn",
        version=version("edge-learn"),
        docs_url=None,  # both pages of documentation load their scripts from elsewhere
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.live = live
    app.include_router(place_routes)
    app.include_router(lesson_routes(live))
    app.include_router(other_routes(live))
    app.include_router(change_routes(live))
    app.include_router(picture_routes(live))
    app.include_router(monitoring_routes(live, video, events))
    static = StaticFiles(directory=Path(__file__).parent / "static")
    app.mount("/static", static)

    @app.get("/", include_in_schema=False)
    async def page(request: Request) -> Response:
        return await static.get_response("index.html", request.scope)

    for kind in (EdgeError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    """Answer every refusal as {"error": "one line"}."""
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if len(first["loc"]) < 2 or first["type"] == "json_invalid":
            return refusal(400, "Send a JSON object, with Content-Type: application/json.")
        return refusal(400, f"{first['loc'][1]}: {first['msg']}.")
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return refusal(status, str(error))
