"""A lesson that was cancelled on the page is never stored, and no other is cancelled."""

import pytest
from pages import PHONE, centre

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def dropped(page, live):
    page.fill("#name", "mug")

    def check():
        expect(page.locator("#note")).to_have_text("Cancelled. Nothing was stored.")
        assert live.recogniser.classes == []

    return check


def learning(page):
    expect(page.locator("#teach")).to_contain_text("Learning")
    page.wait_for_timeout(450)  # a hold, not a tap


def test_escape_and_letting_go_sends_no_finish(page, dropped):
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    page.hover("#teach")
    page.mouse.down()
    learning(page)
    page.keyboard.press("Escape")
    page.mouse.up()
    dropped()
    assert not [url for url in sent if url.endswith("/finish")]


def test_escape_straight_after_enter(page, dropped, until):
    held = []
    page.route("**/api/lessons", lambda route: held.append(route))
    page.press("#name", "Enter")
    page.keyboard.press("Escape")
    until(lambda: page.wait_for_timeout(1) or held)[0].continue_()
    dropped()


def test_the_mouse_lets_go_over_cancel(page, dropped):
    page.hover("#teach")
    page.mouse.down()
    learning(page)
    page.mouse.move(**centre(page, "#cancel"))
    page.mouse.up()
    dropped()


@pytest.mark.parametrize("page", [PHONE], indirect=True)
@pytest.mark.parametrize("fingers", [1, 2])
def test_a_finger_slides_to_cancel_or_a_second_taps_it(page, dropped, fingers):
    session = page.context.new_cdp_session(page)

    def touch(kind, *points):
        numbered = [point | {"id": number} for number, point in enumerate(points)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": numbered})

    teach, cancel = centre(page, "#teach"), centre(page, "#cancel")
    touch("touchStart", teach)
    learning(page)
    touch(*(("touchMove", cancel) if fingers == 1 else ("touchStart", teach, cancel)))
    touch("touchEnd")
    dropped()


def test_escape_spares_another_pages_lesson_and_one_behind_a_dialog(page, client, dropped):
    sent = []
    page.on("request", lambda request: sent.append(request.method))
    client.post("/api/lessons", json={"name": "cup", "frames": 3000})
    learning(page)
    page.keyboard.press("Escape")
    page.click("#cancel")
    dropped()
    assert sent.count("DELETE") == 1

    page.route("**/finish", lambda _: None)  # so that it outlasts the dialog
    page.press("#name", "Enter")
    page.click("#check")
    page.keyboard.press("Escape")
    expect(page.locator("#health")).to_be_hidden()
    learning(page)
    assert sent.count("DELETE") == 1


def test_a_lesson_cut_off_by_a_restart_is_reported(page, live):
    lesson = {"id": "1", "name": "mug", "status": "teaching", "frames": 3, "advice": []}
    state = live.state() | {"lesson": lesson}
    page.route("**/api/state", lambda route: route.fulfill(json=state))
    learning(page)
    state["lesson"] = None
    expect(page.locator("#note")).to_contain_text("restarted during the lesson for “mug”")
    page.unroute_all(behavior="ignoreErrors")
