"""`--camera browser`, on Chromium's fake devices."""

import contextlib
import io
import shutil
import subprocess
import sys

import httpx
import pytest
from PIL import Image

from edge import Recogniser
from edge.live import BrowserCamera, Live
from edge.sources.demo import Scene
from edge.web import Listener, serving

expect = pytest.importorskip("playwright.sync_api").expect

FAKE = "--use-fake-device-for-media-stream"
ALLOWED = "--use-fake-ui-for-media-stream"


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    recogniser = Recogniser(tmp_path_factory.mktemp("browser") / "memory.edge")
    live = Live(recogniser, {"browser": BrowserCamera()})
    with live, Listener() as listener, serving(live, listener):
        yield live, listener.link


@pytest.fixture
def waiting(device, until):
    until(lambda: device[0].station().camera.lost)
    return device


@contextlib.contextmanager
def patient():
    """However slow the machine, a page keeps the camera. A frame sent after this ends that."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("edge.live.browser.STALE_SECONDS", 600)
        yield


def test_real_footage_is_taught_and_named_over_https(launch, data, certify, tmp_path):
    ffmpeg, footage = shutil.which("ffmpeg") or pytest.skip("needs ffmpeg"), tmp_path / "box.mjpeg"
    convert = [ffmpeg, "-v", "quiet", "-i", data / "videos" / "box.mp4", "-q:v", "4", footage]
    subprocess.run(convert, check=True, stdin=subprocess.DEVNULL)
    certificate, key = certify()
    command = [sys.executable, "-m", "edge", "--camera", "browser", "--host", "0.0.0.0"]
    command += ["--port", "0", "--memory", tmp_path / "memory.edge"]
    command += ["--certificate", certificate, "--certificate-key", key]
    with contextlib.ExitStack() as stack:
        program = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(program.terminate)
        link = httpx.URL(program.stdout.readline().split()[-1])
        assert link.scheme == "https"
        # To the browser this name is another device, which gets a camera only over HTTPS.
        elsewhere = "--host-resolver-rules=MAP bench.test 127.0.0.1", "--no-proxy-server"
        browser = launch(FAKE, ALLOWED, f"--use-file-for-fake-video-capture={footage}", *elsewhere)
        stack.callback(browser.close)
        page = browser.new_page(ignore_https_errors=True)
        page.goto(str(link.copy_with(host="bench.test")))
        expect(page.locator("#label")).to_have_text("unknown")
        assert page.context.cookies()[0]["secure"]
        page.fill("#name", "biscuit box")
        page.press("#name", "Enter")
        expect(page.locator("#note")).to_contain_text("Learned “biscuit box” from 30 frames")
        expect(page.locator("#box")).to_have_text("biscuit box")
    assert program.returncode == 0


def test_a_camera_is_chosen_remembered_handed_over_and_stopped(launch, waiting, until):
    live, link = waiting
    in_use = "document.getElementById('own-video').srcObject?.getVideoTracks()[0].label"

    def more_frames():
        before = live.state()["frames"]
        return lambda: live.state()["frames"] > before + 2

    with contextlib.closing(launch(f"{FAKE}=device-count=2", ALLOWED)) as browser:
        context = browser.new_context(permissions=["camera"])
        first, second = context.new_page(), context.new_page()
        first.goto(link)
        expect(first.locator("#label")).to_have_text("unknown")
        first.select_option("#device", label="fake_device_1")
        until(lambda: first.evaluate(in_use) == "fake_device_1")
        first.reload()
        until(lambda: first.evaluate(in_use) == "fake_device_1")
        expect(first.locator("#label")).to_have_text("unknown")

        with patient():
            until(more_frames())
            second.goto(link)
            expect(second.locator("#video")).to_have_js_property("naturalWidth", 640)
            assert second.evaluate(in_use) is None
            second.get_by_role("button", name="Use this camera").click()
            expect(first.locator("#trouble")).to_have_text("Another page is the camera now.")
            assert first.evaluate(in_use) is None
        until(more_frames())
        second.get_by_role("button", name="Stop camera").click()
        expect(first.locator("#trouble")).to_contain_text("Press Use this camera")
        assert live.station().camera.lost


def test_a_refused_camera_and_plain_http_are_explained(launch, waiting):
    live, link = waiting
    elsewhere = "--host-resolver-rules=MAP bench.test 127.0.0.1", "--no-proxy-server"
    with contextlib.closing(launch(FAKE, f"{ALLOWED}=deny", *elsewhere)) as browser:
        page = browser.new_page()
        page.goto(link)
        expect(page.locator("#trouble")).to_contain_text("may not use the camera")
        with Listener("0.0.0.0") as listener, serving(live, listener):
            listener.answers_to = lambda _: True
            page.goto(f"http://bench.test:{listener.port}/?token={listener.token}")
            expect(page.locator("#trouble")).to_contain_text("--certificate")


def jpeg(size=(640, 480)):
    Image.fromarray(Scene().at(2)).resize(size).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def test_frames_may_change_shape_but_a_lesson_keeps_its_sender(waiting, until):
    live, link = waiting
    with httpx.Client(base_url=link, trust_env=False, timeout=60) as client:

        def send(picture, **params):
            return client.post("/api/camera", content=picture, params=params).status_code

        assert (send(b"no picture"), send(bytes(8_000_001)), live.station().camera.lost) == (
            400,
            413,
            True,
        )
        for size in [(640, 480), (480, 640), (1, 1), (640, 480)]:
            assert send(jpeg(size), sender="phone") == 200
            until(lambda size=size: live.state()["size"] == size)
        picture = jpeg()
        with patient():
            send(picture, sender="phone")
            lesson = live.station().desk.start("mug", 3000, held=False)
            assert send(picture, sender="laptop", take_over=True) == 409
            lesson.cancel()
            until(lesson.ended.is_set)
            assert send(picture, sender="laptop", take_over=True) == 200
            assert send(picture, sender="phone") == 409
        send(picture, sender="laptop")


def test_a_device_with_its_own_camera_takes_no_frames(client):
    assert "--camera browser" in client.post("/api/camera", content=jpeg()).json()["error"]
