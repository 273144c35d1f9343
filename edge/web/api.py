"""The HTTP API. Names travel in bodies, never in paths, so any text can be a name."""

from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from edge.errors import EdgeError
from edge.live import Live, Station, Subject
from edge.live.lessons import MAX_FRAMES, Kind, LiveLesson
from edge.memory import clean_name

CORRECTION_FRAMES = 6

Json = dict[str, Any]
Frames = Annotated[int, Field(ge=1, le=MAX_FRAMES)]
Pixel = Annotated[float, Field(allow_inf_nan=False)]
Point = Annotated[list[Pixel], Field(min_length=2, max_length=2)]
Corners = Annotated[list[Pixel], Field(min_length=4, max_length=4)]


async def _station(request: Request, camera: str | None = None) -> Station:
    live: Live = request.app.state.live
    return live.station(camera)


Chosen = Annotated[Station, Depends(_station)]
"""The camera that `?camera=` names, or else the first."""


def gives(content_type: str) -> Json:
    """Describe a route whose answer is not JSON."""
    return {"response_class": Response, "responses": {200: {"content": {content_type: {}}}}}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Named(Body):
    name: str


class Aimed(Named):
    box: Corners | None = None
    pointed: str | None = None

    def subject(self, station: Station) -> Subject:
        if self.box and self.pointed is not None:
            raise EdgeError("Give either box or pointed, not both.")
        return Subject(self.box) if self.pointed is None else station.desk.pointed_at(self.pointed)

    async def start(self, station: Station, frames: int, held: bool, kind: Kind) -> LiveLesson:
        subject, start = self.subject(station), station.desk.start
        return await anyio.to_thread.run_sync(start, self.name, frames, held, kind, subject)


class NewLesson(Aimed):
    frames: Frames | None = None
    hold: bool = False
    wait: bool = False
    zone: str | None = None

    def subject(self, station: Station) -> Subject:
        if self.zone is None:
            return super().subject(station)
        if self.box or self.pointed is not None:
            raise EdgeError("A zone's state is taught from the whole zone. Give no box with it.")
        return Subject(zone=(clean_name(self.zone), station.places.zone(self.zone)))


class NewCorrection(Aimed):
    frames: Frames = CORRECTION_FRAMES


class Place(Body):
    point: Point | None = None
    box: Corners | None = None


class Finish(Body):
    frames: Frames = 1


class Caution(Body):
    caution: Annotated[float, Field(ge=0, le=1)]


def lesson_routes(live: Live) -> APIRouter:
    routes = APIRouter(prefix="/api/lessons")

    async def find(lesson_id: str) -> LiveLesson:
        if lesson := live.find_lesson(lesson_id):
            return lesson
        raise HTTPException(404, "There is no such lesson among the recent ones.")

    Found = Annotated[LiveLesson, Depends(find)]

    @routes.post("", status_code=202)
    async def start_lesson(body: NewLesson, station: Chosen, response: Response) -> Json:
        """Teach from the next frames."""
        frames = body.frames or (MAX_FRAMES if body.hold else 30)
        lesson = await body.start(station, frames, body.hold, "lesson")
        if not body.wait:
            return lesson.describe()
        response.status_code = 200
        return await _stored(lesson)

    @routes.get("/{lesson_id}")
    async def get_lesson(lesson: Found) -> Json:
        return lesson.describe()

    @routes.post("/{lesson_id}/hold")
    async def hold_lesson(lesson: Found) -> Json:
        """Keep a held lesson going."""
        lesson.hold()
        return lesson.describe()

    @routes.post("/{lesson_id}/finish")
    async def finish_lesson(lesson: Found, body: Finish | None = None) -> Json:
        """Store the lesson as soon as it has `frames` frames, and answer when it is on disk."""
        if not lesson.ended.is_set():
            lesson.finish((body or Finish()).frames)
        return await _stored(lesson)

    @routes.delete("/{lesson_id}")
    async def cancel_lesson(lesson: Found) -> Json:
        lesson.cancel()
        await _ended(lesson)
        if lesson.status == "finished":
            raise HTTPException(409, "That lesson is already stored. Undo takes it back.")
        return lesson.describe()

    return routes


def other_routes(live: Live) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/state")
    async def state(station: Chosen) -> Response:
        """What is in view, what is known, and the latest lesson."""
        return JSONResponse(live.state(station.name))

    @routes.post("/corrections")
    async def correct(body: NewCorrection, station: Chosen) -> Json:
        """Say what the object in view really is. Answers once that is on disk."""
        return await _stored(await body.start(station, body.frames, False, "correction"))

    @routes.post("/denials")
    async def deny(body: NewCorrection, station: Chosen) -> Json:
        """Say "not this": the object is not of that class. Answers once that is on disk."""
        return await _stored(await body.start(station, body.frames, False, "denial"))

    @routes.post("/pointed")
    def point(body: Place, station: Chosen) -> Json:
        """Follow the object at a point or in a box, until a lesson names it by this id."""
        if not (place := body.point or body.box) or (body.point and body.box):
            raise EdgeError("Give either point, as [x, y], or box, as [x0, y0, x1, y1].")
        seen = station.seen
        return station.desk.point(place, seen.prediction, seen.frame).describe()

    @routes.delete("/pointed/{pointed_id}")
    def stop_pointing(pointed_id: str, station: Chosen) -> Json:
        station.desk.stop_pointing(pointed_id)
        return {}

    @routes.post("/caution")
    def set_caution(body: Caution) -> Caution:
        live.recogniser.caution = body.caution
        return body

    return routes


async def _ended(lesson: LiveLesson) -> None:
    while not lesson.ended.is_set():  # not on a worker thread, of which there are few
        await anyio.sleep(0.02)


async def _stored(lesson: LiveLesson) -> Json:
    await _ended(lesson)
    outcome = lesson.describe()
    if lesson.status != "finished":
        raise HTTPException(409, outcome["reason"] or "The lesson was cancelled.")
    return outcome
