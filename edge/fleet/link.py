"""One connection to the broker, made again for as long as it takes."""

import logging
import math
import secrets
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

from paho.mqtt.client import Client, MQTTMessageInfo, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from edge.fleet.broker import Broker

log = logging.getLogger(__name__)

KEEPALIVE_SECONDS = 15
LONGEST_RETRY_SECONDS = 4
PATIENCE_SECONDS = 30
MAX_PACKET_BYTES = 2_000_000
"""The broker is told to pass on nothing larger."""
MAX_QUEUED = 2000
REFUSAL_SECONDS = 60
"""How long a refused message stays a problem. The fleet tries again sooner than this."""


class LostError(Exception):
    """The connection broke, or the broker did not answer. Start again from the beginning."""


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
        client = Client(CallbackAPIVersion.VERSION2, f"edge{secrets.token_hex(8)}", protocol=MQTTv5)
        client.reconnect_delay_set(1, LONGEST_RETRY_SECONDS)
        client.max_queued_messages_set(MAX_QUEUED)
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
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._wake()
        self._client.disconnect()
        # The thread may be inside a connection attempt, which can take the keep-alive's length.
        stopping = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(2)

    @property
    def problem(self) -> str | None:
        problem, until = self._problem
        return problem if time.monotonic() < until else None

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = True) -> MQTTMessageInfo:
        """Queue a message, which is sent again if the connection breaks before it is answered."""
        return self._client.publish(topic, payload, qos=1, retain=retain)

    def delivered(self, message: MQTTMessageInfo, seconds: float = PATIENCE_SECONDS) -> None:
        """Wait until the broker has the message."""
        for _ in range(int(10 * seconds)):
            if message.rc or not self.connected or self._closing:
                break
            message.wait_for_publish(0.1)
            if message.is_published():
                return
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

    def _connected(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if reason.is_failure:
            hint = " Check the user and the password." * (reason.value in (134, 135))
            return self._trouble(f"refused the connection: {reason}.{hint}")
        if self.problem:
            log.info("The broker %s answers again, for %s.", self._broker.name, self._purpose)
        if isinstance(connection := client.socket(), socket.socket):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.connected, self._problem = True, (None, math.inf)
        self._on_connect()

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
