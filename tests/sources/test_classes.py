import logging
import shutil
import zipfile

import pytest

from edge import EdgeError
from edge.sources import list_classes, list_lesson


@pytest.fixture(params=["folder", "zip"])
def make(request, tmp_path):
    def made(names):
        for name in names.split(","):
            (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "set" / name).touch()
        if request.param == "zip":
            return shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
        return tmp_path / "set"

    return made


def stems(path, *part):
    found = list_classes(path, *part)
    return {name: "".join(file.parts[-1][-5] for file in found[name]) for name in found}


@pytest.mark.parametrize(
    ("training", "other"),
    [("train", "valid"), ("Train", "VAL"), ("training_set", "test_set"), ("x/train", "x/test")],
)
def test_a_split_set_gives_the_classes_of_one_part_and_says_so(training, other, make, caplog):
    caplog.set_level(logging.INFO)
    path = make(f"{training}/mug/1.jpg,{training}/cup/2.jpg,{other}/mug/3.jpg,README.txt")
    assert stems(path) == {"cup": "2", "mug": "1"}
    assert "the training part" in caplog.text
    assert stems(path, "test") == {"mug": "3"}


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        ("train/mug/1.jpg,train/cup/2.jpg", {"cup": "2", "mug": "1"}),
        ("train/mug/1.jpg,test/2.jpg,runs/3.png", {"mug": "1"}),
        ("train/1.jpg,bus/2.jpg", {"bus": "2", "train": "1"}),
        ("train/day/1.jpg,bus/day/2.jpg", {"bus": "2", "train": "1"}),
        ("valid/1.jpg,invalid/2.jpg", {"invalid": "2", "valid": "1"}),
        ("train/1.jpg", {"train": "1"}),
        ("Class 1-!-0.jpg,Class 1-!-1.jpg,b-!-0.jpg,manifest.json", {"Class 1": "01", "b": "0"}),
    ],
)
def test_classes_are_told_from_parts(names, classes, make):
    assert stems(make(names)) == classes


@pytest.mark.parametrize("names", ["1.jpg", "train/1.jpg,valid/2.jpg"])
def test_pictures_in_no_class_are_refused(names, make):
    with pytest.raises(EdgeError, match=r"no folders of classes.*--dataset"):
        list_classes(make(names))


def test_a_yolo_set_is_not_taught_as_a_class_called_images(make):
    with pytest.raises(EdgeError, match="--dataset"):
        list_classes(make("train/images/1.jpg,train/labels/1.txt,valid/images/2.jpg"))


def test_a_zipped_folder_of_classes_keeps_names_that_macos_wrote(tmp_path):
    path = tmp_path / "lessons.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in ("lessons/caf__/1.jpg", "lessons/mug/2.jpg", "__MACOSX/lessons/._mug"):
            archive.writestr(name, "")
    path.write_bytes(path.read_bytes().replace(b"caf__", "café".encode()))
    assert stems(path) == {"café": "1", "mug": "2"}


def test_a_project_is_not_taught_as_one_class(tmp_path):
    with zipfile.ZipFile(tmp_path / "project.tm", "w") as archive:
        for name in ("on/off-!-0.jpg", "idle-!-0.jpg", "manifest.json"):
            archive.writestr(name, "")
    assert list(list_classes(tmp_path / "project.tm")) == ["idle", "on/off"]
    with pytest.raises(EdgeError, match=r"project of 2 classes.*--folders"):
        list_lesson([tmp_path / "project.tm"])


def test_a_link_to_a_folder_above_is_not_followed_and_others_are(tmp_path):
    for name in ("set/cup/1.jpg", "store/mug/2.jpg", "more/3.jpg"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    links = {
        "set/cup/up": "..",
        "set/cup/top": "../..",
        "set/cup/more": "../../more",
        "set/self": ".",
        "set/mug": "../store/mug",
        "store/mug/back": "../../set",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)
    assert stems(tmp_path / "set") == {"cup": "13", "mug": "2"}
