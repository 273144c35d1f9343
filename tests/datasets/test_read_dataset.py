import json
import logging

import numpy as np
import pytest
from PIL import Image

from edge import EdgeError
from edge.datasets import read_dataset
from edge.sources import read_picture

BOXES = [[20, 10, 60, 50], [100, 0, 200, 100]]
NAMES = ["nut", "größe 2"]
YOLO = "0 0.2 0.3 0.2 0.4\n1 0.75 0.5 0.5 1.0\n"
CLASSES = "nut\ngröße 2\n"
YAML = "train: ../train/images\nval: ../valid/images\nnc: 2\nnames: ['nut', 'größe 2']\n"
PICTURE = None


def coco(name="a.jpg", size=(200, 100), boxes=BOXES, crowd=0, **more):
    annotations = [
        {"image_id": 0, "category_id": n, "bbox": [x0, y0, x1 - x0, y1 - y0], "iscrowd": crowd}
        for n, (x0, y0, x1, y1) in enumerate(boxes, 1)
    ]
    return json.dumps(
        {
            "images": [{"id": 0, "file_name": name, "width": size[0], "height": size[1]}],
            "categories": [{"id": n, "name": name} for n, name in enumerate(["parts", *NAMES])],
            "annotations": annotations,
        }
        | more
    )


def voc(name="a.jpg", size=(200, 100), difficult=0):
    objects = "".join(
        f"<object><name>{label}</name><difficult>{difficult}</difficult>"
        "<part><name>thread</name><bndbox><xmin>1</xmin></bndbox></part>"
        f"<bndbox><xmin>{x0}</xmin><xmax>{x1}.0</xmax><ymin>{y0}</ymin><ymax>{y1}</ymax></bndbox>"
        "</object>"
        for label, (x0, y0, x1, y1) in zip(NAMES, BOXES, strict=True)
    )
    return (
        f"<annotation><filename>{name}</filename><path>C:\\old\\{name}</path>"
        f"<size><width>{size[0]}</width><height>{size[1]}</height></size>{objects}</annotation>"
    )


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is PICTURE:
            Image.new("RGB", (200, 100)).save(root / name)
        else:
            (root / name).write_text(content, "utf-8", newline="")
    return root


# In each, the first file is the picture to learn from, and any second picture is held out.
EXPORTS = {
    "Roboflow COCO": {
        "train/a.jpg": PICTURE,
        "valid/a.jpg": PICTURE,
        "train/_annotations.coco.json": coco().replace("40, 40]", '"40.00", "40.00"]'),
        "valid/_annotations.coco.json": coco(),
        "README.roboflow.txt": "Parts - v2\n",
    },
    "Roboflow YOLO": {
        "train/images/a_jpg.rf.01.jpg": PICTURE,
        "test/images/a_jpg.rf.01.jpg": PICTURE,
        "train/labels/a_jpg.rf.01.txt": YOLO.strip(),
        "test/labels/a_jpg.rf.01.txt": YOLO,
        "data.yaml": YAML,
        "README.dataset.txt": "# Parts\n",
    },
    "Roboflow Darknet": {
        "train/a.jpg": PICTURE,
        "train/a.txt": YOLO,
        "train/_darknet.labels": CLASSES,
    },
    "Roboflow VOC": {
        "Train/a.jpg": PICTURE,
        "Valid/a.jpg": PICTURE,
        "Train/a.xml": voc(),
        "Valid/a.xml": voc(),
    },
    "Label Studio COCO": {
        "images/0f3a-a.jpg": PICTURE,
        "result.json": coco("..\\..\\label-studio\\media\\upload\\1\\0f3a-a.jpg"),
    },
    "Label Studio YOLO": {
        "images/a.png": PICTURE,
        "labels/a.txt": YOLO,
        "classes.txt": CLASSES,
        "notes.json": '{"categories": [{"id": 0, "name": "nut"}], "info": {}}',
    },
    "Label Studio VOC": {"images/a.jpg": PICTURE, "Annotations/a.xml": voc()},
    "CVAT COCO": {
        "images/Train/a.jpg": PICTURE,
        "images/Validation/a.jpg": PICTURE,
        "annotations/instances_Train.json": coco(),
        "annotations/instances_Validation.json": coco(),
        "annotations/person_keypoints_Train.json": coco(),
    },
    "CVAT COCO with a test subset": {
        "images/default/a.jpg": PICTURE,
        "images/Test/a.jpg": PICTURE,
        "annotations/instances_default.json": coco(),
        "annotations/instances_Test.json": coco(),
    },
    "CVAT YOLO": {
        "obj_train_data/a.PNG": PICTURE,
        "obj_train_data/a.txt": YOLO,
        "obj.names": CLASSES,
        "train.txt": "data/obj_train_data/a.PNG\n",
    },
    "CVAT Ultralytics outlines and tracks": {
        "images/train/a.jpg": PICTURE,
        "images/val/b.jpg": PICTURE,
        "labels/train/a.txt": "0 0.1 0.1 0.3 0.2 0.2 0.5\n1 0.75 0.5 0.5 1.0 7\n",
        "labels/val/b.txt": YOLO,
        "data.yaml": "names:\n  1: größe 2\n  0: nut\npath: .\ntrain: train.txt\n",
    },
    "CVAT Ultralytics poses": {
        "images/a.jpg": PICTURE,
        "labels/a.txt": YOLO.replace("\n", " 0.2 0.3 2 0 0 0\n"),
        "data.yaml": YAML + "kpt_shape: [2, 3]\n",
    },
    "CVAT VOC": {
        "JPEGImages/a.jpg": PICTURE,
        "JPEGImages/b.jpg": PICTURE,
        "SegmentationClass/a.png": PICTURE,
        "Annotations/a.xml": voc(),
        "Annotations/b.xml": voc("b.jpg"),
        "ImageSets/Main/train.txt": "a\n",
        "ImageSets/Main/val.txt": "b\n",
        "ImageSets/Main/trainval.txt": "a\nb\n",
        "ImageSets/Main/nut_train.txt": "a  1\n",
        "labelmap.txt": "# label:color_rgb:parts:actions\nnut:128,0,0::\n",
    },
    "labelImg VOC, renamed": {"new.JPG": PICTURE, "new.xml": voc("IMG_1.jpg", (0, 0))},
    "labelImg YOLO on Windows": {
        "a.jpg": PICTURE,
        "a.txt": "\ufeff" + YOLO.replace("\n", "\r\n\r\n"),
        "classes.txt": "\ufeff" + CLASSES.replace("\n", " \r\n"),
    },
    "labelImg, both forms": {"a.jpg": PICTURE, "a.xml": voc(), "a.txt": YOLO},
    "one file for both parts": {
        "train2017/a.jpg": PICTURE,
        "all.json": coco("train2017/a.jpg").replace(": 0", ": 0.0"),
    },
}


@pytest.mark.parametrize("export", EXPORTS)
def test_every_tools_export_gives_the_same_boxes(export, tmp_path, caplog):
    files = EXPORTS[export]
    pictures = [tmp_path / name for name in files if files[name] is PICTURE][:2]
    write(tmp_path, files)
    for part, path in (("train", pictures[0]), ("test", pictures[-1]), ("valid", pictures[-1])):
        (found,) = read_dataset(tmp_path, part)
        assert (found.path, found.names, found.hidden.tolist()) == (path, NAMES, [False] * 2)
        assert found.boxes == pytest.approx(np.array(BOXES))
    assert not [record for record in caplog.records if record.levelno > logging.INFO]


def test_the_part_is_said_and_can_be_given_as_the_folder(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    read_dataset(write(tmp_path, EXPORTS["Roboflow YOLO"]))
    assert caplog.messages == [f"Reading the training part of {tmp_path}."]
    assert read_dataset(tmp_path / "test")[0].names == NAMES


def test_crowds_and_difficult_objects_are_hidden(tmp_path):
    for name, text in (("a.json", coco(crowd=1)), ("a.xml", voc(difficult=1))):
        root = write(tmp_path / name[2:], {"a.jpg": PICTURE, name: text})
        assert read_dataset(root)[0].hidden.tolist() == [True, True]


def test_an_empty_scene_is_kept_and_an_unlabelled_one_reported(tmp_path, caplog):
    pictures = dict.fromkeys(["a.jpg", "b.jpg", "c.jpg"], PICTURE)
    write(tmp_path, pictures | {"a.txt": YOLO, "b.txt": "", "data.yaml": "names: [no, 007]"})
    full, empty = read_dataset(tmp_path)
    assert (full.names, empty.names, empty.boxes.shape) == (["no", "007"], [], (0, 4))
    assert "no labels: 1" in caplog.text
    assert "c.jpg" in caplog.text


def test_rounding_is_clipped_and_a_stray_click_left_out(tmp_path, caplog):
    write(tmp_path, {"a.jpg": PICTURE, "a.json": coco(boxes=[[5, 5, 5, 5], [201, 101, -1, 9]])})
    (found,) = read_dataset(tmp_path)
    assert (found.names, found.boxes.tolist()) == (NAMES[1:], [[0, 9, 200, 100]])
    assert "no area" in caplog.text


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("drawn", ["as stored", "upright", "in Label Studio"])
def test_boxes_land_on_the_object_in_a_turned_photo(orientation, drawn, tmp_path):
    photo, exif = Image.new("L", (200, 100)), Image.Exif()
    photo.paste(255, BOXES[0])
    exif[0x0112] = orientation
    photo.save(tmp_path / "a.png", exif=exif)
    upright = Image.fromarray(read_picture(tmp_path / "a.png")).getbbox()
    text = {
        "as stored": coco("a.png", boxes=BOXES[:1]),
        "upright": coco("a.png", (100, 200), [upright]),
        "in Label Studio": coco("a.png", boxes=[upright], info={"contributor": "Label Studio"}),
    }[drawn]
    assert read_dataset(write(tmp_path, {"a.json": text}))[0].boxes.tolist() == [list(upright)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no boxes in"),
        ({"a.json": coco("gone.jpg")}, r"a\.json labels the picture gone\.jpg, which is missing"),
        ({"b.xml": voc("gone.jpg")}, r"gone\.jpg, which is missing"),
        ({"gone.txt": YOLO, "classes.txt": CLASSES}, "picture gone, which is missing"),
        ({"train/a.json": coco("b.jpg"), "test/b.jpg": PICTURE}, r"b\.jpg, which is missing"),
        ({"train/b.jpg": PICTURE, "test/b.xml": voc()}, "no boxes in the training part"),
        ({"a.json": coco(boxes=[[150, 0, 210, 9]])}, r"'nut' at 150, 0, 210, 9, outside a\.jpg"),
        ({"a.json": coco(boxes=[[0, 0, float("nan"), 9]])}, "outside"),
        ({"a.txt": "0 40 30 40 40", "classes.txt": CLASSES}, "outside"),
        ({"a.json": coco(size=(400, 200))}, "as 400 x 200, and it is 200 x 100"),
        ({"a.xml": voc(size=(100, 200))}, "as 100 x 200, and it is 200 x 100"),
        ({"a.json": coco(), "a.jpg": "words"}, "not a picture"),
        ({"a.json": coco()[:-9]}, "not whole COCO JSON"),
        ({"a.json": coco(categories=[])}, "category 1"),
        ({"a.json": coco(images=[])}, "image 0"),
        ({"a.json": coco(), "b.json": coco()}, "labelled twice"),
        ({"a.png": PICTURE, "a.txt": YOLO, "classes.txt": CLASSES}, "could mean"),
        ({"a.xml": voc()[:-9]}, "not whole XML"),
        ({"a.xml": voc().replace("60.0", "60,0")}, "'60,0' for bndbox/xmax"),
        ({"a.xml": voc().replace("nut", " ")}, "no name"),
        ({"a.txt": YOLO}, "Nothing names the classes"),
        ({"a.txt": YOLO, "classes.txt": "nut"}, "line 2, has class 1"),
        ({"a.txt": YOLO.replace(".", ","), "classes.txt": CLASSES}, "line 1, is '0 0,2"),
        ({"a.txt": YOLO, "data.yaml": "names: [nut"}, "not valid YAML"),
        ({f"{n}.xml": voc(f"{n}.jpg") for n in range(5)}, r"2\.jpg.* And 2 more\.$"),
    ],
)
def test_a_fault_is_named(files, message, tmp_path):
    with pytest.raises(EdgeError, match=message):
        read_dataset(write(tmp_path / "set", {"a.jpg": PICTURE} | files))


def test_what_is_no_folder_is_refused(tmp_path):
    for path in ("", tmp_path / "gone", write(tmp_path, {"set.zip": ""}) / "set.zip"):
        with pytest.raises(EdgeError, match="is not a folder"):
            read_dataset(path)


@pytest.mark.parametrize("scene", ["billiards", "boards", "desk"])
def test_real_scenes_keep_every_box(scene, data):
    folder = data / "scenes" / scene
    stated = json.loads((folder / "teach" / "annotations.json").read_text())["annotations"]
    found = read_dataset(folder)
    assert {picture.path.parent.name for picture in found} == {"teach"}
    assert sum(len(picture.boxes) for picture in found) == len(stated)
    assert sum(picture.hidden.sum() for picture in found) == sum(a["iscrowd"] for a in stated)
