import json
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from click.testing import CliRunner

from edge.cli import main
from edge.cli.secrets import read_secret
from edge.memory import Memory

ROOT = Path(__file__).parents[2]


@pytest.fixture
def live(start, shots):
    def launch(*words, **memory):
        camera = "--camera", shots / "mug.avi"
        return start(*camera, "--port", 0, "--no-browser", *words, **memory)

    return launch


def connect(link):
    return httpx.Client(base_url=link.split()[-1], trust_env=False, timeout=60)


def test_a_part_taught_at_one_bench_is_named_and_announced_at_another(
    live, broker, tmp_path, until
):
    fleet = "--broker", broker.address, "--fleet", "workshop"
    first = live(*fleet)
    second = live(*fleet, "--name", "bench/2", "--events", "-", memory=tmp_path / "second.edge")
    with broker.spy() as (_, heard), connect(first.stdout.readline()) as client:
        name = 'mug/#+"{{ 1 }}'
        client.post(
            "/api/lessons", json={"name": name, "frames": 6, "wait": True}
        ).raise_for_status()
        appeared = json.loads(second.stdout.readline())
        assert (appeared["event"], appeared["name"], appeared["device"]) == (
            "appeared",
            name,
            "bench/2",
        )
        root = "edge-learn/devices/bench%2F2"
        assert json.loads(until(lambda: dict(heard).get(f"{root}/events"))) == appeared
        assert not any("mug" in topic for topic, _ in heard)

        broker.stop()
        until(lambda: client.get("/healthz").json()["status"] == "degraded")
        until(lambda: client.get("/api/state").json()["label"] == name)
    broker.start()
    until(lambda: f"{root}/lines" in broker.retained())
    retained = broker.retained()
    configs = [
        json.loads(retained[topic]) for topic in retained if topic.startswith("homeassistant/")
    ]
    configs = [config for config in configs if config["device"]["name"] == "bench/2"]
    assert len({config["unique_id"] for config in configs}) == 4
    assert {config["state_topic"] for config in configs} == {f"{root}/state", f"{root}/objects"}
    assert json.loads(retained[f"{root}/state"]) == {"name": name, "camera_lost": False}
    assert name in [each["name"] for each in json.loads(retained[f"{root}/objects"])]

    second.send_signal(signal.SIGTERM)
    assert json.loads(second.communicate(timeout=60)[0].splitlines()[-1])["reason"] == "stopped"
    assert second.returncode == 0
    assert broker.retained()[f"{root}/status"] == b"offline"


def test_with_no_broker_named_it_connects_nowhere_and_follows_other_commands(
    live, memory, run, until
):
    process = live()
    with connect(process.stdout.readline()) as client:
        until(lambda: client.get("/api/state").json()["label"] == "mug")
        run("rename", "mug", "cup")
        client.post("/api/lessons", json={"name": "other", "frames": 1, "wait": True})
        run("forget", "other")
        run("forget", "bottle")
        until(lambda: [c["name"] for c in client.get("/api/state").json()["classes"]] == ["cup"])
        ports = {each.laddr.port for each in psutil.Process(process.pid).net_connections()}
        assert ports == {client.base_url.port}


def test_a_broker_with_no_fleet_gets_events_and_no_lessons(live, memory, broker, until):
    process = live("--broker", broker.address, "--name", "a")
    until(lambda: b"mug" in broker.retained().get("edge-learn/devices/a/state", b""))
    process.kill()
    until(lambda: broker.retained()["edge-learn/devices/a/status"] == b"offline")
    assert not any("/fleets/" in topic for topic in broker.retained())


def test_a_kept_token_is_shown_once_and_outlasts_a_restart(live, tmp_path):
    file, links = tmp_path / "token", []
    for _ in range(2):
        process = live("--host", "0.0.0.0", "--token-file", file)
        links.append(httpx.URL(process.stdout.readline().split()[-1]))
        with connect(f"http://127.0.0.1:{links[-1].port}") as client:
            assert client.get("/healthz").status_code == 401
            assert client.get("/healthz", params=links[0].params).status_code == 200
        process.terminate()
        assert file.read_text().strip() not in "".join(process.communicate(timeout=60))
    assert [bool(link.params) for link in links] == [True, False]
    assert file.stat().st_mode & 0o077 == 0


def test_sync_shares_a_memory_with_no_camera(run, memory, broker, tmp_path):
    fleet = ["sync", "--broker", broker.address, "--fleet", "workshop"]
    assert run(*fleet).exit_code == 0
    result = CliRunner().invoke(main, [*fleet, "--memory", str(tmp_path / "new.edge")])
    assert result.stdout == "Level with the fleet. Classes known: 2.\n"
    assert Memory(tmp_path / "new.edge").classes == Memory(memory).classes
    broker.stop()
    assert "cannot be reached" in run(*fleet).stderr.splitlines()[-1]


def test_a_password_on_the_command_line_is_refused_and_not_repeated(refused):
    line = refused("sync", "--broker", "mqtt://me:hunter2@127.0.0.1:1", "--fleet", "a")
    assert "EDGE_LEARN_BROKER_PASSWORD" in line
    assert "hunter2" not in line


@pytest.mark.parametrize("saved", [b"pass word", b"pass word\r\n\r\n", b"\xef\xbb\xbfpass word \r"])
def test_a_secret_is_read_as_editors_save_it(tmp_path, saved):
    (tmp_path / "secret").write_bytes(saved)
    assert read_secret(tmp_path / "secret") == "pass word"


@pytest.mark.parametrize(
    "saved", [b"", b"one\ntwo", "hunter2".encode("utf-16"), b"\xe9", b"x" * 5000]
)
def test_a_secret_that_is_in_doubt_is_refused(tmp_path, refused, saved):
    (file := tmp_path / "secret").write_bytes(saved)
    words = "--broker", "me@127.0.0.1:1", "--fleet", "a", "--broker-password-file", file
    assert str(file) in refused("sync", *words)


def test_the_environment_gives_options_and_the_command_line_outranks_it(memory, tmp_path):
    def names(variable, *words):
        result = CliRunner().invoke(main, [*map(str, words)], env={"EDGE_LEARN_MEMORY": variable})
        return [each["name"] for each in json.loads(result.stdout)]

    other = str(tmp_path / "other.edge")
    assert names(f"{memory}\r", "classes", "--json") == ["bottle", "mug"]
    assert names(other, "classes", "--json", "--memory", memory) == ["bottle", "mug"]
    assert names(other, "--memory", memory, "classes", "--json") == ["bottle", "mug"]


def test_a_bad_variable_is_named():
    result = CliRunner().invoke(main, [], env={"EDGE_LEARN_PORT": "eighty"})
    assert "EDGE_LEARN_PORT" in result.stderr


def test_predict_prints_events_for_a_video(run, memory, shots, refused):
    lines = run("predict", shots / "mug.avi", shots / "mug.avi", "--events").stdout.splitlines()
    events = list(map(json.loads, lines))
    kinds = [(each["event"], each["name"]) for each in events]
    assert kinds == [("appeared", "mug"), ("left", "mug")] * 2
    assert events[0]["frame"] == events[2]["frame"] < events[1]["frame"] == events[3]["frame"]
    assert "needs videos" in refused("predict", shots / "mug.png", "--events")


def test_a_correction_is_given_and_undone(run, memory, shots):
    def label():
        return json.loads(run("predict", shots / "mug.png", "--json").stdout)["label"]

    assert (
        run("correct", "blue mug", shots / "mug.png").stdout == "Corrected 1 frame to blue mug.\n"
    )
    assert label() == "blue mug"
    assert run("undo").stdout == 'Undid the correction to "blue mug".\n'
    assert label() == "mug"


def test_health_speaks_draws_and_spares_a_memory(run, memory, tmp_path, refused):
    assert "Nothing needs doing" in run("health", "--map", tmp_path / "map.svg").stdout
    assert "<title>bottle</title>" in (tmp_path / "map.svg").read_text()
    assert json.loads(run("health", "--json").stdout)["plasticity"]["verdict"] == "neither"
    assert "is a memory" in refused("health", "--map", memory)


def test_the_example_runs_an_exported_classifier_as_predict_does(
    run, memory, shots, tmp_path, refused
):
    assert "is a memory" in refused("export", "classifier", "--out", memory)
    assert run("export", "classifier", "--out", tmp_path / "c.onnx").exit_code == 0
    pictures = [shots / "mug.png", shots / "bottle.png"]
    command = [sys.executable, ROOT / "examples" / "run_classifier.py", tmp_path / "c.onnx"]
    done = subprocess.run([*command, *pictures], capture_output=True, text=True, check=True)
    expected = map(json.loads, run("predict", *pictures, "--json").stdout.splitlines())
    for found, answer in zip(map(json.loads, done.stdout.splitlines()), expected, strict=True):
        assert found["label"] == answer["label"]
        assert found["score"] == pytest.approx(answer["score"], abs=0.05)
    assert done.stderr == ""


def test_an_empty_memory_is_not_exported(refused, tmp_path):
    assert "knows no class" in refused("export", "classifier", "--out", tmp_path / "c.onnx")
