"""The routes that change a camera's zones and lines, and give its totals."""

from fastapi import APIRouter, Response
from pydantic import Field

from edge.live import Station
from edge.web.api import Body, Chosen, Corners, Json, Named, Point, gives


class ZoneChange(Named):
    box: Corners | None = None
    states: list[str] | None = None
    expect: dict[str, int] | None = None


class LineChange(Named):
    start: Point = Field(alias="from")
    to: Point


class Reset(Body):
    name: str | None = None


place_routes = APIRouter(prefix="/api")


def _save(station: Station, kind: str, body: Named) -> Json:
    fields = body.model_dump(exclude={"name"}, exclude_unset=True, by_alias=True)
    frame = station.camera.newer_than(None, 0)
    station.places.save(kind, body.name, fields, frame.size if frame else None)
    return station.places.layout.to_json()


@place_routes.post("/zones")
def save_zone(body: ZoneChange, station: Chosen) -> Json:
    """Add a zone, or change the fields given. Null takes `states` or `expect` away."""
    return _save(station, "zones", body)


@place_routes.post("/zones/remove")
def remove_zone(body: Named, station: Chosen) -> Json:
    station.places.remove_zone(body.name)
    return station.places.layout.to_json()


@place_routes.post("/lines")
def save_line(body: LineChange, station: Chosen) -> Json:
    """Add a line, or move one."""
    return _save(station, "lines", body)


@place_routes.post("/lines/remove")
def remove_line(body: Named, station: Chosen) -> Json:
    """Remove a line and its totals."""
    station.places.remove_line(body.name)
    return station.places.layout.to_json()


@place_routes.post("/lines/reset")
def reset_totals(station: Chosen, body: Reset | None = None) -> Json:
    """Count from zero on one line or, with no name, on all of the camera's."""
    station.places.reset(body.name if body else None)
    return {"lines": station.places.lines()}


@place_routes.get("/lines.csv", **gives("text/csv"))
def totals(station: Chosen) -> Response:
    """The totals, for a spreadsheet."""
    text = station.places.totals.to_csv().encode("utf-8-sig")
    saved = {"Content-Disposition": 'attachment; filename="totals.csv"'}
    return Response(text, headers=saved, media_type="text/csv")
