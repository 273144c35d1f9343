"""The routes that take a picture file as their body."""

import io
from typing import Annotated

import anyio
from fastapi import APIRouter, HTTPException, Query, Request

from edge.live import Live, describe
from edge.sources import ENOUGH, Frame, read_still
from edge.web.api import Chosen, Json

UPLOAD_SECONDS = 120


def picture_routes(live: Live) -> APIRouter:
    routes = APIRouter(prefix="/api")
    # Each may hold a very large picture. The camera has its own, so as never to wait on uploads.
    uploads, frames = anyio.Semaphore(2), anyio.Semaphore(2)

    @routes.post("/predict")
    async def predict(request: Request) -> Json:
        """Judge the picture file that is the request's body."""
        async with uploads:
            frame = await _picture(request)
            answer = await anyio.to_thread.run_sync(live.recogniser.predict, frame.rgb)
            return describe(answer, frame)

    @routes.post("/camera")
    async def take_frame(
        request: Request,
        station: Chosen,
        sender: Annotated[str, Query(max_length=64)] = "",
        take_over: bool = False,
    ) -> Json:
        """With `--camera browser`, make the picture file that is the body the newest frame."""
        async with frames:
            frame = await _picture(request)
            station.desk.receive(frame, sender, take_over=take_over)
            return {"size": frame.size}

    return routes


async def _picture(request: Request) -> Frame:
    with anyio.move_on_after(UPLOAD_SECONDS) as arriving:
        file = io.BytesIO(await request.body())
    if arriving.cancelled_caught:
        raise HTTPException(408, f"The picture did not arrive in {UPLOAD_SECONDS} seconds.")
    return await anyio.to_thread.run_sync(lambda: read_still(file, at_least=ENOUGH))
