import json
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest
from PIL import Image


def answers(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_what_was_taught_is_named(memory, run, known, shots):
    assert known() == {"bottle": 12, "mug": 12}
    result = run("predict", shots / "mug.png", shots / "bottle.png", "--json")
    mug, bottle = answers(result)
    assert list(mug) == ["source", "frame", "label", "best", "score", "box", "objects"]
    assert (mug["source"], mug["frame"]) == (str(shots / "mug.png"), 0)
    assert (mug["label"], bottle["label"]) == ("mug", "bottle")
    assert 0 < mug["score"] <= 1
    assert result.stderr.startswith("Running ")
    assert run("predict", shots / "mug.png").stdout.startswith(f"{shots / 'mug.png'}: mug (")


def test_each_video_is_smoothed_apart_and_pictures_not_at_all(memory, run, shots):
    video, picture = shots / "mug.avi", shots / "bottle.png"
    lines = answers(run("predict", video, video, picture, "--json"))
    assert [line["frame"] for line in lines] == [*range(12), *range(12), 0]
    assert lines[:12] == lines[12:24]
    assert [line["label"] for line in lines[-2:]] == ["mug", "bottle"]


def test_the_box_is_in_pixels_of_the_upright_original(memory, run, shots, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    with Image.open(shots / "mug.png") as small:
        sideways = small.resize((2560, 1920)).transpose(Image.Transpose.ROTATE_90)
    sideways.save(tmp_path / "phone.JPG", exif=exif, quality=95)
    plain, phone = answers(run("predict", shots / "mug.png", tmp_path / "phone.JPG", "--json"))
    assert [edge / 4 for edge in phone["box"]] == pytest.approx(plain["box"], abs=64)


def test_an_empty_memory_answers_null(run, shots):
    result = run("predict", shots / "mug.png", "--json")
    assert [(line["label"], line["best"]) for line in answers(result)] == [(None, None)]
    assert "memory is empty" in result.stderr


def test_a_bad_picture_among_many_is_reported_and_the_rest_answered(memory, run, shots, tmp_path):
    (tmp_path / "cut\n.png").write_bytes((shots / "mug.png").read_bytes()[:5000])
    inputs = shots / "mug.png", tmp_path / "cut\n.png", tmp_path / "gone", shots / "bottle.png"
    result = run("predict", *inputs, "--json")
    assert result.exit_code == 1
    assert [line["best"] for line in answers(result)] == ["mug", "bottle"]
    cut, gone = (line for line in result.stderr.splitlines() if line.startswith("Error: "))
    assert "cut\\n.png is truncated" in cut
    assert "gone does not exist" in gone


def test_a_video_and_a_picture_add_to_a_known_class(memory, run, known, shots):
    result = run("teach", " mug ", shots / "mug.avi", shots / "mug.png")
    assert result.stdout.startswith("Taught mug from 13 frames.\n")
    assert known() == {"bottle": 12, "mug": 25}


def test_a_poor_lesson_is_stored_with_advice(run, known, shots, tmp_path):
    with Image.open(shots / "mug.png") as picture:
        picture.point(lambda value: value // 16).save(tmp_path / "night.png")
    result = run("teach", "mug", tmp_path / "night.png")
    assert result.exit_code == 0
    assert "dark" in result.stdout.lower()
    assert known() == {"mug": 1}


def test_one_bad_file_in_any_folder_teaches_nothing(memory, refused, tmp_path, shots):
    for name in ("a", "b"):
        (tmp_path / "more" / name).mkdir(parents=True)
        shutil.copy(shots / "mug.png", tmp_path / "more" / name)
    (tmp_path / "more" / "b" / "z.jpg").write_text("no picture")
    assert "z.jpg" in refused("teach", "--folders", tmp_path / "more")


def test_a_failed_first_lesson_leaves_no_memory(refused, shots, tmp_path):
    (tmp_path / "cut.avi").write_bytes((shots / "mug.avi").read_bytes()[:-9000])
    assert "truncated" in refused("teach", "mug", tmp_path / "cut.avi")
    assert "name is empty" in refused("teach", " ", shots / "mug.png")
    assert "does not exist" in refused("teach", "mug", tmp_path / "gone.jpg")
    assert "holds no folders" in refused("teach", "--folders", shots / "lessons" / "mug")


@pytest.mark.parametrize("words", [[], ["mug"], ["mug", "--folders", "lessons"]])
def test_teach_wants_a_name_and_inputs_or_folders(run, words):
    result = run("teach", *words)
    assert result.exit_code == 2
    assert "NAME and at least one INPUT" in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_lesson_ends_quietly_and_stores_nothing(stop, memory, start, shots, taught):
    process = start("teach", "cup", *[shots / "mug.avi"] * 500)
    assert process.stderr.readline().startswith("Running ")
    process.send_signal(stop)
    assert process.communicate(timeout=60) == ("", "")
    assert process.returncode == 128 + stop
    assert memory.read_bytes() == taught


STOPPED_IN_A_FINALISER = """
import signal, sys, time, weakref
from edge.cli import main

@main.command()
def wait():
    weakref.finalize(set(), signal.raise_signal, int(sys.argv[1]))
    for _ in range(1000):
        time.sleep(0.01)

main(["wait"])
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_that_lands_in_a_finaliser_is_not_lost(stop):
    words = [sys.executable, "-c", STOPPED_IN_A_FINALISER, str(int(stop))]
    ended = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (128 + stop, "")


def test_a_closed_pipe_ends_predict_quietly(memory, start, shots):
    process = start("predict", "--json", *[shots / "mug.avi"] * 500)
    assert json.loads(process.stdout.readline())["frame"] == 0
    process.stdout.close()
    process.wait(timeout=60)
    assert [line.split()[0] for line in process.stderr] == ["Running"]


def test_a_split_set_teaches_the_classes_of_its_training_part(run, known, shots, tmp_path):
    for part, name in (("Train", "mug"), ("Train", "bottle"), ("valid", "mug")):
        (tmp_path / "set" / part / name).mkdir(parents=True)
        shutil.copy(shots / f"{name}.png", tmp_path / "set" / part / name)
    assert "the training part" in run("teach", "--folders", tmp_path / "set").stderr
    assert known() == {"bottle": 1, "mug": 1}


def test_a_teachable_machine_project_and_a_zip_are_taught(run, known, shots, tmp_path):
    with zipfile.ZipFile(tmp_path / "project.tm", "w") as project:
        for name in ("mug", "bottle"):
            project.write(shots / "lessons" / name / "0.jpg", f"{name}-!-0.jpg")
        project.writestr("manifest.json", '{"type": "image"}')
    with zipfile.ZipFile(tmp_path / "mug-samples.zip", "w") as samples:
        samples.write(shots / "lessons" / "mug" / "9.jpg", "0.jpg")
    run("teach", "--folders", tmp_path / "project.tm")
    run("teach", "mug", tmp_path / "mug-samples.zip")
    assert known() == {"bottle": 1, "mug": 2}
