"""What a memory keeps, on real weights and composed pictures."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenes import AWAY, HOME, PROPS, clip, show

from edge import EdgeError, Recogniser
from edge.backbone.cards import MODELS

FORMATS = Path(__file__).parents[1] / "memory" / "formats"


def test_order_reloading_and_forgetting_change_no_answer(knows_two, path):
    pictures = [show("mug", AWAY), show("vase")]

    def scores(recogniser):
        return [score for each in recogniser.predict_all(pictures) for _, score in each.ranking]

    expected = pytest.approx(scores(knows_two), abs=1e-4)
    assert scores(Recogniser(path)) == expected
    knows_two.forget("mug")
    knows_two.teach("ball", show("ball"))
    knows_two.teach("mug", clip("mug"))
    knows_two.forget("ball")
    assert scores(knows_two) == expected


@pytest.mark.parametrize(
    "choice",
    [
        {"learner": "ncm"},
        {"learner": "slda"},
        {"learner": "dyson-sgd"},
        {"width": 512},
        {"backbone": "resnet18"},
    ],
)
def test_other_learners_and_backbones_are_named_by_the_memory(tmp_path, knows_two, path, choice):
    first = Recogniser(tmp_path / "other.edge", **choice)
    for name in ("mug", "bottle"):
        first.teach(name, clip(name, frames=6))
    again = Recogniser(tmp_path / "other.edge")
    labels = [again.predict(picture).label for picture in (show("mug"), show("bottle"), HOME)]
    assert labels == ["mug", "bottle", None]
    with pytest.raises(EdgeError, match=f"Drop --{next(iter(choice))}"):
        Recogniser(path, **choice)


def test_a_learner_with_a_buffer_is_refused(tmp_path):
    with pytest.raises(EdgeError, match="keeps every frame"):
        Recogniser(tmp_path / "knn.edge", learner="knn")


@pytest.mark.parametrize("stored", sorted(FORMATS.glob("*.edge")))
def test_a_memory_of_each_released_format_still_answers(blank, path, stored):
    shutil.copy(stored, path)
    blank.refresh()
    assert [(c.name, c.frames) for c in blank.classes] == [("ball", 1), ("mug", 10)]
    assert blank.undo() == 'forgetting "bottle"'
    for name in ("mug", "bottle", "ball"):
        assert blank.predict(show(name, AWAY)).label == name


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_memory_that_vanishes_is_missed_and_still_answers(knows_two, path, spoil):
    good = path.read_bytes()
    spoil(path)
    for use in (knows_two.refresh, lambda: knows_two.teach("ball", show("ball"))):
        with pytest.raises(EdgeError, match="deleted or emptied"):
            use()
    assert knows_two.predict(show("mug")).label == "mug"
    path.write_bytes(good)
    knows_two.refresh()


def test_a_damaged_class_is_named_and_the_others_answer(knows_two, path, contents, damage):
    shutil.copy(path, backup := path.with_name("backup.edge"))
    damage(knows_two.memory, contents(knows_two.memory)["mug"][1][0])
    opened = Recogniser(path)
    assert [opened.predict(show(name)).label for name in ("mug", "bottle")] == [None, "bottle"]
    assert ['"mug" is damaged' in notice for notice in opened.notices] == [True]
    opened.merge(backup)
    assert (opened.predict(show("mug")).label, opened.notices) == ("mug", [])


def test_real_photos_taught_in_format_1_are_named_as_they_were(blank, path):
    """The pinned cosines are checked in test_format1.py. Scores have since been calibrated."""
    shutil.copy(FORMATS / "photos/1.edge", path)
    blank.refresh()
    for pin in json.loads((FORMATS / "photos/pins.json").read_text()):
        photo = np.asarray(Image.open(MODELS / f"sample-{pin['photo']}.jpg").convert("RGB"))
        (top, left), (bottom, right) = np.outer([0.03, 0.97], photo.shape[:2]).astype(int)
        answer = blank.predict(photo[top:bottom, left:right])
        assert answer.label in (pin["label"], None)
        if pin["scores"].get(pin["label"], 0) > 0.9:
            assert answer.label == pin["label"]
            assert answer.score > 0.8


def test_merged_devices_answer_as_one_that_was_taught_everything(blank, tmp_path):
    lessons = [("mug", clip("mug")[:7]), ("mug", clip("mug")[3:]), ("bottle", clip("bottle")[:5])]
    devices = [Recogniser(tmp_path / f"{number}.edge") for number in range(2)]
    for number, lesson in enumerate(lessons):
        blank.teach(*lesson)
        devices[number % 2].teach(*lesson)
    devices[0].merge(devices[1].memory.path)
    for name in PROPS:
        one, merged = (each.predict(show(name, AWAY)) for each in (blank, devices[0]))
        assert dict(merged.ranking) == pytest.approx(dict(one.ranking), abs=2e-3)
