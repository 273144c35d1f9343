import numpy as np
import pytest
from PIL import Image

from edge import EdgeError
from edge.sources import as_frames, as_picture


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "webp"])
def test_a_path_and_a_pillow_image_give_the_same_upright_picture(ending, tmp_path):
    path, exif = tmp_path / f"a.{ending}", Image.Exif()
    exif[0x0112] = 6
    Image.linear_gradient("L").resize((64, 32)).save(path, exif=exif)
    upright = as_picture(path)
    assert upright.shape == (64, 32, 3)
    assert upright[0, 0, 0] > 200 > 50 > upright[0, -1, 0]
    with Image.open(path) as image:
        for given in (str(path), image, image, image.convert("RGBA")):
            assert np.array_equal(as_picture(given), upright)


def test_one_or_many_of_any_kind_become_frames(clip, tmp_path):
    array, image = np.zeros((4, 6, 3), np.uint8), Image.new("P", (6, 4))
    image.save(tmp_path / "a.png")
    for one in (array, image, tmp_path / "a.png", str(tmp_path / "a.png"), tmp_path, array[None]):
        assert [(frame.size, frame.seconds) for frame in as_frames(one)] == [((6, 4), None)]
    assert len(list(as_frames(iter([array, clip, image])))) == 52


def test_what_is_not_one_picture_is_named(clip, tmp_path):
    Image.new("RGB", (6, 4)).save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as closed:
        pass
    for given, message in (
        (clip, "is a video"),
        (tmp_path / "gone.jpg", "No such file"),
        (closed, "closed"),
        (np.zeros((4, 6)), r"float64 \[4, 6\]"),
        (None, "NoneType"),
    ):
        with pytest.raises(EdgeError, match=message):
            as_picture(given)
