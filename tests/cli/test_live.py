import signal
import socket
from pathlib import Path

import httpx
import pytest


@pytest.fixture
def live(start, shots):
    def launch():
        process = start("--camera", shots / "mug.avi", "--port", 0, "--no-browser")
        link = process.stdout.readline().split()[-1]
        assert link.startswith("http://127.0.0.1:")
        return process, httpx.Client(base_url=link, trust_env=False, timeout=60)

    return launch


def test_a_lesson_outlives_a_killed_process(live, until):
    process, client = live()
    with client:
        lesson = client.post("/api/lessons", json={"name": "mug", "frames": 12, "wait": True})
    assert lesson.json()["status"] == "finished"
    process.kill()

    _, client = live()
    with client:
        until(lambda: client.get("/api/state").json()["label"] == "mug")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_with_a_viewer_and_a_lesson(stop, live, known):
    process, client = live()
    with client, client.stream("GET", "/video"):
        client.post("/api/lessons", json={"name": "mug", "frames": 3000}).raise_for_status()
        process.send_signal(stop)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 0
    assert [line.split()[0] for line in errors.splitlines()] == ["Running", "Watching"]
    assert known() == {}


def test_a_port_in_use_is_refused_before_the_model_loads(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("--camera", "demo", "--port", port)
    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: Port {port} is in use.")
    assert result.stderr.count("\n") == 1


@pytest.mark.skipif(not Path("/proc").exists() or Path("/dev/video0").exists(), reason="a camera")
def test_with_no_camera_it_offers_the_demo(refused):
    assert "--camera demo" in refused("--port", 0)


def test_a_mistyped_camera_is_refused_without_its_password(refused):
    line = refused("--port", 0, "--camera", "admin:secret@missing.mp4")
    assert "no camera or file" in line
    assert "secret" not in line


def test_cameras_take_layouts_in_turn_from_the_environment(start, shots, tmp_path, monkeypatch):
    (layout := tmp_path / "my belt.toml").write_text("[lines.gate]\nfrom = [9, 0]\nto = [9, 99]")
    monkeypatch.setenv("EDGE_LEARN_CAMERA", f"belt={shots / 'mug.png'}\n{shots / 'bottle.png'}")
    monkeypatch.setenv("EDGE_LEARN_LAYOUT", str(layout))
    link = start("--port", 0, "--no-browser").stdout.readline().split()[-1]
    with httpx.Client(base_url=link, trust_env=False, timeout=60) as client:
        states = [client.get(f"/api/state?camera={name}").json() for name in ("belt", "bottle.png")]
    assert [state["lines"] for state in states] == [{"gate": {}}, {}]


def test_a_mistyped_layout_is_refused_before_the_model_loads(run, tmp_path):
    (layout := tmp_path / "layout.toml").write_text("[zones.door]\nbxo = [0, 0, 9, 9]")
    result = run("--camera", "demo", "--port", 0, "--layout", layout)
    assert (result.exit_code, result.stderr.count("\n"), "bxo" in result.stderr) == (1, 1, True)
