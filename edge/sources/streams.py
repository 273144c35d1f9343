"""Cameras that send compressed video: over the network, or from a Raspberry Pi's own program."""

import errno
import os
import re
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from urllib.parse import urlsplit

import av
import certifi
from av.container import InputContainer

from edge.errors import EdgeError
from edge.sources.addresses import without_secrets
from edge.sources.decoding import Decoder, video_of
from edge.sources.frame import ENOUGH, Frame

SILENCE_SECONDS = 5.0
KEYFRAME_SECONDS = 60.0
"""How long data may come without a picture. Cameras that save bandwidth space keyframes widely."""
SNAPSHOT_SECONDS = 1 / 15

# MJPEG, because a Pi 5 has no H.264 encoder and a frame then needs no other.
_PI_COMMAND = "rpicam-vid -t 0 -n -v 0 --codec mjpeg --width 960 --height 720 --flush -o -"

Timed = Generator[tuple[Frame, float]]
"""Frames, each with the seconds to leave since the one before."""


def network_frames(address: str, stop: threading.Event) -> Timed:
    """Play a stream until it fails. A recording or a snapshot is asked for again and again."""
    shown, count, was_snapshot = without_secrets(address), 0, False
    cause = "It stopped sending."
    try:
        while not stop.is_set():
            count, before = 0, 0.0
            timeout = KEYFRAME_SECONDS, SILENCE_SECONDS
            with av.open(address, "r", options=_options(address), timeout=timeout) as container:
                recording = bool(container.duration)  # it arrives as fast as it is read
                for frame in _decoded(container, shown, stop):
                    count, seconds = count + 1, frame.seconds or 0
                    gap = (seconds - before if recording else 0) if count > 1 else SNAPSHOT_SECONDS
                    yield frame, gap
                    before = seconds
            if not (count == 1 or (recording and count) or (was_snapshot and not count)):
                break
            was_snapshot = count == 1  # one damaged snapshot is no loss of the camera
    except av.FFmpegError as error:
        cause = cause if count else _cause(error, address)
    raise EdgeError(f"No video comes from {shown}. {cause}")


def pi_frames(stop: threading.Event) -> Timed:
    """Play a Raspberry Pi's ribbon camera. Only libcamera can develop its sensor's raw data."""
    with tempfile.TemporaryFile() as said:
        try:
            process = subprocess.Popen(_PI_COMMAND.split(), stdout=subprocess.PIPE, stderr=said)
        except FileNotFoundError:
            raise EdgeError(
                "--camera pi needs rpicam-vid. On Raspberry Pi OS: sudo apt install rpicam-apps."
            ) from None
        with process:
            pipe = process.stdout.fileno()  # type: ignore[union-attr]
            os.set_blocking(pipe, False)  # or FFmpeg cannot give up on a camera that hangs
            options, timeout = {"probesize": "32"}, (3 * SILENCE_SECONDS, SILENCE_SECONDS)
            try:
                with av.open(f"pipe:{pipe}", "r", "mjpeg", options, timeout=timeout) as container:
                    yield from ((frame, 0) for frame in _decoded(container, "rpicam-vid", stop))
            except av.FFmpegError:
                pass  # its own last words say more
            finally:
                process.kill()
        said.seek(0)
        last = said.read().decode(errors="replace").strip().rpartition("\n")[2]
    raise EdgeError(
        f"No picture comes from the Raspberry Pi camera. rpicam-vid said: {last or 'nothing'}. "
        "Check the ribbon with rpicam-hello --list-cameras."
    )


def _decoded(container: InputContainer, shown: str, stop: threading.Event) -> Iterator[Frame]:
    stream = video_of(container)
    stream.cctx.thread_type = "SLICE"  # a thread for each frame would hold frames back
    decoder, latest = Decoder(stream, ENOUGH), time.monotonic()
    for packet in container.demux():  # sound too, which shows that the camera is alive
        if stop.is_set():
            return
        if packet.stream is stream:
            for frame in decoder.decode(packet):
                yield frame
                latest = time.monotonic()
        if time.monotonic() - latest > KEYFRAME_SECONDS:
            raise EdgeError(
                f"{shown} sent no whole picture in {KEYFRAME_SECONDS:.0f} seconds. "
                "Shorten its keyframe interval, and turn off any encryption of its video."
            )


def _options(address: str) -> dict[str, str]:
    options = {"timeout": f"{SILENCE_SECONDS * 1e6:.0f}", "analyzeduration": "500000"}
    if address.startswith("rtsp"):
        options["rtsp_flags"] = "prefer_tcp"
    if not address.startswith("tcp"):  # http:// may redirect to https://
        # The wheel's FFmpeg looks for certificates where they lay on the machine that built it.
        trusted = ssl.get_default_verify_paths().cafile or certifi.where()
        options |= {"tls_verify": "1", "ca_file": trusted}
    return options


def _cause(error: av.FFmpegError, address: str) -> str:
    """Explain a failure. The error's own text is never used: it holds the whole address."""
    match error:
        case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
            return "It refuses the user name or password."
        case av.HTTPNotFoundError():
            return "It has nothing at that path. Look up the stream's path in its manual."
        case av.InvalidDataError() if address.startswith("rtsp"):  # silence is reported thus too
            return "It does not answer in RTSP. Check that the camera is on, and its port."
        case av.InvalidDataError():
            return "What it sends is not video. Give the stream's address, not its web page's."
        case av.ExitError() | TimeoutError():
            return "It does not answer. Check that the camera is on, and its address."
    if error.errno == errno.EIO and not _is_known(address):
        return "Its name is not known on this network. Check the address."
    if error.errno == errno.EIO and re.match("https|rtsps", address):
        return (
            "Its certificate is not trusted, is for another name, or has expired. "
            "To trust a camera's own certificate, name its PEM file in SSL_CERT_FILE."
        )
    return f"{error.strerror}. Check that the camera is on, and its address."


def _is_known(address: str) -> bool:
    try:
        return bool(socket.getaddrinfo(urlsplit(address).hostname, None))
    except OSError, ValueError:
        return False
