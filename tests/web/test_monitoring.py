import json
from functools import partial

import pytest
from pages import samples

from edge.web import streams


def next_event(lines):
    fields = {}
    while "data" not in fields:
        key, _, value = next(lines).partition(": ")
        fields[key] = value
    return fields["id"], json.loads(fields["data"])


def test_events_stream_in_order_and_a_listener_can_resume(client, teach, stage, live, until):
    until(lambda: live.station().presence.name is None)
    with client.stream("GET", "/api/events") as response:
        assert response.headers["content-type"] == "text/event-stream"
        lines = response.iter_lines()
        teach("mug")
        mark, appeared = next_event(lines)
        assert (appeared["event"], appeared["name"], len(appeared["box"])) == ("appeared", "mug", 4)
        stage.showing = None
        assert next_event(lines)[1]["reason"] == "gone"
    stage.showing = "unplugged"
    until(lambda: live.journal.latest == appeared["id"] + 2)
    stage.showing = "mug"
    with client.stream("GET", "/api/events", headers={"Last-Event-ID": mark}) as response:
        lines = response.iter_lines()
        kinds = [next_event(lines)[1]["event"] for _ in range(4)]
    assert kinds == ["left", "camera_lost", "camera_back", "appeared"]


def test_listeners_are_limited_and_a_place_is_given_back(serve, monkeypatch, until):
    monkeypatch.setattr(streams, "MAX_LISTENERS", 1)
    client = serve()[1]

    def status():
        with client.stream("GET", "/api/events") as response:
            return response.status_code

    with client.stream("GET", "/api/events"):
        assert status() == 503
    until(lambda: status() == 200)


def test_metrics_parse_and_a_name_stays_text_until_it_is_forgotten(client, teach, live, until):
    name = 'a"} 1 \\n# HELP é'
    teach(name)
    until(lambda: live.station().presence.name == name)
    found = samples(client)
    assert found["edge_learn_in_view", name] == found["edge_learn_appearances_total", name] == 1
    assert found["edge_learn_classes",] == found["edge_learn_camera_up",] == 1
    assert found["edge_learn_frames_total", "embedded"] > 2
    client.post("/api/forget", json={"name": name})
    until(lambda: not any(name in key for key in samples(client)))


def test_the_health_endpoint_fails_while_the_camera_or_the_memory_does(
    client, teach, stage, memory, until
):
    assert client.get("/healthz").json() == {"status": "ok", "problems": []}
    stage.showing = "unplugged"
    until(lambda: client.get("/healthz").status_code == 503)
    stage.showing = "mug"
    until(lambda: client.get("/healthz").status_code == 200)

    teach("mug")
    good = memory.read_bytes()
    memory.write_bytes(b"damaged")
    assert "not an edge-learn memory" in until(lambda: client.get("/healthz").json()["problems"])[0]
    until(lambda: client.get("/api/state").json()["label"] == "mug")  # the last good state
    for spoil in (partial(memory.write_bytes, b""), memory.unlink):
        memory.write_bytes(good)
        until(lambda: client.get("/healthz").status_code == 200)
        spoil()
        until(lambda: "deleted or emptied" in client.get("/healthz").text)
        assert client.get("/healthz").status_code == 503
        assert client.get("/api/state").json()["classes"][0]["name"] == "mug"
    memory.write_bytes(good)
    until(lambda: client.get("/healthz").status_code == 200)


def test_a_correction_renames_the_view_until_it_is_undone(client, teach, until):
    teach("red mug", 8)
    answer = client.post("/api/corrections", json={"name": "blue mug"}).json()
    assert (answer["status"], answer["correction"], answer["frames"]) == ("finished", True, 6)
    until(lambda: client.get("/api/state").json()["label"] == "blue mug")
    client.post("/api/undo")
    until(lambda: client.get("/api/state").json()["label"] == "red mug")
    assert client.post("/api/corrections", json={"name": " "}).status_code == 400


def test_every_described_route_needs_the_token(serve):
    listener, client = serve("0.0.0.0")
    described = client.get("/openapi.json", params={"token": listener.token}).json()["paths"]
    assert {"/video", "/metrics", "/healthz", "/api/events", "/api/corrections"} <= set(described)
    for path, methods in described.items():
        for method in methods:
            assert client.request(method, path).status_code == 401


@pytest.mark.parametrize("route", ["/api/health", "/api/health/map.svg"])
def test_the_memorys_health_follows_it(client, teach, route):
    assert "mug" not in client.get(route).text
    teach("mug")
    assert "mug" in client.get(route).text
