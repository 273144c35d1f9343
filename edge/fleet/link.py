"""One connection to the broker, made again for as long as it takes."""

import logging
import math
import platform
import secrets
import socket
import ssl
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from edge.fleet.broker import Broker
from edge.memory.records import digest

log = logging.getLogger(__name__)

KEEPALIVE_SECONDS = 15
LONGEST_RETRY_SECONDS = 4
PATIENCE_SECONDS = 30
MAX_PACKET_BYTES = 2_000_000
"""The broker is told to pass on nothing larger."""
MAX_QUEUED = 2000
MAX_UNANSWERED = 20
"""Or the broker's Receive Maximum, if lower. The client library does not heed that."""
REFUSAL_SECONDS = 60
"""How long a refused message stays a problem. The fleet tries again sooner than this."""


class LostError(Exception):
    """The connection broke, or the broker did not answer. Start again from the beginning."""


def _client_id(will: tuple[str, str] | None) -> str:
    """A program with a will has the same identifier after a restart.

    The broker then ends the dead connection, and tells its will, before the new one speaks. Two
    programs that shared an identifier would push each other off, so the machine and the command
    count too.
    """
    lasting = ascii((will, platform.node(), uuid.getnode(), sys.argv)).encode()
    return f"edge{digest(lasting)[:16] if will else secrets.token_hex(8)}"


class Link:
    """Connects while entered. The callbacks run on the network's thread, and must not wait."""

    def __init__(
        self,
        broker: Broker,
        purpose: str,
        on_connect: Callable[[], None],
        on_message: Callable[[str, bytes], None] = lambda *_: None,
        will: tuple[str, str] | None = None,
    ) -> None:
        self.connected = False
        self._problem: tuple[str | None, float] = None, math.inf
        self._broker, self._purpose, self._on_connect = broker, purpose, on_connect
        self._answered = threading.Condition()
        self._answers = 0  # to subscriptions
        self._closing = False
        self._queue: deque[tuple[str, bytes | str, bool]] = deque()
        self._sent = self._acknowledged = 0
        self._window = MAX_UNANSWERED
        self._sender = threading.Thread(target=self._send, name="sender", daemon=True)
        client = Client(CallbackAPIVersion.VERSION2, _client_id(will), protocol=MQTTv5)
        client.reconnect_delay_set(1, LONGEST_RETRY_SECONDS)
        client.max_inflight_messages_set(0)  # `_send` keeps the count.
        client.username_pw_set(broker.user or None, broker.password)
        if broker.tls:
            client.tls_set_context(broker.tls)
        if will:
            client.will_set(*will, qos=1, retain=True)
        client.on_connect, client.on_connect_fail = self._connected, self._unreachable
        client.on_disconnect, client.on_publish = self._disconnected, self._published
        client.on_subscribe = self._subscribed
        client.on_message = lambda _, __, message: on_message(message.topic, bytes(message.payload))
        self._client = client

    def __enter__(self) -> Link:
        limits = Properties(PacketTypes.CONNECT)
        limits.MaximumPacketSize = MAX_PACKET_BYTES
        where = self._broker.host, self._broker.port
        self._client.connect_async(*where, KEEPALIVE_SECONDS, clean_start=True, properties=limits)
        self._client.loop_start()
        self._sender.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._wake()
        self._sender.join()
        self._client.disconnect()
        # The thread may be inside a connection attempt, which can take the keep-alive's length.
        stopping = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(2)

    @property
    def problem(self) -> str | None:
        problem, until = self._problem
        return problem if time.monotonic() < until else None

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = True) -> int:
        """Queue a message, which is sent again if the connection breaks before it is answered.

        Return its number, or 0 if the queue is full.
        """
        with self._answered:
            if len(self._queue) >= MAX_QUEUED:
                return 0
            self._queue.append((topic, payload, retain))
            self._answered.notify_all()
            return self._sent + len(self._queue)

    def delivered(self, number: int, seconds: float = PATIENCE_SECONDS) -> None:
        """Wait until the broker has the message. It answers them in order."""
        with self._answered:
            self._answered.wait_for(
                lambda: self._acknowledged >= number or not self.connected or self._closing, seconds
            )
            if not 0 < number <= self._acknowledged:
                raise LostError

    def subscribe(self, filters: Iterable[str]) -> None:
        """Subscribe and wait for the answer. The retained messages come after it."""
        with self._answered:
            awaited = self._answers + 1
        self._client.subscribe([(each, 0) for each in filters])
        with self._answered:
            self._answered.wait_for(
                lambda: self._answers >= awaited or not self.connected or self._closing,
                PATIENCE_SECONDS,
            )
            if self._answers < awaited:
                raise LostError

    def unsubscribe(self, filters: list[str]) -> None:
        if filters:
            self._client.unsubscribe(filters)

    def _send(self) -> None:
        def ready() -> bool:
            room = self._sent - self._acknowledged < self._window
            return self._closing or (self.connected and room and bool(self._queue))

        while True:
            with self._answered:
                self._answered.wait_for(ready)
                if self._closing:
                    return
                topic, payload, retain = self._queue.popleft()
                self._sent += 1
            # Outside the lock: the client holds one of its own while it reports an answer.
            self._client.publish(topic, payload, qos=1, retain=retain)

    def _connected(self, client: Client, _: Any, __: Any, reason: ReasonCode, limits: Any) -> None:
        if reason.is_failure:
            hint = " Check the user and the password." * (reason.value in (134, 135))
            return self._trouble(f"refused the connection: {reason}.{hint}")
        if self.problem:
            log.info("The broker %s answers again, for %s.", self._broker.name, self._purpose)
        if isinstance(connection := client.socket(), socket.socket):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._window = min(getattr(limits, "ReceiveMaximum", MAX_UNANSWERED), MAX_UNANSWERED)
        self._on_connect()  # First, so that nobody takes this connection for the one before.
        self.connected, self._problem = True, (None, math.inf)
        self._wake()

    def _unreachable(self, *_: Any) -> None:
        error = sys.exc_info()[1]  # The client calls this while it handles the error.
        if isinstance(error, ssl.SSLCertVerificationError):
            cause = f"{error.verify_message}. Name the authority that signed it with --broker-ca"
            return self._trouble(f"has a certificate that is not trusted: {cause}.")
        self._trouble(f"cannot be reached: {getattr(error, 'strerror', None) or error}.")

    def _disconnected(self, *_: Any) -> None:
        was, self.connected = self.connected, False
        self._wake()
        if was and not self._closing:
            self._trouble("was lost.")
        elif not self.problem and not self._closing:
            self._trouble("hung up. Check that it speaks MQTT 5, and whether it wants mqtts://.")

    def _published(self, _: Any, __: Any, ___: int, reason: ReasonCode, ____: Any) -> None:
        if reason.is_failure:
            self._trouble(f"refused a message: {reason}.", REFUSAL_SECONDS)
        with self._answered:
            self._acknowledged += 1
            self._answered.notify_all()

    def _subscribed(self, _: Any, __: Any, ___: int, reasons: list[ReasonCode], ____: Any) -> None:
        if refused := next((reason for reason in reasons if reason.is_failure), None):
            self._trouble(f"refused a subscription: {refused}.")
        with self._answered:
            self._answers += 1
            self._answered.notify_all()

    def _wake(self) -> None:
        with self._answered:
            self._answered.notify_all()

    def _trouble(self, what: str, seconds: float = math.inf) -> None:
        problem = f"The broker {self._broker.name} {what}"
        if problem != self.problem and not self._closing:
            log.warning("%s (For %s.)", problem, self._purpose)
        self._problem = problem, time.monotonic() + seconds
