"""The guides' own commands and code, run on composed footage."""

import contextlib
import csv
import itertools
import json
from pathlib import Path

import cv2
import pytest
from guides import Reader
from PIL import Image
from scenes import HOME, clip, holds, show

from edge.draw.film import Film
from edge.memory import Memory
from edge.web import load_certificate

TABLE = show("ball", show("mug", at=(170, 280), size=220), at=(400, 300), size=180)
BALL = [335, 235, 130, 130]


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EDGE_LEARN_MEMORY", str(tmp_path / "memory.edge"))
    with contextlib.ExitStack() as stack:
        yield Reader(stack)


def save(path, picture):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path, quality=95)
    return path


def record(path, frames, rate=5):
    film = Film(Path(path))
    for index, frame in enumerate(frames):
        film.add(frame, index / rate)
    film.close()


def names(memory):
    return {each.name for each in Memory(memory).classes}


def state(reader):
    return reader.device.get("/api/state").json()


def test_teach_and_find(reader, until):
    record("mug.mp4", clip("mug", frames=6))
    save("lessons/bottle/1.jpg", show("bottle"))
    save("labelled/table.jpg", TABLE)
    labels = {
        "images": [{"id": 1, "file_name": "table.jpg", "width": 640, "height": 480}],
        "categories": [{"id": 1, "name": "ball"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": BALL}],
    }
    Path("labelled/labels.json").write_text(json.dumps(labels))
    save("table.jpg", TABLE)
    save("pictures/mug/1.jpg", show("mug", at=(300, 260), turn=0.3))
    save("pictures/other/1.jpg", HOME)
    save("cup.jpg", show("mug", turn=0.6)[..., ::-1])
    save("jug.jpg", show("vase"))
    reader.swaps = {"--camera 0": f"--camera {save('camera.jpg', show('bottle'))}"}
    reader.follow("teach.md")

    found = {each["label"]: each["box"] for each in json.loads(reader.output("predict"))["objects"]}
    assert holds(found["mug"], (170, 280)) and holds(found["ball"], (400, 300))
    assert all(Path(name).stat().st_size for name in ("sheet.jpg", "seen.jpg", "report.html"))
    assert names("for-a-friend.edge") == {"mug", "bottle", "ball", "cup"}
    until(lambda: state(reader)["label"] == "bottle")


def test_count_on_a_belt(reader):
    def passing(places):
        return [show("bottle", at=(x, 240), size=200) for x in places]

    record("one-bottle.mp4", passing(range(110, 170, 15)), rate=10)
    record("belt.mp4", passing(range(200, 460, 20)), rate=10)
    reader.swaps = {"belt=0": f"belt={save('camera.jpg', HOME)}"}
    reader.follow("belt.md")

    with Path("totals.csv").open(encoding="utf-8-sig") as file:
        heading, *rows = csv.reader(file)
    assert rows == [["gate", "bottle", "1", "0", "1"]]
    assert next(csv.reader([reader.output("curl").lstrip("\ufeff")])) == heading
    assert Path("seen.mp4").stat().st_size
    assert state(reader)["lines"] == {"gate": {}}


def door(is_open):
    picture = HOME.copy()
    cv2.rectangle(picture, (410, 60), (560, 330), (240, 238, 230), -1)
    cv2.rectangle(picture, (422, 72), (548, 330), (25, 25, 30) if is_open else (140, 90, 50), -1)
    if not is_open:
        cv2.rectangle(picture, (440, 90), (530, 190), (100, 60, 30), 4)
        cv2.circle(picture, (535, 215), 7, (230, 200, 90), -1)
    return picture


def test_watch_a_door(reader, until):
    record("open.mp4", [door(True)] * 4, rate=2)
    record("closed.mp4", [door(False)] * 4, rate=2)
    record("evening.mp4", [door(False)] * 2 + [door(True)] * 6, rate=2)
    reader.swaps = {"door=0": f"door={save('camera.jpg', door(True))}"}
    reader.follow("door.md")

    events = map(json.loads, reader.output("predict").splitlines())
    assert [each["label"] for each in events if each["event"] == "zone_state"] == ["closed", "open"]
    until(lambda: state(reader)["zones"]["door"]["label"] == "open")
    until(lambda: "zone_state" in Path("door.jsonl").read_text())


def test_a_robot_in_python(reader):
    record("mug.mp4", clip("mug", frames=6))
    save("table.jpg", TABLE)
    reader.swaps = {"Camera(0)": f"Camera({save('camera.jpg', show('mug', at=(480, 240)))!r})"}
    reader.follow("robot.md")

    centre = json.loads(f"[{reader.output('teach').removeprefix('A ball is at ').strip('()\n')}]")
    assert centre == pytest.approx([400, 300], abs=20)
    assert float(reader.output("Steer").removeprefix("Steer")) == pytest.approx(0.5, abs=0.15)


def test_a_fleet(broker, reader, until):
    record("mug.mp4", clip("mug", frames=6))
    camera = save("camera.jpg", show("mug"))
    reader.swaps = {"--camera 0": f"--camera {camera}", "mqtt://broker.lan": broker.address}
    reader.follow("fleet.md")

    until(lambda: state(reader)["label"] == "mug")


def test_a_device_in_service(broker, reader, until):
    reader.swaps = {
        "rtsp://admin:secret@camera.lan/stream": save("camera.jpg", show("mug")),
        "mqtt://broker.lan": broker.address,
    }
    reader.follow("service.md")

    assert json.loads(reader.output("healthz"))["status"] != "failing"
    assert "edge_learn_classes 0" in reader.output("metrics")
    assert json.loads(reader.output("lessons"))["status"] == "finished"
    assert names("edge-learn/memory.edge") == {"mug"}
    assert load_certificate(Path("cert.pem"), Path("key.pem"))
    until(lambda: b"mug" in broker.retained().get("edge-learn/devices/bench-1/state", b""))


def test_evaluate_on_core50(reader, monkeypatch):
    monkeypatch.setattr("edge.evaluation.features.cache_folder", Path.cwd)
    for session, (thing, name) in itertools.product((1, 3), {1: "mug", 6: "bottle"}.items()):
        picture = show(name, turn=session / 20)[100:380, 180:460]
        save(f"data/core50/C_{session:02}_{thing:02}_000.png", picture)
    reader.follow("core50.md")

    assert "dyson-sgd" in Path("core50.html").read_text("utf-8")
    assert "product" in reader.output("--every")
    results = json.loads(reader.output("mine.py"))["results"]
    assert [each["last"] for each in results] == [100, 100]
