import contextlib
import functools
import http.server
import itertools
import logging
import shutil
import socket
import subprocess
import sys
import threading
import time
import types
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from edge import EdgeError
from edge.sources import Camera, feeds, streams
from edge.sources.addresses import without_secrets
from edge.sources.demo import EMPTY_SECONDS, SHOWN_SECONDS, Scene


class RedCamera(http.server.BaseHTTPRequestHandler):
    """An IP camera that wants admin:secret, and whose server's `mood` can make it fail."""

    def do_GET(self):
        if self.headers["Authorization"] != "Basic YWRtaW46c2VjcmV0":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=f")
        self.end_headers()
        jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), (0, 0, 255), np.uint8))[1].tobytes()
        head = b"--f\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
        with contextlib.suppress(OSError):
            while self.server.mood == "well":
                self.wfile.write(head + jpeg + b"\r\n")
                time.sleep(0.01)
            if self.server.mood == "hung":
                self.rfile.read()  # silent until the client gives up

    def log_message(self, *_):
        pass


@pytest.fixture
def ip_camera(monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), RedCamera) as server:
        server.mood = "well"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.mood = "off"
        server.shutdown()


@pytest.mark.parametrize("mood", ["off", "hung"])
def test_a_lost_camera_comes_back_and_its_password_stays_secret(
    mood, ip_camera, monkeypatch, caplog, capfd, until
):
    monkeypatch.setattr(streams, "SILENCE_SECONDS", 1.5)
    caplog.set_level(logging.INFO)
    with Camera(f"http://admin:secret@127.0.0.1:{ip_camera.server_port}/?pwd=secret") as camera:
        frame = camera.newer_than(None)
        assert frame.rgb[0, 0] == pytest.approx([255, 0, 0], abs=4)
        ip_camera.mood = mood
        until(lambda: "Camera lost" in caplog.text)
        assert camera.lost
        ip_camera.mood = "well"
        until(lambda: not camera.lost)
        assert camera.newer_than(frame).index > frame.index
    assert "secret" not in caplog.text + camera.name + frame.source
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["clip.mp4", "snapshot.jpg"])
def test_a_recording_or_a_snapshot_over_http_plays_on(name, clip, tmp_path, monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    shutil.copy(clip, tmp_path)
    Image.new("RGB", (160, 120)).save(tmp_path / "snapshot.jpg")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        feed = feeds.choose_feed(f"http://127.0.0.1:{server.server_port}/{name}")
        waits = []
        frames = itertools.islice(
            feed.play(types.SimpleNamespace(wait=waits.append, is_set=bool)), 60
        )
        assert [frame.size for frame in frames] == [(160, 120)] * 60
        server.shutdown()
    assert max(waits) > 0.03


def test_a_wrong_password_is_one_line_without_it(ip_camera, capfd):
    address = f"127.0.0.1:{ip_camera.server_port}"
    with pytest.raises(EdgeError) as caught, Camera(f"http://admin:hunter2@{address}/video"):
        pass
    assert str(caught.value) == (
        f"No video comes from http://{address}. It refuses the user name or password."
    )
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(not shutil.which("mediamtx"), reason="needs mediamtx")
def test_an_rtsp_stream_is_picked_up_again_after_a_restart(clip, tmp_path, until):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"rtsp://127.0.0.1:{port}/bench"
    publish = (
        f"ffmpeg -v quiet -re -stream_loop -1 -i {clip} -g 5 -f rtsp -rtsp_transport tcp {address}"
    )
    others = "".join(f"{kind}: false\n" for kind in ("rtmp", "hls", "webrtc", "srt"))
    (tmp_path / "server.yml").write_text(
        f"{others}rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n"
        f"paths:\n  bench:\n    runOnInit: {publish}\n"
    )

    @contextlib.contextmanager
    def server():
        command = ["mediamtx", "server.yml"]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert any("is publishing" in line for line in process.stdout)
                yield
            finally:
                process.terminate()

    with contextlib.ExitStack() as stack:
        with server():
            camera = stack.enter_context(Camera(address))
            assert camera.newer_than(None).size == (160, 120)
        until(lambda: camera.lost)
        with server():
            until(lambda: not camera.lost)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:secret@cam:554/live", "rtsp://cam:554"),
        ("rtsp://cam/user=admin&password=secret", "rtsp://cam"),
        ("http://cam?pwd=secret", "http://cam"),
        ("rtsp://admin:p@ss@cam/live", "rtsp://cam"),
        ("rtsp://admin:se/cret@cam/live", "rtsp://..."),
        ("http://cam/video?pwd=se@cret", "http://..."),
        ("http://a:b@cam/video?pwd=se@cret", "http://..."),
        ("admin:secret@cam/live", "cam/live"),
        ("photo@2x.png", "photo@2x.png"),
    ],
)
def test_no_part_of_a_password_is_shown(address, shown):
    assert without_secrets(address) == shown


@pytest.mark.skipif(sys.platform != "linux" or Path("/dev/video57").exists(), reason="needs Linux")
def test_a_missing_camera_points_to_the_demo(capfd):
    with pytest.raises(EdgeError, match=r"no camera 57.*--camera demo"), Camera(57):
        pass
    with pytest.raises(EdgeError, match="not a camera"), Camera("/dev/null"):
        pass
    assert capfd.readouterr() == ("", "")


def test_a_video_loops_no_faster_than_its_pace_and_a_slow_reader_skips(clip, until):
    with Camera(str(clip)) as camera:
        first = camera.newer_than(None)
        until(lambda: camera.newer_than(None).index > first.index + 55)
        later = next(iter(camera))
    assert later.index > first.index + 55
    assert later.seconds - first.seconds > 1
    assert camera.newer_than(later) is None


def test_a_folder_lingers_on_photos_and_runs_through_a_clip(tmp_path):
    for name, grey in enumerate([0, 200, 201, 202]):
        Image.new("L", (8, 8), grey).save(tmp_path / f"{name}.png")
    unpaced = threading.Event()
    unpaced.set()
    played = itertools.islice(feeds.choose_feed(str(tmp_path)).play(unpaced), 63)
    assert [frame.rgb[0, 0, 0] for frame in played] == [0] * 30 + [200] * 30 + [201, 202, 0]


def test_a_bad_file_fails_at_once(tmp_path):
    (tmp_path / "a.png").touch()
    with pytest.raises(EdgeError, match="not a picture"), Camera(str(tmp_path / "a.png")):
        pass


def test_the_demo_shows_objects_with_empty_spells_between():
    scene, turn = Scene(), SHOWN_SECONDS + EMPTY_SECONDS
    empty = scene.at(SHOWN_SECONDS)
    for start in range(0, 5 * turn, turn):
        assert np.array_equal(scene.at(start + turn - 0.1), empty)
        for seconds in (0.5, 5, SHOWN_SECONDS - 0.5):
            assert 0.04 < (scene.at(start + seconds) != empty).any(axis=2).mean() < 0.25
