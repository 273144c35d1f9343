"""Uvicorn waits for ever on a request that never ends, and each holds one of the few places."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE_SECONDS = 5.0
HEADWAY_BYTES = 16_000
"""Each spell of patience must bring this much, or the end of the request."""


class Connection(H11Protocol):
    """Drops a client whose request has stopped arriving, or only trickles."""

    _timer: asyncio.TimerHandle | None = None
    _arrived = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_afresh()

    def data_received(self, data: bytes) -> None:
        self._arrived += len(data)
        if self._arrived >= HEADWAY_BYTES:
            self._wait_afresh()
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._wait_afresh()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def _wait_afresh(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._arrived, self._timer = 0, self.loop.call_later(PATIENCE_SECONDS, self._give_up)

    def _give_up(self) -> None:
        if self._waits_on_client():
            self.transport.abort()  # closing would wait on the same client to end TLS
        elif self in self.connections:
            self._wait_afresh()

    def _waits_on_client(self) -> bool:
        request = self.cycle
        if request is None or request.response_complete:
            return not self.transport.get_write_buffer_size()
        queued = self.flow.read_paused or request.waiting_for_100_continue
        return request.more_body and not queued
