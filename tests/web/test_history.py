"""Undo, redo, restore and purge, over HTTP and on the page."""

import contextlib
import sqlite3

from edge.memory import Memory


def names(answer):
    return [known["name"] for known in answer.raise_for_status().json()["classes"]]


def test_a_repeated_undo_or_redo_that_names_its_change_does_no_more(client, teach):
    teach("cup")
    teach("mug")
    change = client.get("/api/state").json()["undo"]
    assert change["description"] == 'teaching "mug"'
    assert client.get("/api/history").json()["changes"][0] == change
    for step, left in [("undo", ["cup"]), ("redo", ["cup", "mug"])]:
        assert names(client.post(f"/api/{step}", json={"change": change["id"]})) == left
        assert client.post(f"/api/{step}", json={"change": change["id"]}).status_code == 400
        assert names(client.get("/api/state")) == left


def test_what_was_removed_is_restored_until_it_is_purged(client, teach):
    for name in ("cup", "jar", "mug"):
        teach(name)
        client.post("/api/forget", json={"name": name})
    assert names(client.post("/api/restore", json={"name": "mug"})) == ["mug"]
    client.post("/api/purge", json={"name": "cup"})
    assert client.post("/api/restore", json={"name": "cup"}).status_code == 404
    # A name that was meant, and did not arrive, must not erase everything.
    assert client.post("/api/purge", content='{"name": "cup"}').status_code == 400
    assert client.post("/api/purge", json={"class": "cup"}).status_code == 400
    (removed,) = client.get("/api/state").json()["removed"]
    assert (removed["name"], removed["lessons"], removed["frames"]) == ("jar", 1, 2)
    assert names(client.post("/api/purge")) == ["mug"]
    assert client.get("/api/history").json()["removed"] == []


def test_undo_names_its_change_and_a_double_click_takes_one(page, expect, teach):
    teach("cup")
    teach("<b>mug")
    expect(page.locator("#undo")).to_have_text('Undo teaching "<b>mug"')
    page.dblclick("#undo", delay=100)
    expect(page.locator("#redo")).to_have_text('Redo teaching "<b>mug"')
    expect(page.locator("#classes bdi")).to_have_text(["cup"])
    page.click("#redo")
    expect(page.locator("#classes bdi")).to_have_text(["<b>mug", "cup"])
    expect(page.locator("#redo")).to_be_disabled()


def test_the_page_restores_and_erases_only_when_told_twice(page, expect, teach, client):
    for name in ("cup", "mug"):
        teach(name)
        client.post("/api/forget", json={"name": name})
    page.click("#bin summary")
    expect(page.locator("#removed bdi")).to_have_text(["mug", "cup"])
    page.get_by_role("button", name="Erase mug").click()
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Restore mug").click()
    expect(page.locator("#classes bdi")).to_have_text(["mug"])
    page.get_by_role("button", name="Erase cup").click()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.locator("#bin")).to_be_hidden()


def test_a_damaged_class_is_named_on_the_page_and_in_healthz(page, expect, teach, client, memory):
    teach("mug")
    Memory(memory).copy(spoiled := memory.with_name("spoiled.edge"))
    client.post("/api/forget", json={"name": "mug"})
    with contextlib.closing(sqlite3.connect(spoiled)) as file, file:
        file.execute("UPDATE looks SET record = zeroblob(length(record))")
    spoiled.replace(memory)
    expect(page.locator("#problem")).to_contain_text('"mug" is damaged')
    health = client.get("/healthz").json()
    assert (health["status"], len(health["problems"])) == ("degraded", 1)
