"""`edge-learn test`'s sums and words, on answers that are made up."""

import json
from html import escape
from types import SimpleNamespace

import pytest
from PIL import Image

from edge import EdgeError
from edge.results import Detection, Prediction
from edge.trial import run_trial
from edge.trial.advice import advice
from edge.trial.report import as_html
from edge.trial.words import as_lines

ODD = "a&lt;b $x"


class Oracle:
    """In place of the networks: a picture's red level picks its objects, surest first."""

    def __init__(self, *scenes):
        self.scenes, self.caution = scenes, 0.5
        self.classifier = SimpleNamespace(names=["mug", "cup", ODD])

    def predict_all(self, pictures):
        for picture in pictures:
            found = [Detection(*each) for each in self.scenes[picture[0, 0, 0]]]
            sure = tuple(each for each in found if each.score >= self.caution)
            best, score, box = found[0].label, found[0].score, found[0].box
            yield Prediction(best if sure else None, best, score, box, objects=sure)


def save(path, number, size=(64, 48)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, (number, 0, 0)).save(path)


@pytest.fixture
def folders(tmp_path):
    answers = [("mug", "mug", 0.95), ("mug", "mug", 0.6), ("mug", "cup", 0.8), ("mug", "mug", 0.4)]
    answers += [("Cup", ODD, 0.6), ("Cup", "mug", 0.2)]
    for number, (folder, _, _) in enumerate(answers):
        save(tmp_path / folder / f"{number}.png", number)
    (tmp_path / "notes.txt").write_text("Taken on Monday.")
    return Oracle(*([(name, score, (5, 5, 40, 40))] for _, name, score in answers)), tmp_path


def test_folders_are_scored_with_strangers_apart(folders):
    trial = run_trial(*folders)
    figures = trial.figures()
    headline = {key: figures[key] for key in ("top1", "right", "wrong", "silent")}
    assert headline == {"top1": 75, "right": 50, "wrong": 25, "silent": 25}
    assert (figures["strangers"], figures["strangers_silent"]) == (["Cup"], 50)
    assert figures["classes"]["mug"] == {"right": 2, "wrong": 1, "missed": 1, "false": 0}
    assert {(it["truth"], it["said"]) for it in figures["confusions"]} == {
        ("mug", "cup"),
        ("Cup", ODD),
    }
    assert (len(figures["faults"]), trial.pictures) == (3, {})
    assert "Did you mean 'cup'" in advice(trial)[0]
    assert "Right 50.0%, Wrong 25.0%" in as_lines(trial)[1]


def test_other_cautions_give_what_a_run_at_them_does(folders):
    oracle, folder = folders
    rows = run_trial(oracle, folder).figures()["cautions"]
    assert [row["right"] for row in rows] == [75, 75, 50, 25, 25]
    for row in rows:
        oracle.caution = row["caution"]
        assert row.items() <= run_trial(oracle, folder).figures().items()


def test_the_report_holds_every_wrong_picture_and_names_stay_text(folders):
    page = as_html(run_trial(*folders, for_report=True))
    assert page.count('src="data:image/jpeg') == page.count("src=") == 3
    assert escape(ODD) in page and ODD not in page.replace(escape(ODD), "")


def test_boxes_are_scored_in_the_pixels_of_the_original(tmp_path):
    save(tmp_path / "0.png", 0, (2560, 1280))  # which is read at half size
    marks = [(1, 0), (1, 200), (1, 400), (2, 600)]
    coco = {
        "images": [{"id": 0, "file_name": "0.png"}],
        "categories": [{"id": 1, "name": "mug"}, {"id": 2, "name": "cat"}],
        "annotations": [
            {"image_id": 0, "category_id": c, "bbox": [x, 0, 100, 100]} for c, x in marks
        ],
    }
    (tmp_path / "annotations.json").write_text(json.dumps(coco))
    said = [("mug", 0.9, 0), ("cup", 0.8, 100), ("cup", 0.6, 900), ("mug", 0.4, 200)]
    oracle = Oracle([(name, score, (x, 0, x + 50, 50)) for name, score, x in said])
    trial = run_trial(oracle, tmp_path, for_report=True)
    figures = trial.figures()
    assert [figures[key] for key in ("precision", "recall", "f1")] == [33.3] * 3
    assert [row["recall"] for row in figures["cautions"]] == [66.7, 66.7, 33.3, 33.3, 33.3]
    assert (figures["strangers"], oracle.caution) == (["cat"], 0.5)
    assert "mug taken for cup; false cup; mug missed" in as_html(trial)


def test_an_unreadable_picture_is_reported_and_an_empty_memory_refused(folders):
    (oracle, folder), errors = folders, []
    (folder / "mug" / "0.png").write_text("not a picture")
    assert len(run_trial(oracle, folder, on_error=errors.append).cases) == 5
    assert "0.png" in str(*errors)
    oracle.classifier.names = []
    with pytest.raises(EdgeError, match="memory is empty"):
        run_trial(oracle, folder)
