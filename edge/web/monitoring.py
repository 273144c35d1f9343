"""The routes that say how the device and its memory are doing, and the two streams."""

import threading

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from edge.health import Health, as_svg, examine
from edge.live import Live
from edge.web.api import Chosen, Json, gives
from edge.web.metrics import registry_for
from edge.web.streams import Events
from edge.web.video import Video

STALLED_SECONDS = 30


def monitoring_routes(live: Live, video: Video, events: Events) -> APIRouter:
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
        """Whether recognition works. A lost broker, or one camera of several, only degrades it."""
        state, stations = live.state(), live.stations.values()
        lost = [each.name for each in stations if each.camera.lost]
        faults = [
            "Recognition has stalled." * any(each.silence > STALLED_SECONDS for each in stations),
            "The camera is lost." * (len(lost) == len(stations) == 1),
            "Every camera is lost." * (len(lost) == len(stations) > 1),
            state["problem"],
        ]
        lesser = [*state["notices"], state["broker"] and state["broker"]["problem"]]
        lesser += [f'The camera "{name}" is lost.' for name in lost if len(stations) > 1]
        lesser += [problem for each in stations for problem in each.places.problems]
        problems = list(filter(None, [*faults, *lesser]))
        status = "failing" if any(faults) else "degraded" if problems else "ok"
        return JSONResponse({"status": status, "problems": problems}, 503 if any(faults) else 200)

    @routes.get("/metrics", **gives("text/plain"))
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @routes.get("/api/health")
    def memory_health() -> Json:
        """What to do about the memory, as `edge-learn health --json` prints it."""
        return current_health().figures()

    @routes.get("/api/health/map.svg", **gives("image/svg+xml"))
    def memory_map() -> Response:
        """The map of the classes."""
        return Response(as_svg(current_health()), media_type="image/svg+xml")

    @routes.get("/api/events", **gives("text/event-stream"))
    async def event_stream(request: Request) -> Response:
        """Objects appearing and leaving, as server-sent events."""
        return events.since(request.headers.get("last-event-id"))

    @routes.get("/video", **gives("multipart/x-mixed-replace"))
    async def video_stream(station: Chosen, draw: bool = False) -> Response:
        """The camera, as Motion JPEG. With `draw`, its objects, zones and lines are drawn on."""
        return video.of(station, draw)

    return routes
