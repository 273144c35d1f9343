import contextlib
import functools
import http.server
import itertools
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time

import av
import cv2
import numpy as np
import pytest

from edge import EdgeError
from edge.sources import Camera, feeds, streams


def jpeg(width=64, height=48):
    return cv2.imencode(".jpg", np.full((height, width, 3), (0, 0, 255), np.uint8))[1].tobytes()


def sizes(source, count):
    """The sizes of the first frames of one connection: a feed does not reconnect."""
    with contextlib.closing(feeds.choose_feed(source).play(threading.Event())) as frames:
        return [frame.size for frame in itertools.islice(frames, count)]


@pytest.fixture(autouse=True)
def _direct(monkeypatch):
    for name in ("http_proxy", "https_proxy", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)


@contextlib.contextmanager
def sending(chunks, pause=0.0):
    """Serve one connection with these bytes, and give its port."""

    def serve():
        with server.accept()[0] as client, contextlib.suppress(OSError):
            for chunk in chunks:
                client.sendall(chunk)
                time.sleep(pause)
            client.shutdown(socket.SHUT_WR)
            while client.recv(4096):
                pass

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield server.getsockname()[1]


def test_a_damaged_frame_is_passed_over_and_a_new_size_is_kept():
    head = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=f\r\n\r\n"
    part = b"--f\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"
    pictures = [jpeg()] * 3 + [jpeg()[:100], b"rubbish"] + [jpeg(128, 32)] * 3
    with sending([head, *(part % (len(p), p) for p in pictures)]) as port:
        assert sizes(f"HTTP://127.0.0.1:{port}/", 6) == [(64, 48)] * 3 + [(128, 32)] * 3


@pytest.fixture
def before_a_keyframe(clip, ffmpeg, tmp_path):
    """A transport stream joined just after one keyframe, with the next one 45 frames on."""
    ffmpeg("-i", clip, "-g", 45, "-sc_threshold", 0, "-bf", 0, tmp_path / "a.ts")
    with av.open(tmp_path / "a.ts") as container:
        starts = [packet.pos for packet in container.demux(video=0) if packet.size]
    whole = (tmp_path / "a.ts").read_bytes()
    return [whole[start:end] for start, end in itertools.pairwise([*starts[1:], None])]


def test_a_keyframe_may_be_further_off_than_silence_may_last(before_a_keyframe, monkeypatch):
    monkeypatch.setattr(streams, "SILENCE_SECONDS", 1.0)
    with sending(before_a_keyframe, 0.04) as port:
        assert sizes(f"tcp://127.0.0.1:{port}", 2) == [(160, 120)] * 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.0 404 No\r\n\r\n", "nothing at that path"),
        (b"HTTP/1.0 200 OK\r\nContent-Length: 19\r\n\r\n<html>Log in</html>", "not video"),
    ],
)
def test_a_wrong_address_is_not_blamed_on_the_password(answer, cause):
    with sending([answer]) as port, pytest.raises(EdgeError, match=cause):
        sizes(f"http://127.0.0.1:{port}/", 1)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_https_takes_a_trusted_certificate_and_no_other(tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    make += " -out camera.pem -subj /CN=camera -addext subjectAltName=DNS:localhost"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "now.jpg").write_bytes(jpeg())
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "camera.pem", tmp_path / "key.pem")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        address = f"https://localhost:{server.server_port}/now.jpg"
        with pytest.raises(EdgeError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
            sizes(address, 1)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "camera.pem"))
        assert sizes(address, 2) == [(64, 48)] * 2
        with pytest.raises(EdgeError, match="for another name"):
            sizes(address.replace("localhost", "127.0.0.1"), 1)
        server.shutdown()


@pytest.fixture
def rpicam(tmp_path, monkeypatch):
    """Put a shell script in the place of rpicam-vid."""
    if sys.platform == "win32":
        pytest.skip("needs a shell")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jpg").write_bytes(jpeg())

    def install(script):
        (tmp_path / "rpicam-vid").write_text(f"#!/bin/sh\necho $$ > pid\n{script}\n")
        (tmp_path / "rpicam-vid").chmod(0o755)

    return install


def test_a_pi_camera_plays_and_its_program_ends_with_it(rpicam, tmp_path):
    rpicam("while cat a.jpg; do sleep 0.01; done")
    with Camera("pi") as camera:
        assert camera.newer_than(None).rgb[0, 0] == pytest.approx([255, 0, 0], abs=4)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.parametrize(
    ("script", "said"),
    [("echo no cameras available >&2", "no cameras available"), ("exec sleep 600", "nothing")],
)
def test_a_pi_camera_that_fails_or_hangs_says_so(script, said, rpicam, monkeypatch):
    monkeypatch.setattr(streams, "SILENCE_SECONDS", 0.3)
    rpicam(script)
    with pytest.raises(EdgeError, match=f"rpicam-vid said: {said}"), Camera("pi"):
        pass


def test_a_pipeline_and_a_missing_program_point_to_the_route(monkeypatch):
    with pytest.raises(EdgeError, match=r"--camera pi.*tcp://"):
        Camera("libcamerasrc ! videoconvert ! appsink")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(EdgeError, match="rpicam-apps"), Camera("pi"):
        pass
