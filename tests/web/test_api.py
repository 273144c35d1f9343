import contextlib
import io
import socket
import threading

import pytest
from PIL import Image

from edge.live import lessons
from edge.memory import Memory
from edge.sources import read_picture
from edge.teaching import Lesson
from edge.web import connection, pictures, streams, video


@pytest.fixture
def state(client):
    return lambda: client.get("/api/state").json()


def test_frames_are_counted_with_an_empty_memory(state, until):
    first = state()
    assert (first["label"], first["best"], first["classes"]) == (None, None, [])
    until(lambda: state()["frames"] > first["frames"])


def test_a_lesson_is_listed_once_on_disk_and_then_named(client, state, until, memory, stage):
    started = client.post("/api/lessons", json={"name": "mug", "frames": 15})
    assert (started.status_code, started.json()["status"]) == (202, "teaching")
    until(lambda: client.get(f"/api/lessons/{started.json()['id']}").json()["status"] == "finished")
    assert state()["classes"] == [{"name": "mug", "frames": 15, "lessons": 1}]
    assert [known.name for known in Memory(memory).classes] == ["mug"]
    until(lambda: state()["label"] == "mug")

    stage.showing = "unplugged"
    lost = until(lambda: (now := state())["camera"]["lost"] and now)
    assert (lost["label"], lost["box"], lost["ranking"]) == (None, None, [])
    assert client.post("/api/lessons", json={"name": "cup"}).status_code == 409
    stage.showing = "mug"
    until(lambda: state()["label"] == "mug")

    client.post("/api/forget", json={"name": "mug"})
    assert state()["label"] is None


def test_a_held_lesson_runs_until_finished(client, state, until):
    lesson = client.post("/api/lessons", json={"name": "mug", "hold": True}).json()
    path = f"/api/lessons/{lesson['id']}"
    assert client.post("/api/lessons", json={"name": "cup"}).status_code == 409
    until(lambda: client.post(f"{path}/hold").json()["frames"] >= 3)
    assert state()["classes"] == []
    finished = client.post(f"{path}/finish").json()
    assert finished["status"] == "finished"
    assert state()["classes"][0]["frames"] == finished["frames"] >= 3
    assert client.delete(path).status_code == 409


@pytest.mark.parametrize("cause", ["cancelled", "holder gone", "camera lost"])
def test_an_unfinished_lesson_stores_nothing(cause, client, state, until, stage, monkeypatch):
    monkeypatch.setattr(lessons, "HOLD_SECONDS", 0.3 if cause == "holder gone" else 600)
    lesson = client.post("/api/lessons", json={"name": "mug", "hold": True}).json()
    if cause == "cancelled":
        client.delete(f"/api/lessons/{lesson['id']}")
    elif cause == "camera lost":
        stage.showing = "unplugged"
    until(lambda: state()["lesson"]["status"] != "teaching")
    assert client.post(f"/api/lessons/{lesson['id']}/finish").status_code == 409
    assert state()["classes"] == []


def test_any_text_can_be_renamed_forgotten_and_brought_back(client, teach):
    old, new = "../a/b?c#d%20", '<b onclick="x">茶碗</b>'
    teach(old)
    renamed = client.post("/api/rename", json={"old": old, "new": new}).json()
    assert [known["name"] for known in renamed["classes"]] == [new]
    assert client.post("/api/forget", json={"name": new}).json() == {"classes": []}
    assert client.post("/api/undo").json()["classes"] == renamed["classes"]


def test_a_change_by_another_process_is_picked_up(teach, state, until, memory):
    teach("mug")
    Memory(memory).rename("mug", "cup")
    until(lambda: state()["best"] == "cup")


def test_a_posted_picture_is_judged(client, teach, stage):
    teach("mug", 12)
    picture = io.BytesIO()
    Image.fromarray(stage.scene.at(7)).resize((2560, 1920)).save(picture, "JPEG")
    answer = client.post("/api/predict", content=picture.getvalue()).json()
    assert (answer["best"], answer["size"]) == ("mug", [2560, 1920])
    assert answer["box"][2] > 1280
    cut = client.post("/api/predict", content=picture.getvalue()[:9000])
    assert cut.status_code == 400
    assert "truncated" in cut.json()["error"]


def test_bad_requests_get_one_line(client, state):
    for path, body, status, words in [
        ("lessons", '{"name": " "}', 400, "name is empty"),
        ("lessons", '{"name": "\\ud800"}', 400, "valid"),
        ("lessons", '{"name": "Unknown"}', 400, "no class fits"),
        ("corrections", '{"name": "\\u3164"}', 400, "invisible"),
        ("lessons", '{"name": 3}', 400, "name: "),
        ("lessons", '{"name": "mug", "frames": 0}', 400, "frames: "),
        ("lessons", '{"name": "mug", "frames": 3001}', 400, "3000"),
        ("lessons", '{"name": "mug", "frame": 3}', 400, "frame: "),
        ("lessons", '{"name": ', 400, "JSON object"),
        ("lessons", "[" * 9000, 400, "JSON object"),
        ("lessons/nothing/finish", "", 404, "no such lesson"),
        ("forget", '{"name": "nothing"}', 404, "no "),
        ("caution", '{"caution": NaN}', 400, "caution: "),
        ("caution", '{"caution": 2}', 400, "caution: "),
    ]:
        json = {"Content-Type": "application/json"}
        response = client.post(f"/api/{path}", content=body, headers=json)
        assert (response.status_code, words in response.json()["error"]) == (status, True), body
    assert (state()["classes"], state()["caution"]) == ([], 0.5)


def test_frames_are_encoded_once_and_only_for_viewers(client, state, until, live, monkeypatch):
    encoded, encode = [], video.as_jpeg
    monkeypatch.setattr(video, "as_jpeg", lambda rgb: encoded.append(rgb) or encode(rgb))
    before = state()["frames"]
    until(lambda: state()["frames"] > before + 1)
    assert encoded == []
    camera = live.station().camera
    first = camera.newer_than(None).index
    with client.stream("GET", "/video") as one, client.stream("GET", "/video"):
        received = b""
        for chunk in one.iter_raw():
            received += chunk
            if received.count(b"--frame\r\n") > 4:
                break
    assert 4 <= len(encoded) <= camera.newer_than(None).index - first + 1
    jpeg = received.split(b"--frame\r\n")[1].partition(b"\r\n\r\n")[2]
    assert read_picture(io.BytesIO(jpeg)).shape == (480, 640, 3)


def test_a_stalled_upload_gives_up_its_place(client, monkeypatch):
    monkeypatch.setattr(pictures, "UPLOAD_SECONDS", 0.1)
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60) as stalled:
        stalled.sendall(
            b"POST /api/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
        )
        assert stalled.recv(12) == b"HTTP/1.1 408"


def admitted(client):
    with client.stream("GET", "/video") as response:
        return response.status_code == 200


def test_viewers_are_limited_and_their_places_come_back(client, until):
    with contextlib.ExitStack() as viewers:
        for _ in range(video.MAX_VIEWERS):
            assert viewers.enter_context(client.stream("GET", "/video")).status_code == 200
        assert not admitted(client)
    until(lambda: admitted(client))


def test_a_stalled_viewer_loses_its_place_and_holds_nothing_up(serve, live, until, monkeypatch):
    monkeypatch.setattr(video, "MAX_VIEWERS", 1)
    monkeypatch.setattr(streams, "STALL_SECONDS", 0.3)
    monkeypatch.setattr(video, "as_jpeg", lambda _: bytes(4_000_000))  # soon fills every buffer
    client, state = serve()[1], live.state
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as stalled:
        stalled.sendall(b"GET /video HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 200"
        before = state()["frames"]
        until(lambda: admitted(client))
        until(lambda: state()["frames"] > before + 2)


def test_a_cancel_outranks_a_finish_that_comes_within_the_same_frame(live, monkeypatch, until):
    add, reached, go_on = Lesson.add, threading.Event(), threading.Event()

    def slowly(*arguments, **options):
        reached.set()
        go_on.wait(60)
        return add(*arguments, **options)

    monkeypatch.setattr(Lesson, "add", slowly)
    lesson = live.station().desk.start("mug", 3000, held=True)
    until(reached.is_set)
    lesson.cancel()
    lesson.finish(1)
    go_on.set()
    until(lesson.ended.is_set)
    assert (lesson.status, live.recogniser.classes) == ("cancelled", [])


def test_a_class_is_not_renamed_from_or_to_the_name_being_taught(client, teach):
    teach("mug")
    teach("vase")
    client.post("/api/lessons", json={"name": "mug", "frames": 3000})
    for old, new, status in [(" mug", "cup", 409), ("vase", "mug", 409), ("vase", "jar", 200)]:
        assert client.post("/api/rename", json={"old": old, "new": new}).status_code == status


def test_an_empty_room_is_corrected_only_once_it_is_a_class(client, teach, stage, state, until):
    teach("mug")
    stage.showing = None
    until(lambda: state()["box"] is None)
    refused = client.post("/api/corrections", json={"name": "cup"})
    assert (refused.status_code, "Nothing is in view" in refused.json()["error"]) == (409, True)
    assert [known["name"] for known in state()["classes"]] == ["mug"]
    teach("kitchen", 6)
    assert client.post("/api/corrections", json={"name": "office"}).status_code == 200


def test_half_sent_requests_are_dropped_and_whole_ones_are_not(client, until, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.5)
    head = b"POST /api/forget HTTP/1.1\r\nHost: localhost\r\n"
    halves = [b"", head, head + b"Content-Length: 9\r\n\r\n{", head + b"\r\n" + head]
    with contextlib.ExitStack() as stack:
        watching = stack.enter_context(client.stream("GET", "/video")).iter_raw()
        address, stalled = ("127.0.0.1", client.base_url.port), []
        for half in halves * 50:
            stalled.append(stack.enter_context(socket.create_connection(address, timeout=60)))
            stalled[-1].sendall(half)
        for each in stalled:
            with contextlib.suppress(ConnectionResetError):
                while each.recv(1000):
                    pass
        assert client.get("/healthz").status_code == 200
        assert next(watching)
        assert "edge_learn_viewers 1.0" in client.get("/metrics").text
