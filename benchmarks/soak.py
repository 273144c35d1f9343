"""Run a device with two cameras against a real RTSP server and broker, and keep disturbing it.

    python benchmarks/soak.py [--minutes 30] [--rate 10]

Both cameras show the composed demo scene. "shelf" is an RTSP stream of four objects, in a zone that
expects them all. "bench" shows them in turn, swinging over a line, in a zone that is taken or free.
Each round of about a minute gives lessons and a correction, forgets a class, edits a layout, stops
and starts the stream and the broker, and abandons a viewer and a listener. It needs ffmpeg,
mediamtx and mosquitto.
"""

import argparse
import collections
import itertools
import json
import socket
import tempfile
import time
from pathlib import Path

import psutil
from services import device, mosquitto, rtsp, until

from edge import Recogniser
from edge.draw.film import Film
from edge.layout import Line, Zone, save_line, save_zone
from edge.sources import Frame
from edge.sources.demo import EMPTY_SECONDS, HEIGHT, SHOWN_SECONDS, WIDTH, Scene

NAMES = "mug", "bottle", "ball", "vase"
TURN = SHOWN_SECONDS + EMPTY_SECONDS
KIT = Zone((0, 150, WIDTH, HEIGHT), expect=dict.fromkeys(NAMES, 1))
DESK = Zone((80, 60, 560, 420), states=("taken", "free"))
COLUMNS = (
    *("minute", "RSS MB", "threads", "files", "file kB", "shelf fps", "bench fps"),
    *("appeared", "crossed", "zone events", "stream back, s", "broker back, s"),
)


def prepare(folder, rate):
    """Write the memory, the two layouts and the shelf's video."""
    scene, recogniser = Scene(), Recogniser(folder / "m.edge")
    starts = [TURN * turn + 1 for turn in range(len(NAMES))]
    for name, start in zip(NAMES, starts, strict=True):
        recogniser.teach(name, (scene.at(start + step / 2) for step in range(16)))
    for state, times in {"taken": starts, "free": [SHOWN_SECONDS]}.items():
        recogniser.teach(state, [DESK.crop(Frame(scene.at(it), (WIDTH, HEIGHT))) for it in times])
    save_zone(folder / "shelf.toml", "kit", KIT)
    save_zone(folder / "bench.toml", "desk", DESK)
    save_line(folder / "bench.toml", "gate", Line((WIDTH // 2, 0), (WIDTH // 2, HEIGHT)))
    film = Film(folder / "shelf.mp4")
    for step in range(8 * rate):
        film.add(scene.at(TURN * len(NAMES) + 1 + step / rate), step / rate)
    film.close()


def disturb(client, number, stream, broker):
    """Return the seconds that the stream and the broker took to be back in use."""

    def state(camera="shelf"):
        time.sleep(0.05)
        return client.get("/api/state", params={"camera": camera}).json()

    def post(route, **body):
        client.post(f"/api/{route}", json=body).raise_for_status()

    def in_view():
        return [each for each in state()["objects"] if each["label"] in NAMES]

    found = []
    until(lambda: found.extend(in_view()) or found)
    post("lessons", name=found[0]["label"], box=found[0]["box"], frames=5, wait=True)
    post("lessons", name=f"passing {number}", frames=5, wait=True)
    post("corrections", name=f"passing {number}", box=found[0]["box"])
    post("forget", name=f"passing {number}")
    post("zones", name="corner", box=[0, 0, 100 + number % 100, 400])
    for route in ("/api/health", "/metrics"):
        client.get(route).raise_for_status()

    address = client.base_url.host, client.base_url.port
    with socket.create_connection(address) as viewer, socket.create_connection(address) as listener:
        for connection, route in ((viewer, "/video?draw=true"), (listener, "/api/events")):
            connection.sendall(f"GET {route} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        stream.stop()
        broker.stop()
        until(lambda: state()["camera"]["lost"] and not state()["broker"]["connected"])
        before = state("bench")["frames"]
        time.sleep(12)  # long enough for the retries to have slowed right down
        if state()["objects"]:
            raise SystemExit("A lost camera showed a stale name.")
        if state("bench")["frames"] == before:
            raise SystemExit("A lost camera stalled the other.")
    stream.start()
    recognising = until(lambda: len(in_view()) > 1)
    broker.start()
    return recognising, until(lambda: state()["broker"]["connected"])


def figures(process, client, folder):
    """Return what must not grow, then the frame rates and the events so far."""
    cameras = (client.get("/api/state", params={"camera": it}) for it in ("shelf", "bench"))
    lines = (folder / "events").read_text().split("\n")[:-1]
    events = collections.Counter(json.loads(line)["event"] for line in lines)
    return (
        *(process.memory_info().rss // 10**6, process.num_threads(), process.num_fds()),
        (folder / "m.edge").stat().st_size // 1000,
        *(state.json()["fps"] for state in cameras),
        *(events["appeared"], events["crossed"], events["zone_state"] + events["zone_counts"]),
    )


def soak(folder, minutes, stream, broker):
    words = ["--broker", broker.address, "--fleet", "soak", "--events", folder / "events"]
    for name, source in {"shelf": stream.address, "bench": "demo"}.items():
        words += ["--camera", f"{name}={source}", "--layout", folder / f"{name}.toml"]
    with device(folder / "m.edge", *words) as (live, client):
        process, start = psutil.Process(live.pid), time.monotonic()
        print(*COLUMNS, sep="  ")
        for number in itertools.count():
            delays = disturb(client, number, stream, broker)
            time.sleep(max(0, start + 60 * min(number + 1, minutes) - time.monotonic()))
            passed = (time.monotonic() - start) / 60
            row = zip((passed, *figures(process, client, folder), *delays), COLUMNS, strict=True)
            print(*(f"{round(n, 1):{len(title)}}" for n, title in row), sep="  ", flush=True)
            if passed >= minutes:
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=int, default=10, help="the stream's frames a second")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        prepare(folder := Path(scratch), args.rate)
        with rtsp(folder, folder / "shelf.mp4", args.rate) as stream, mosquitto(folder) as broker:
            soak(folder, args.minutes, stream, broker)


if __name__ == "__main__":
    main()
