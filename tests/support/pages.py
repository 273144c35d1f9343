"""What the tests of the live page share."""

import io
import re

from prometheus_client.parser import text_string_to_metric_families

from edge.sources import read_picture

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAPTOP = {"viewport": {"width": 1366, "height": 657}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
SIDEWAYS = PHONE | {"viewport": {"width": 740, "height": 360}}
SOME_FRAMES = re.compile(r"Learning: \d\d+ frames")


def centre(page, selector):
    box = page.locator(selector).bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def on_picture(page, point):
    """Return where a point of a 640 x 480 camera lies on the screen."""
    x, y, width, height = page.locator("#picture").bounding_box().values()
    return {"x": x + point[0] * width / 640, "y": y + point[1] * height / 480}


def drag(page, start, end):
    page.mouse.move(**on_picture(page, start))
    page.mouse.down()
    page.mouse.move(**on_picture(page, end), steps=3)
    page.mouse.up()


def samples(client):
    """Return the metrics, each under its name and its labels' values in the labels' order."""
    families = text_string_to_metric_families(client.get("/metrics").text)
    found = (sample for family in families for sample in family.samples)
    return {(it.name, *map(it.labels.get, sorted(it.labels))): it.value for it in found}


def first_picture(client, route, **params):
    received = b""
    with client.stream("GET", route, params=params or None) as response:
        for chunk in response.iter_raw():
            if len(parts := (received := received + chunk).split(b"--frame\r\n")) > 2:
                return read_picture(io.BytesIO(parts[1].partition(b"\r\n\r\n")[2]))
