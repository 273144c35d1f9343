import io
import shutil
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from edge import EdgeError
from edge.sources import read_picture, read_still

pytestmark = pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Image size")

CORNERS = np.array([[(220, 30, 30), (30, 200, 30)], [(30, 30, 220), (128, 128, 128)]], np.uint8)
UPRIGHT = CORNERS.repeat(48, axis=0).repeat(64, axis=1)


def saved(image, kind, **options):
    file = io.BytesIO()
    if kind == "HEIF":
        pytest.importorskip("pillow_heif").from_pillow(image).save(file, **options)
    else:
        image.save(file, kind, **options)
    return io.BytesIO(file.getvalue())


def assert_like(rgb, expected):
    assert rgb.dtype == np.uint8
    assert rgb.shape == expected.shape
    assert np.abs(rgb.astype(int) - expected).mean() < 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "BMP", "GIF"])
def test_every_format_gives_the_same_picture(kind):
    assert_like(read_picture(saved(Image.fromarray(UPRIGHT), kind)), UPRIGHT)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied_once(kind, orientation):
    image = Image.fromarray(UPRIGHT)
    exif = image.getexif()
    exif[0x0112] = orientation
    expected = np.array(ImageOps.exif_transpose(image))
    frame = read_still(saved(Image.fromarray(UPRIGHT), kind, exif=exif.tobytes()))
    assert_like(frame.rgb, expected)
    assert frame.size == expected.shape[1::-1]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_broken_exif_does_not_spoil_a_sound_picture(kind):
    file = saved(Image.fromarray(UPRIGHT), kind, exif=b"Exif\0\0nonsense here")
    assert_like(read_picture(file), UPRIGHT)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    assert_like(read_picture(saved(Image.fromarray(UPRIGHT).convert("CMYK"), kind)), UPRIGHT)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("PNG", np.uint8(100)),
        ("PNG", np.uint16(100 * 257)),
        ("TIFF", np.uint16(100 * 257)),
        ("PPM", np.uint16(100 * 257)),
        ("PNG", np.uint16(100 * 4095 / 255)),
        ("TIFF", np.float32(100 / 255)),
    ],
)
def test_greys_of_any_depth_are_scaled(kind, value):
    rgb = read_picture(saved(Image.fromarray(np.full((4, 6), value)), kind))
    assert np.array_equal(rgb, np.full((4, 6, 3), 100))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_is_white(mode):
    image = Image.new("RGBA", (2, 1), (0, 0, 0, 0))
    image.putpixel((1, 0), (0, 0, 0, 255))
    assert read_picture(saved(image.convert(mode), "PNG")).tolist() == [[[255] * 3, [0] * 3]]


def test_a_colour_profile_is_honoured_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    image = Image.fromarray(UPRIGHT)
    assert_like(read_picture(saved(image, "PNG", icc_profile=swapped)), UPRIGHT[..., ::-1])
    assert_like(read_picture(saved(image, "PNG", icc_profile=b"broken")), UPRIGHT)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_reduced_picture_gives_boxes_in_the_original(kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    file = saved(Image.fromarray(UPRIGHT).resize((1280, 960)), kind, exif=exif)
    frame = read_still(file, at_least=200)
    assert frame.rgb.shape == (320, 240, 3)
    assert frame.size == (960, 1280)
    assert frame.in_original((10, 20, 240, 320)) == (40, 80, 960, 1280)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF", "BMP", "GIF"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
def test_a_truncated_picture_is_refused_by_name(kind, kept, tmp_path, capfd):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    options = {"compression": "tiff_lzw"} if kind == "TIFF" else {}
    whole = saved(Image.fromarray(noise), kind, **options).getvalue()
    path = tmp_path / "größe 写真.JPG"
    path.write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(EdgeError, match=r"größe 写真\.JPG is .*damaged"):
        read_picture(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("side", [16_000, 100_000])
def test_an_absurd_size_is_refused_from_the_header(side):
    png = saved(Image.new("L", (1, 1)), "PNG").getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    forged = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    with pytest.raises(EdgeError, match="250 megapixels"):
        read_picture(io.BytesIO(forged))


def test_a_200_megapixel_photo_is_read():
    frame = read_still(saved(Image.new("L", (16320, 12240), 90), "JPEG"), at_least=640)
    assert frame.size == (16320, 12240)
    assert frame.rgb.shape == (765, 1020, 3)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(EdgeError, match=r"gone\.jpg: No such file"):
        read_picture(tmp_path / "gone.jpg")


@pytest.mark.skipif(not shutil.which("convert"), reason="needs ImageMagick")
@pytest.mark.parametrize("options", ["12", "12 -compress lzw", "16 -endian MSB", "32", "14"])
def test_a_deep_grey_tiff_is_as_bright_as_its_original_or_refused_for_its_depth(options, tmp_path):
    grey = Image.fromarray(UPRIGHT).convert("L")
    grey.save(tmp_path / "a.png")
    subprocess.run(f"convert a.png -depth {options} a.tif".split(), cwd=tmp_path, check=True)
    if options == "14":
        with pytest.raises(EdgeError, match="14 bits"):
            read_picture(tmp_path / "a.tif")
    else:
        assert_like(read_picture(tmp_path / "a.tif"), np.array(grey.convert("RGB")))


def test_reducing_in_strips_leaves_no_seam():
    noise = np.random.default_rng(0).integers(0, 256, (1501, 1000, 3), np.uint8)
    image = Image.fromarray(noise)
    assert np.array_equal(read_picture(image, at_least=300), np.array(image.reduce(3)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
@pytest.mark.parametrize(
    ("size", "megabytes", "answer"),
    [
        ((8000, 8000), 150, "(8000, 8000) 255"),
        ((8000, 8000), 30, "too large for the memory"),
    ],
)
def test_a_huge_transparent_picture_takes_little_memory(size, megabytes, answer, tmp_path):
    Image.new("1", size).save(tmp_path / "a.png", transparency=0)
    program = f"""
import resource, psutil
from edge.sources import read_still
cap = psutil.Process().memory_info().vms + {megabytes} * 10**6
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
frame = read_still({str(tmp_path / "a.png")!r}, at_least=640)
print(frame.size, frame.rgb.min())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert answer in (done.stdout + done.stderr).splitlines()[-1]


def test_a_ribbon_is_reduced_by_its_area():
    assert read_picture(Image.new("L", (10, 10_000)), at_least=10).shape == (2500, 3, 3)
