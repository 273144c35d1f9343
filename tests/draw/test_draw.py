from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from edge import EdgeError
from edge.draw import draw, lettering
from edge.draw.files import Drawings
from edge.draw.film import Film
from edge.draw.overlay import LINE, RIGHT, WRONG, colour_of
from edge.layout import Layout, Line, Reading, Zone, ZoneReading
from edge.results import Detection, Prediction
from edge.sources import Frame, open_files

WHITE = 255, 255, 255


def test_objects_zones_and_lines_are_drawn_in_their_places_on_a_copy():
    frame = Frame(np.zeros((300, 400, 3), np.uint8), (800, 600))
    mug = Detection("mug", 0.9, (20, 40, 100, 120))
    kits = {
        "a": Zone((400, 0, 600, 200), expect={}),
        "b": Zone((400, 300, 600, 500), expect={"m": 1}),
    }
    layout = Layout(kits, {"gate": Line((700, 0), (700, 600))})
    reading = Reading({name: ZoneReading.of(zone, []) for name, zone in kits.items()}, {"gate": {}})
    drawn = draw(frame, Prediction(objects=(mug,)), layout, reading)
    assert not frame.rgb.any()
    places = (20, 80), (200, 30), (200, 180), (350, 250), (360, 150), (60, 80)
    expected = [colour_of("mug"), RIGHT, WRONG, LINE, LINE, (0, 0, 0)]
    assert [tuple(drawn[y, x]) for x, y in places] == expected


def test_a_long_name_on_a_tiny_picture_is_cut_to_fit():
    found = Prediction(objects=(Detection("m" * 80, 1, (0, 0, 3, 2)),))
    assert draw(np.zeros((2, 3, 3), np.uint8), found).any()


def test_letters_beyond_ascii_come_from_the_system_and_a_lack_is_reported(caplog):
    if not any(any(Path(it).rglob("DejaVuSans.ttf")) for it in lettering.FONT_FOLDERS):
        pytest.skip("needs the DejaVu fonts")
    strips = [lettering.label(text, 20, WHITE).tobytes() for text in "éèжяλπאב"]
    assert len(set(strips)) == len(strips) and not caplog.text
    lettering.label("a\U0003fffd", 20, WHITE)
    assert "No font here can draw" in caplog.text


def test_a_film_keeps_its_frames_times_and_colours(tmp_path):
    film, times = Film(path := tmp_path / "12:30.mp4"), [0, 0.1, 0.2, 0.7, 0.8]
    for seconds in times:
        film.add(np.full((51, 75, 3), (200, 40, 90), np.uint8), seconds)
    film.close()
    with open_files([path]) as read:
        frames = list(read)
    assert [frame.seconds for frame in frames] == pytest.approx(times)
    assert np.abs(frames[-1].rgb.astype(int) - (200, 40, 90)).max() < 5
    with av.open(f"file:{path}") as file:
        (stream,) = file.streams
        assert (stream.cctx.name, stream.cctx.pix_fmt, file.duration) == (
            "h264",
            "yuv420p",
            900_000,
        )
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.fixture
def photos(tmp_path):
    for name in "a/1.jpg", "a/1.bmp", "b/1.png":
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8)).save(tmp_path / "in" / name)
    return tmp_path / "in"


def test_every_input_gets_a_copy_of_its_own(photos, tmp_path):
    with Drawings(tmp_path / "out", [photos]) as drawings, open_files([photos]) as frames:
        for frame in frames:
            drawings.add(frame, frame.rgb)
    written = {path.relative_to(tmp_path / "out").as_posix() for path in tmp_path.glob("out/*/*")}
    assert written == {"a/1.jpg", "a/1-2.jpg", "b/1.png"}


@pytest.mark.parametrize(
    ("given", "out", "message"),
    [
        (".", ".", "overwrite the input"),
        ("a/1.jpg", "b/../a/1.jpg", "overwrite the input"),
        (".", "one.jpg", "3 inputs"),
        ("a/1.jpg", "one.mp4", "can be drawn as .jpg"),
    ],
)
def test_a_place_that_would_not_do_is_refused_first(photos, given, out, message):
    with pytest.raises(EdgeError, match=message):
        Drawings(photos / out, [photos / given])
