"""Endless responses, from which each client pulls at its own pace."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

import anyio
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from edge.events import Journal
from edge.web.guard import refusal

STALL_SECONDS = 10
"""A client that takes nothing for this long loses its place."""
MAX_LISTENERS = 32
HEARTBEAT_SECONDS = 15


class _Answer(Response):
    def __init__(self, serve: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        super().__init__()
        self._serve = serve

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._serve(scope, receive, send)


class Stream:
    """Answers a limited number of clients."""

    def __init__(self, content_type: bytes, limit: int, who: str) -> None:
        self.closing = False
        self.clients = 0
        self._content_type, self._limit, self._who = content_type, limit, who

    def answer(self, parts: AsyncIterator[bytes]) -> Response:
        """`parts` yields at least every half second, if only nothing, so that closing is seen."""
        return _Answer(partial(self._serve, parts))

    async def _serve(
        self, parts: AsyncIterator[bytes], scope: Scope, receive: Receive, send: Send
    ) -> None:
        if self.clients >= self._limit:
            full = refusal(503, f"{self._limit} {self._who}, which is the limit.")
            return await full(scope, receive, send)
        self.clients += 1
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._stream, parts, send, tasks.cancel_scope)
                while (await receive())["type"] != "http.disconnect":
                    pass
                tasks.cancel_scope.cancel()
        finally:
            self.clients -= 1

    async def _stream(
        self, parts: AsyncIterator[bytes], send: Send, client: anyio.CancelScope
    ) -> None:
        headers = [(b"content-type", self._content_type)]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        async for part in parts:
            more = not self.closing
            with anyio.move_on_after(STALL_SECONDS) as sending:
                await send({"type": "http.response.body", "body": part, "more_body": more})
            if sending.cancelled_caught or not more:
                break
        client.cancel()


class Events(Stream):
    """Server-sent events. A client that reconnects is given those that it missed."""

    def __init__(self, journal: Journal) -> None:
        super().__init__(b"text/event-stream", MAX_LISTENERS, "clients are listening")
        self._journal = journal

    def since(self, last: str | None) -> Response:
        # Settled now, so that nothing which happens after the answer begins is missed.
        journal = self._journal
        if last is None:
            return self.answer(self._after(journal.latest))
        run, _, number = last.partition("-")
        same_run = run == journal.run and number.isdecimal() and len(number) < 20
        return self.answer(self._after(min(int(number), journal.latest) if same_run else 0))

    async def _after(self, seen: int) -> AsyncIterator[bytes]:
        heartbeat = 0.0
        while True:
            text = ""
            for event in self._journal.after(seen) if self._journal.latest > seen else []:
                seen = event["id"]
                text += f"id: {self._journal.run}-{seen}\ndata: {json.dumps(event)}\n\n"
            if anyio.current_time() > heartbeat:  # Finds out a client that has vanished.
                text, heartbeat = f"{text}:\n\n", anyio.current_time() + HEARTBEAT_SECONDS
            yield text.encode()
            await anyio.sleep(0.05)
