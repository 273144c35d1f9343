"""The routes that say how the device and its memory are doing, and the two streams."""

import threading

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from edge.health import Health, as_svg, examine
from edge.live import Live
from edge.web.api import Json
from edge.web.metrics import registry_for
from edge.web.streams import Stream

STALLED_SECONDS = 30


def _gives(content_type: str) -> Json:
    return {"response_class": Response, "responses": {200: {"content": {content_type: {}}}}}


def monitoring_routes(live: Live, video: Stream, events: Stream) -> APIRouter:
    routes, registry = APIRouter(), registry_for(live, video)
    examined: dict[str, Health] = {}
    examining = threading.Lock()

    def current_health() -> Health:
        with examining:
            if (revision := live.recogniser.memory.revision) not in examined:
                examined.clear()
                examined[revision] = examine(live.recogniser.memory.path)
            return examined[revision]

    @routes.get("/healthz", responses={503: {"description": "Recognition is not working."}})
    async def alive() -> Response:
        """Whether recognition works. A damaged class or a lost broker only degrades it."""
        state = live.state()
        faults = [
            "Recognition has stalled." * (live.silence > STALLED_SECONDS),
            "The camera is lost." * state["camera"]["lost"],
            state["problem"],
        ]
        lesser = [*state["notices"], state["broker"] and state["broker"]["problem"]]
        problems = list(filter(None, [*faults, *lesser]))
        status = "failing" if any(faults) else "degraded" if problems else "ok"
        return JSONResponse({"status": status, "problems": problems}, 503 if any(faults) else 200)

    @routes.get("/metrics", **_gives("text/plain"))
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @routes.get("/api/health")
    def memory_health() -> Json:
        """What to do about the memory, as `edge-learn health --json` prints it."""
        return current_health().figures()

    @routes.get("/api/health/map.svg", **_gives("image/svg+xml"))
    def memory_map() -> Response:
        """The map of the classes."""
        return Response(as_svg(current_health()), media_type="image/svg+xml")

    @routes.get("/api/events", **_gives("text/event-stream"))
    async def event_stream() -> Response:
        """Objects appearing and leaving, as server-sent events."""
        return events

    @routes.get("/video", **_gives("multipart/x-mixed-replace"))
    async def video_stream() -> Response:
        """The camera, as Motion JPEG."""
        return video

    return routes
