"""Several cameras on one memory."""

import contextlib

import httpx
import pytest
from pages import first_picture, samples
from PIL import Image
from stages import Stage

from edge import EdgeError, Recogniser
from edge.live import Live, open_cameras
from edge.web import Listener, serving


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    stages = {"left": Stage(), "right & <b>": Stage()}
    recogniser = Recogniser(tmp_path_factory.mktemp("cameras") / "memory.edge")
    with contextlib.ExitStack() as stack:
        cameras = {name: stack.enter_context(each.camera()) for name, each in stages.items()}
        live, listener = stack.enter_context(Live(recogniser, cameras)), Listener()
        stack.enter_context(serving(live, stack.enter_context(listener)))
        with httpx.Client(base_url=listener.link, trust_env=False, timeout=60) as client:
            yield live, stages, client


@pytest.fixture
def client(pair):
    return pair[2]


def test_a_lesson_on_one_holds_on_all_and_none_stalls_another(pair, client, until):
    live, stages, _ = pair
    left, right = stages
    body = {"name": "mug", "frames": 4, "wait": True}
    client.post("/api/lessons", json=body, params={"camera": right}).raise_for_status()
    until(lambda: {e["camera"] for e in live.journal.after(0)} == {left, right})
    assert (live.state()["label"], live.state()["lesson"]) == ("mug", None)

    lesson = live.station(left).desk.start("cup", 3000, held=False)
    stages[right].showing = None
    until(lambda: live.state(right)["label"] is None)
    assert client.post("/api/rename", json={"old": "mug", "new": "cup"}).status_code == 409
    assert client.delete(f"/api/lessons/{lesson.id}").json()["status"] == "cancelled"
    pictures = [first_picture(client, "/video", camera=name) for name in stages]
    assert abs(pictures[0].astype(int) - pictures[1]).max() > 100

    stages[right].showing, stages[left].showing = "mug", "unplugged"
    until(lambda: live.state()["camera"]["lost"] and live.state(right)["label"] == "mug")
    health = {"status": "degraded", "problems": ['The camera "left" is lost.']}
    assert client.get("/healthz").json() == health
    assert [samples(client)["edge_learn_camera_up", name] for name in stages] == [0, 1]
    stages[left].showing = "mug"
    until(lambda: not live.state()["camera"]["lost"])
    refused = client.get("/api/state", params={"camera": "lef"})
    assert (refused.status_code, "'left'?" in refused.json()["error"]) == (404, True)


def test_the_page_switches_and_then_speaks_to_that_camera(pair, browser, client):
    expect = pytest.importorskip("playwright.sync_api").expect
    live, (_, right), _ = pair
    client.post("/api/zones", json={"name": "a", "box": [0, 0, 9, 9]}, params={"camera": right})
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{client.base_url}?camera=gone")
        expect(page.locator("#cameras")).to_have_value("left")
        expect(page.locator("#layout")).to_be_hidden()
        page.select_option("#cameras", right)
        expect(page.locator("#zones bdi")).to_have_text(["a"])
        expect(page.locator("#cameras")).to_have_value(right)
        assert httpx.URL(page.get_attribute("#video", "src")).params["camera"] == right
    assert live.state()["zones"] == {}


def test_cameras_are_named_and_one_that_is_down_stops_no_other(tmp_path, monkeypatch, until):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (64, 48)).save("a=b.png")
    (tmp_path / "down.png").write_text("no picture yet")
    with open_cameras(["a=b.png", "a=b.png", "door=down.png", "browser"]) as cameras:
        assert list(cameras) == ["a=b.png", "a=b.png 2", "door", "browser"]
        until(lambda: not cameras["a=b.png"].lost)
        assert cameras["door"].lost
        Image.new("RGB", (64, 48)).save("down.png")
        until(lambda: not cameras["door"].lost)
    with pytest.raises(EdgeError, match="Two cameras"), open_cameras(["a=demo", "a=demo"]):
        pass
