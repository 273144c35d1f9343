import pytest
from pages import LAPTOP, PHONE, SIDEWAYS, SOME_FRAMES, centre

from edge.teaching.coach import NOT_FOUND, TURN_IT

expect = pytest.importorskip("playwright.sync_api").expect


def test_holding_the_mouse_teaches_and_the_object_is_boxed_and_named(page, stage):
    label, box = page.locator("#label"), page.locator("#box")
    expect(page.locator("#video")).to_have_js_property("naturalWidth", 640)
    page.fill("#name", "mug")
    page.hover("#teach")
    page.mouse.down()
    expect(page.locator("#teach")).to_have_text(SOME_FRAMES)
    expect(box).to_be_visible()
    page.mouse.move(5, 5)  # sliding off the button must not strand the lesson
    page.mouse.up()
    expect(page.locator("#note")).to_contain_text("Learned “mug”")
    expect(page.locator("#bars .announced bdi")).to_have_text("mug")
    expect(label).to_have_text("mug")
    expect(box).to_have_text("mug")

    for other in (None, "vase"):
        stage.showing = other
        expect(label).to_have_text("unknown")
        stage.showing = "mug"
        expect(label).to_have_text("mug")
    stage.showing = "unplugged"
    expect(label).to_have_text("camera lost")
    expect(box).to_be_hidden()


def test_the_keyboard_holds_and_cancels(page):
    page.press("#name", "Enter")
    expect(page.locator("#note")).to_contain_text("name first")
    page.fill("#name", "mug")
    page.focus("#teach")
    page.keyboard.down("Space")
    expect(page.locator("#teach")).to_contain_text("Learning")
    page.keyboard.press("Escape")
    expect(page.locator("#note")).to_contain_text("Nothing was stored")
    page.keyboard.up("Space")

    page.keyboard.down("Space")
    expect(page.locator("#teach")).to_have_text(SOME_FRAMES)
    page.keyboard.up("Space")
    expect(page.locator("#classes li")).to_contain_text("1 lesson")


def test_enter_teaches_thirty_frames(page):
    page.fill("#name", "mug")
    page.press("#name", "Enter")
    expect(page.locator("#classes li")).to_contain_text("30 frames · 1 lesson")


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_finger_holds_and_a_long_name_fits_a_phone(page):
    page.fill("#name", "mug" * 60)
    button = page.locator("#teach").bounding_box()
    assert button["y"] + button["height"] < 740  # in sight together with the video
    touch = page.context.new_cdp_session(page)
    finger = {"x": button["x"] + 50, "y": button["y"] + 20}
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    expect(page.locator("#teach")).to_have_text(SOME_FRAMES)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#classes li")).to_contain_text("1 lesson")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_stays_text_through_rename_forget_and_undo(page, teach):
    old, new = "<img src=x onerror=alert(1)>", "</li><b>a/b</b> &amp;"
    names = page.locator("#classes bdi")
    teach(old)
    expect(names).to_have_text([old])
    expect(page.locator("#bars bdi").first).to_have_text(old)
    page.get_by_role("button", name="Rename").click()
    page.keyboard.insert_text(new)
    page.keyboard.press("Enter")
    expect(names).to_have_text([new])
    assert page.locator("b, img[src=x]").count() == 0
    page.get_by_role("button", name="Forget").click()
    expect(names).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(names).to_have_text([new])


@pytest.mark.parametrize("page", [{}, PHONE], indirect=True)
def test_the_box_lies_on_the_video_and_advice_is_shown(page, live):
    lesson = {"id": "1", "name": "mug", "status": "teaching", "frames": 3, "advice": ["<i>Turn it"]}
    state = {**live.state(), "size": [1080, 1920], "box": [270, 192, 540, 960], "lesson": lesson}
    page.emulate_media(reduced_motion="reduce")
    page.route("**/api/state", lambda route: route.fulfill(json=state))
    expect(page.locator("#advice li")).to_have_text(["<i>Turn it"])
    x, y, width, height = page.locator("#video").bounding_box().values()
    assert width / height == pytest.approx(1080 / 1920, abs=0.01)
    expected = [x + width / 4, y + height / 10, width / 4, height * 0.4]
    assert list(page.locator("#box").bounding_box().values()) == pytest.approx(expected, abs=1)
    page.unroute_all(behavior="ignoreErrors")


def test_the_slider_sets_caution_and_follows_it(page, live, until):
    page.press("#caution", "End")
    until(lambda: live.recogniser.caution == 1)
    live.recogniser.caution = 0.25
    expect(page.locator("#caution")).to_have_value("0.25")


def test_a_page_cut_off_mid_hold_says_so_and_its_lesson_ends(page, live, until):
    page.fill("#name", "mug")
    page.hover("#teach")
    page.mouse.down()
    expect(page.locator("#teach")).to_contain_text("Learning")
    page.context.set_offline(True)
    expect(page.locator("#label")).to_have_text("disconnected")
    until(lambda: live.state()["lesson"]["status"] == "cancelled")
    page.context.set_offline(False)
    expect(page.locator("#note")).to_contain_text("nothing was stored")
    expect(page.locator("#video")).to_have_js_property("naturalWidth", 640)


def test_another_site_cannot_show_the_video(page, serve):
    neighbour, _ = serve()
    loads = """(address) => new Promise((resolve) => Object.assign(new Image(), {
        onload: () => resolve(true), onerror: () => resolve(false), src: address + "video" }))"""
    # Without its own policy, the first server's page stands for any other site.
    with page.context.browser.new_context(bypass_csp=True) as context:
        other = context.new_page()
        other.goto(page.url)
        assert other.evaluate(loads, page.url)
        assert not other.evaluate(loads, neighbour.link)


def test_a_correction_is_typed_and_the_health_panel_names_what_to_do(page, live):
    name = "<i>red</i>"
    picture = live.station().camera.newer_than(None).rgb
    for twin in (name, "twin"):
        live.recogniser.teach(twin, picture)
    page.get_by_role("button", name="Health").click()
    expect(page.locator("#findings")).to_contain_text(f'Easily confused: "{name}" and "twin"')
    expect(page.locator("#map")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("button", name="Close").click()

    page.fill("#right-name", "blue mug")
    page.press("#right-name", "Enter")
    expect(page.locator("#corrected")).to_contain_text("to “blue mug”")
    expect(page.locator("#label")).to_have_text("blue mug")


@pytest.mark.parametrize("page", [LAPTOP, PHONE, SIDEWAYS], indirect=True)
def test_the_picture_stays_in_sight_and_the_button_in_place(page, live):
    before = centre(page, "#teach")
    advice = [NOT_FOUND, TURN_IT]
    state = live.state() | {
        "classes": [{"name": f"part {n}", "frames": 30, "lessons": 1} for n in range(30)],
        "ranking": [{"name": f"part {n}", "score": 0.1} for n in range(3)],
        "lesson": {"id": "1", "name": "mug", "status": "teaching", "frames": 3, "advice": advice},
        "problem": "The memory cannot be read.",
    }
    page.route("**/api/state", lambda route: route.fulfill(json=state))
    expect(page.locator("#advice")).to_be_in_viewport(ratio=0.99)
    assert centre(page, "#teach") == before
    for control in ("#teach", "#caution", "#classes li:last-child"):
        page.locator(control).scroll_into_view_if_needed()
        expect(page.locator(control)).to_be_in_viewport(ratio=0.9)
        expect(page.locator("#picture")).to_be_in_viewport(ratio=0.99)
    assert page.locator("#classes").bounding_box()["height"] > 300
    page.unroute_all(behavior="ignoreErrors")


def test_the_name_field_is_asked_for_hinted_at_and_follows_a_rename(page, teach, live):
    page.click("#teach")
    expect(page.locator("#note")).to_contain_text("name first")
    expect(page.locator("#name")).to_be_focused()
    teach("Royal-Gala")
    page.keyboard.type("royal-gala")
    page.get_by_role("button", name="Use that name").click()
    expect(page.locator("#name")).to_have_value("Royal-Gala")
    expect(page.locator("#name-hint")).to_be_empty()

    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    page.click("h1")
    page.keyboard.press("Space")
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("apple\n\n")
    expect(page.locator("#classes bdi")).to_have_text(["apple"])
    expect(page.locator("#name")).to_have_value("apple")
    expect(page.locator("#edited")).to_contain_text("Renamed")
    assert [url.rpartition("/")[2] for url in sent] == ["rename"]


def test_no_message_outlives_its_truth(page, teach, client):
    teach("mug")
    expect(page.locator("#note")).to_contain_text("Learned “mug”")
    page.get_by_role("button", name="Forget mug").click()
    expect(page.locator("#edited")).to_contain_text("Forgot")
    expect(page.locator("#note")).not_to_contain_text("Learned")
    teach("cup")
    expect(page.locator("#edited")).to_be_empty()

    expect(page.locator("#classes bdi")).to_have_text(["cup"])
    page.context.set_offline(True)
    page.get_by_role("button", name="Forget cup").click()
    expect(page.locator("#edited")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.get_by_text("does not answer")).to_have_count(0)


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_a_second_tap_on_save_forgets_nothing(page, teach, live):
    teach("apple")
    teach("mug")
    page.get_by_role("button", name="Rename apple").tap()
    page.keyboard.type("zebra")
    page.get_by_label("Save").scroll_into_view_if_needed()
    save = centre(page, "[aria-label=Save]")
    page.touchscreen.tap(**save)
    expect(page.locator("#classes bdi")).to_have_text(["mug", "zebra"])
    page.touchscreen.tap(**save)
    page.get_by_role("button", name="Health").tap()
    assert [known.name for known in live.recogniser.classes] == ["mug", "zebra"]


def test_a_browser_with_no_token_is_asked_for_it(browser, serve):
    listener, client = serve("0.0.0.0")
    with browser.new_context() as context:
        page = context.new_page()
        assert page.goto(str(client.base_url)).status == 401
        expect(page.locator("body")).to_have_css("background-color", "rgb(13, 16, 20)")
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("wrong")
        page.get_by_label("Token").fill(f"{listener.token} ")
        page.keyboard.press("Enter")
        expect(page.locator("#label")).to_have_text("unknown")
        listener.token = "as after a restart"
        expect(page.locator("h1")).to_contain_text("out of date")
