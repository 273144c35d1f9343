"""Several objects at once, and teaching by pointing at one of them."""

import pytest
from pages import PHONE, drag, on_picture

from edge.live import pointing
from edge.results import Detection, Prediction
from edge.sources import Frame

BALL, MUG = (400, 300), (88, 300)
"""Points that stay on these two while the demo shows all its objects."""
ROUND_THE_BALL = [320, 205, 480, 395]


@pytest.fixture
def crowd(live, stage, until):
    stage.showing, shown = "all", live.state()["frame"] or 0
    until(lambda: (live.state()["frame"] or 0) > shown + 2)


def holds(box, point):
    return box[0] < point[0] < box[2] and box[1] < point[1] < box[3]


def test_a_tapped_object_is_taught_listed_and_denied(page, expect, crowd, live, until):
    page.route("**/finish", lambda route: route.continue_(post_data='{"frames": 4}'))
    page.mouse.click(**on_picture(page, BALL))
    expect(page.locator("#name")).to_be_focused()
    expect(page.locator("#pointed")).to_be_visible()
    page.keyboard.type("ball\n")
    expect(page.locator("#note")).to_contain_text("Learned “ball”")
    expect(page.locator("#pointed")).to_be_hidden()
    expect(page.locator("#objects bdi")).to_have_text(["ball"])
    (ball,) = until(lambda: live.state()["objects"])
    assert holds(ball["box"], BALL) and not holds(ball["box"], MUG)

    page.get_by_title("Point at it").click()
    page.get_by_role("button", name="Not this").click()
    expect(page.locator("#undo")).to_have_text('Undo "not this" for "ball"')
    assert live.state()["lesson"]["denial"]


def test_the_lesson_takes_the_object_where_it_has_moved_to(client, live, until):
    newest = live.station().camera.newer_than(None)
    until(lambda: (live.state()["frame"] or 0) >= newest.index)
    box = live.recogniser.predict(newest.rgb).box
    pointed = client.post("/api/pointed", json={"box": box}).json()

    def moved():
        box = live.state()["pointed"]["box"]
        return box and abs(box[0] - pointed["box"][0]) > 60

    until(moved)
    body = {"name": "mug", "frames": 5, "wait": True, "pointed": pointed["id"]}
    assert client.post("/api/lessons", json=body).json()["status"] == "finished"
    until(lambda: live.state()["label"] == "mug")
    assert live.state()["pointed"] is None
    assert "Point at it again" in client.post("/api/lessons", json=body).json()["error"]


def test_a_lesson_leaves_out_the_object_that_took_the_place_of_its_own(client, live, stage, until):
    lesson = live.station().desk.start("mug", 3000, held=False)
    until(lambda: lesson.progress.frames >= 12)
    stage.showing = "vase"
    until(lambda: any("left out" in line for line in lesson.progress.advice))
    ended = client.post(f"/api/lessons/{lesson.id}/finish").json()
    assert (ended["frames"] >= 10, ended["left_out"] > 0) == (True, True)
    assert live.recogniser.predict(stage.scene.at(40)).label is None


def test_bad_places_get_one_line_and_start_nothing(client, live):
    before = live.state()["lesson"]
    for route, body, status, words in [
        ("pointed", {}, 400, "either point"),
        ("pointed", {"point": [700, 5]}, 400, "640 x 480"),
        ("pointed", {"box": [5, 5, 5, 90]}, 400, "empty"),
        ("lessons", {"name": "a", "box": [0, 0, 900, 90]}, 400, "outside"),
        ("lessons", {"name": "a", "box": [0, 0, 90]}, 400, "box: "),
        ("lessons", {"name": "a", "box": [0, 0, 90, 90], "pointed": "1"}, 400, "not both"),
        ("corrections", {"name": "a", "pointed": "1"}, 409, "no longer followed"),
        ("denials", {"name": "a", "box": [0, 0, 90, 90]}, 404, 'no class "a"'),
    ]:
        answer = client.post(f"/api/{route}", json=body)
        assert (answer.status_code, words in answer.json()["error"]) == (status, True), body
    assert (live.state()["lesson"], live.state()["pointed"]) == (before, None)


def test_a_tap_means_the_smallest_named_box_in_the_pixels_of_the_original(live, stage):
    boxes = {"room": (0, 0, 640, 480), "tray": (10, 10, 400, 400), "bolt": (50, 50, 90, 90)}
    shown = Prediction(objects=tuple(Detection(name, 0.9, box) for name, box in boxes.items()))
    frame = Frame(stage.scene.at(11), (1280, 960))
    tapped = pointing.tapped(live.recogniser, shown, frame, [150, 150]).describe()
    assert (tapped["label"], tapped["box"]) == ("bolt", (100, 100, 180, 180))
    for box, label in [([30, 30, 790, 790], "tray"), ([0, 0, 1280, 960], None)]:
        assert pointing.dragged(live.recogniser, shown, frame, box).label == label


def test_a_pointer_that_nobody_uses_is_dropped(client, live, until, monkeypatch):
    monkeypatch.setattr(pointing, "KEPT_SECONDS", 0)
    client.post("/api/pointed", json={"box": ROUND_THE_BALL}).raise_for_status()
    until(lambda: live.state()["pointed"] is None)


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_every_object_is_outlined_and_a_drag_is_sent_in_the_cameras_pixels(page, expect, live):
    boxes = [[0, 0, 320, 240], [640, 480, 960, 720], [960, 0, 1280, 240]]
    objects = [{"label": "<b>", "score": 0.9, "box": b, "track": n} for n, b in enumerate(boxes)]
    state = live.state() | objects[0] | {"objects": objects, "size": [1280, 960]}
    page.route("**/api/state", lambda route: route.fulfill(json=state))
    expect(page.locator(".outline:visible")).to_have_text(["<b>"] * 3)
    expect(page.locator("#objects bdi")).to_have_text(["<b>"] * 3)
    second = page.locator("#outlines > :first-child").bounding_box()
    assert (second["x"], second["y"]) == pytest.approx(
        [*on_picture(page, (320, 240)).values()], 0.01
    )

    page.route("**/api/pointed", lambda route: route.abort())
    with page.expect_request("**/api/pointed") as sent:
        drag(page, (500, 400), (100, 50))
    assert sent.value.post_data_json["box"] == pytest.approx([200, 100, 1000, 800], abs=5)

    state |= {"label": None, "best": "mug", "score": 0.4, "unsure": True, "objects": []}
    expect(page.locator("#detail")).to_have_text("Not sure enough: 40% mug")
    expect(page.locator("#outlines > *, #objects li")).to_have_count(0)
    page.unroute_all(behavior="ignoreErrors")
