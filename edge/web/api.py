"""The HTTP API. Names travel in bodies, never in paths, so any text can be a name."""

from functools import partial
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from edge.live import Live
from edge.live.lessons import MAX_FRAMES, LiveLesson

CORRECTION_FRAMES = 6

Json = dict[str, Any]
Frames = Annotated[int, Field(ge=1, le=MAX_FRAMES)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Named(Body):
    name: str


class NewLesson(Named):
    frames: Frames | None = None
    hold: bool = False
    wait: bool = False


class NewCorrection(Named):
    frames: Frames = CORRECTION_FRAMES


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
    async def start_lesson(body: NewLesson, response: Response) -> Json:
        """Teach from the next frames."""
        frames = body.frames or (MAX_FRAMES if body.hold else 30)
        lesson = await anyio.to_thread.run_sync(live.start_lesson, body.name, frames, body.hold)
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
    async def state() -> Response:
        """What is in view, what is known, and the latest lesson."""
        return JSONResponse(live.state())

    @routes.post("/corrections")
    async def correct(body: NewCorrection) -> Json:
        """Say what the object in view really is. Answers once that is on disk."""
        start = partial(live.start_lesson, body.name, body.frames, held=False, correction=True)
        return await _stored(await anyio.to_thread.run_sync(start))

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
