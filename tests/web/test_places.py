"""Zones and lines on a live camera."""

import numpy as np
import pytest
from pages import PHONE, drag, first_picture, samples

from edge.layout import Zone, read_layout
from edge.live.places import Places, beside
from edge.live.watching import Watching
from edge.results import Detection, Prediction

TRAY = {"name": "tray", "box": [0, 0, 320, 480]}
GATE = {"name": "gate", "from": [320, 0], "to": [320, 480]}


@pytest.fixture
def places(live, until):
    places = live.station().places
    yield places
    places.path.unlink(missing_ok=True)
    places.totals.reset()
    until(lambda: not (places.layout.zones or places.layout.lines or places.problems))


@pytest.fixture
def bolt(teach, monkeypatch):
    """A list of where a bolt is in the coming frames. It stays at the last place."""
    course = [100]

    def predict(*_):
        x = course.pop(0) if len(course) > 1 else course[0]
        return Prediction(objects=(Detection("=bolt", 0.9, (x - 40, 200, x + 40, 280), 1),))

    monkeypatch.setattr(Watching, "predict", predict)
    teach("=bolt", 1)
    return course


def told(live, kind):
    return [event for event in live.journal.after(0) if event["event"] == kind]


def test_a_crossing_reaches_every_interface_and_outlasts_a_restart(
    client, live, places, bolt, until
):
    client.post("/api/zones", json=TRAY | {"expect": {"=bolt": 1}}).raise_for_status()
    client.post("/api/lines", json=GATE).raise_for_status()
    until(lambda: samples(client).get(("edge_learn_zone_count", "=bolt", "tray")) == 1)
    bolt += range(140, 500, 40)
    until(lambda: samples(client)["edge_learn_zone_missing", "tray"] == 1)
    state = client.get("/api/state").json()
    assert (state["lines"], state["zones"]["tray"]["missing"]) == (
        {"gate": {"=bolt": 1}},
        {"=bolt": 1},
    )
    assert samples(client)["edge_learn_line_net", "gate", "=bolt"] == 1
    assert [(e["line"], e["camera"]) for e in told(live, "crossed")] == [("gate", "the stage")]
    assert client.get("/api/lines.csv").text.splitlines()[1] == '"gate","\'=bolt",1,0,1'

    plain, drawn = (first_picture(client, f"/video?draw={how}") for how in ("false", "true"))
    changed = np.abs(drawn.astype(int) - plain).max(axis=2) > 40
    assert changed[205:275, 420].mean() > 0.9 and not changed[400:440, 380:].any()

    client.post("/api/rename", json={"old": "=bolt", "new": "screw"}).raise_for_status()
    restarted = Places(live.recogniser, "the stage", None, None)
    assert restarted.lines() == {"gate": {"screw": 1}}
    assert restarted.layout.zones["tray"].expect == {"screw": 1}
    assert client.post("/api/lines/reset").json() == {"lines": {"gate": {}}}


def test_a_zones_states_are_taught_through_it(client, live, stage, places, until):
    client.post("/api/zones", json={"name": "desk", "box": [100, 80, 560, 420]})
    for state, stage.showing in [("taken", "mug"), ("free", None)]:
        stage.settle()
        body = {"name": state, "zone": "desk", "frames": 6, "wait": True}
        assert client.post("/api/lessons", json=body).raise_for_status().json()["advice"] == []
    assert read_layout(places.path).zones["desk"].states == ("taken", "free")
    for state, stage.showing in [("free", None), ("taken", "mug")]:
        until(lambda state=state: samples(client)["edge_learn_zone_state", state, "desk"])
        assert live.state()["zones"]["desk"]["label"] == state
    assert told(live, "zone_state")[-1]["previous"] == "free"

    client.post("/api/forget", json={"name": "taken"})
    assert live.state()["zones"]["desk"]["label"] is None
    assert '"taken"' in until(lambda: client.get("/healthz").json()["problems"])[0]


def test_mistakes_are_named_and_leave_the_layout_as_it_was(client, live, places, until):
    client.post("/api/zones", json=TRAY).raise_for_status()
    for route, body, words in [
        ("zones", {"name": "a"}, "box is missing"),
        ("zones", TRAY | {"box": [0, 0, 641, 9]}, "640 x 480"),
        ("zones", {"name": "tray", "expect": {"a": -1}}, "whole number"),
        ("lines", GATE | {"to": GATE["from"]}, "two ends"),
        ("lines/reset", {"name": "gate"}, 'no line "gate"'),
        ("zones/remove", {"name": "trey"}, "Did you mean"),
        ("lessons", {"name": "a", "zone": "trey"}, "Did you mean"),
        ("lessons", TRAY | {"zone": "tray"}, "no box"),
    ]:
        answer = client.post(f"/api/{route}", json=body)
        assert (answer.status_code, words in answer.json()["error"]) == (400, True), body

    good = places.path.read_text()
    places.path.write_text(good.replace("box", "bxo"))
    until(lambda: "bxo" in str(live.state()["layout_problems"]))
    assert client.post("/api/lines", json=GATE).status_code == 400
    assert places.layout.zones == {"tray": Zone((0, 0, 320, 480))}
    places.path.write_text(good.replace("tray", "bin"))
    until(lambda: list(live.state()["zones"]) == ["bin"] and not live.state()["layout_problems"])


def test_each_camera_has_files_of_its_own_beside_the_memory(memory):
    paths = [beside(memory, name, "toml") for name in ("door", "Door", "../door", "门", "窗")]
    assert paths[0].name == "memory.door.toml"
    assert len({path.name.lower() for path in paths}) == len(paths)
    assert {path.parent for path in paths} == {memory.parent}


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_the_page_draws_sets_up_and_removes(page, expect, places, bolt):
    for kind, name, ends in [
        ("zone", "<b>tray", [(20, 100), (300, 400)]),
        ("line", "gate", [(320, 20), (320, 460)]),
    ]:
        page.get_by_label(f"Draw a {kind}").click()
        drag(page, *ends)
        page.keyboard.type(f"{name}\n")
        expect(page.locator(f".{kind}-mark bdi")).to_contain_text(name)
    assert places.layout.zones["<b>tray"].box == pytest.approx((20, 100, 300, 400), abs=3)
    expect(page.locator("#zones small")).to_have_text("1 =bolt")
    page.get_by_role("button", name="Set up").click()
    page.get_by_role("button", name="Expect what it holds").click()
    page.get_by_role("button", name="Save").click()
    bolt += range(140, 500, 40)
    expect(page.locator("#zones small")).to_have_text("missing 1 =bolt")
    expect(page.locator("#lines small")).to_have_text("1 =bolt")

    page.get_by_role("button", name="Teach a state").click()
    page.keyboard.type("empty")
    page.route("**/finish", lambda _: None)  # so that it lasts until it is cancelled
    with page.expect_request("**/api/lessons") as sent:
        page.keyboard.press("Enter")
    assert sent.value.post_data_json["zone"] == "<b>tray"
    page.click("#cancel")
    page.locator("#lines").get_by_role("button", name="Remove").click()
    page.click("#sure-action")
    expect(page.locator("#line-marks > *")).to_have_count(0)
    assert (read_layout(places.path).lines, places.totals.net("gate")) == ({}, {})
