import os
import shutil
import sys
import threading
import zipfile

import numpy as np
import pytest
from PIL import Image

from edge import EdgeError
from edge.sources import list_folders, list_media, list_pictures, open_files

# Uncompressed, with the header first, so that a sound file ends in zeros.
SILENCE = "-f lavfi -i anullsrc=d=3 -c:v copy -c:a pcm_s16le -movflags +faststart"
PAUSE = r"-vf select=lt(n\,10)+gt(n\,44) -fps_mode vfr"


def read(*paths, **options):
    with open_files(paths, **options) as frames:
        return list(frames)


def test_a_folder_is_listed_as_a_person_would(tmp_path):
    wanted = ["2.jpg", "10.JPG", "a/größe 1.HEIC", "B.png"]
    litter = [".DS_Store", "._2.jpg", "Thumbs.db", "notes.txt", "__MACOSX/2.jpg", ".git/a.png"]
    for name in [*wanted, *litter, "clip.MOV"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_folders(tmp_path) == [tmp_path / "a"]
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert list_pictures(tmp_path) == [tmp_path / name for name in wanted]
    assert list_media(tmp_path) == [tmp_path / name for name in [*wanted, "clip.MOV"]]


def test_an_empty_or_missing_input_is_refused(tmp_path):
    with pytest.raises(EdgeError, match="holds no pictures or videos"):
        read(tmp_path)
    with pytest.raises(EdgeError, match="does not exist"):
        read(tmp_path / "gone")


def test_an_empty_path_does_not_mean_the_current_folder(tmp_path, monkeypatch):
    Image.new("RGB", (8, 8)).save(tmp_path / "1.png")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(EdgeError, match="empty"):
        read("")


def test_a_video_gives_every_frame_in_rgb_with_its_time(clip):
    frames = read(clip)
    assert [frame.index for frame in frames] == list(range(50))
    assert [frame.seconds for frame in frames] == pytest.approx([i / 25 for i in range(50)])
    assert frames[0].rgb[20, 20] == pytest.approx([255, 0, 0], abs=8)


def test_a_large_video_is_reduced(clip):
    frame = read(clip, at_least=60)[0]
    assert (frame.rgb.shape, frame.size) == ((60, 80, 3), (160, 120))


def test_a_video_is_turned_upright(clip, tmp_path):
    # A phone held upright writes this matrix into the track's header.
    video = bytearray(clip.read_bytes())
    matrix = video.index(b"tkhd") + 44
    turned = (0, 1 << 16, 0, -1 << 16, 0)
    video[matrix : matrix + 20] = b"".join(n.to_bytes(4, "big", signed=True) for n in turned)
    (tmp_path / "phone.MOV").write_bytes(video)
    frame = read(tmp_path / "phone.MOV")[0]
    assert frame.size == (120, 160)
    assert frame.rgb[20, 100] == pytest.approx([255, 0, 0], abs=8)


@pytest.mark.parametrize(
    ("ending", "options"),
    [
        ("mp4", "-c copy"),
        ("mp4", "-c copy -movflags +faststart"),
        ("mp4", "-c copy -movflags frag_keyframe+empty_moov"),
        ("mov", "-c copy"),
        ("mkv", "-c copy"),
        ("avi", "-c:v mjpeg"),
        ("flv", "-c copy"),
        ("wmv", ""),
    ],
)
@pytest.mark.parametrize("zero_filled", [False, True])
def test_a_truncated_video_is_an_error(ending, options, zero_filled, clip, ffmpeg, tmp_path, capfd):
    path = tmp_path / f"cut.{ending}"
    ffmpeg("-i", clip, *options.split(), path)
    assert len(read(path)) == 50
    size = path.stat().st_size
    os.truncate(path, int(size * 0.8))
    if zero_filled:  # as a copy leaves it that reserved its space and was then cut off
        os.truncate(path, size)
    with pytest.raises(EdgeError, match=f"cut.{ending} is truncated"):
        read(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "command", "count"),
    [
        ("trimmed.mp4", "-ss 1 -i CLIP -c copy", 25),
        ("long sound.mkv", "-i CLIP -f lavfi -i sine=d=5 -c:v copy -c:a aac", 50),
        ("live.mkv", "-i CLIP -c copy -live 1", 50),
        ("long sound.flv", "-i CLIP -f lavfi -i sine=d=5", 50),
        ("long sound.wmv", "-i CLIP -f lavfi -i sine=d=5", 50),
        ("paused.avi", f"-i CLIP {PAUSE}", 15),
        ("paused.mkv", f"-i CLIP -f lavfi -i anullsrc=d=2 -c:a pcm_s16le {PAUSE}", 15),
        ("paused.ts", f"-i CLIP -f lavfi -i sine=d=2 {PAUSE}", 15),
        ("late.mkv", "-i CLIP -c copy -output_ts_offset 100", 50),
        ("broadcast.wmv", "-i CLIP -seekable 0", 50),
        ("stuffed.mpg", "-i CLIP -c:v mpeg2video -b:v 8M -minrate 8M -maxrate 8M -bufsize 1M", 50),
        ("black.avi", "-i CLIP -vf lutrgb=0:0:0 -c:v rawvideo -pix_fmt bgr24", 50),
        ("raw.264", "-i CLIP -c copy -f h264", 50),
        ("raw.H265", "-i CLIP -preset ultrafast -x265-params log-level=none -f hevc", 50),
        ("stream.ts", "-i CLIP -c copy", 50),
        ("silent.mov", f"-i CLIP {SILENCE}", 50),
        ("silent and trimmed.mov", f"-ss 1 -i CLIP {SILENCE}", 25),
    ],
)
def test_a_sound_video_with_a_wrong_frame_count_is_read(
    name, command, count, clip, ffmpeg, tmp_path, caplog
):
    ffmpeg(*(clip if word == "CLIP" else word for word in command.split()), tmp_path / name)
    assert len(read(tmp_path / name)) == count
    assert not caplog.text


@pytest.mark.parametrize("trailer", [b"SEFHtrailing data of the maker", bytes(9000)], ids=len)
def test_a_trailer_or_padding_is_not_truncation(clip, tmp_path, trailer):
    (tmp_path / "phone.mp4").write_bytes(clip.read_bytes() + trailer)
    assert len(read(tmp_path / "phone.mp4")) == 50


def test_damage_in_the_middle_does_not_end_a_video(clip, ffmpeg, tmp_path, capfd, caplog):
    path = tmp_path / "scratched.mp4"
    ffmpeg("-i", clip, "-g", 5, path)
    video = bytearray(path.read_bytes())
    middle = len(video) // 3
    video[middle : middle + 3000] = bytes(3000)
    path.write_bytes(video)
    assert read(path)[-1].seconds == pytest.approx(49 / 25, abs=0.1)
    assert "scratched.mp4 is damaged in places" in caplog.text
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("content", [b"", b"not a video"])
def test_what_is_not_a_video_is_refused_quietly(content, tmp_path, capfd):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(EdgeError, match="not a video"):
        read(tmp_path / "a.mp4")
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", ["12:30.mp4", "100%03d.mp4", "写真.MP4", "caf\udce9.mp4"])
def test_any_file_name_will_do(name, clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip, name)
    assert len(read(name)) == 50


def test_a_bad_file_raises_in_its_turn_or_is_reported(tmp_path):
    for name in ("1.png", "3.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    (tmp_path / "2.png").touch()
    with open_files([tmp_path]) as frames:
        assert next(frames).source.endswith("1.png")
        with pytest.raises(EdgeError, match=r"2\.png"):
            next(frames)
    errors = []
    assert [f.source[-5:] for f in read(tmp_path, on_error=errors.append)] == ["1.png", "3.png"]
    assert len(errors) == 1


def test_leaving_early_reads_no_further_and_leaves_no_thread(clip, tmp_path):
    errors, threads = [], set(threading.enumerate())
    with open_files([clip, tmp_path / "gone"], on_error=errors.append) as frames:
        next(frames)
    assert not errors
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize(
    ("ending", "noise"),
    [(ending, False) for ending in ("mp4", "mkv", "avi", "flv", "wmv", "ts", "ogv", "h264")]
    + [(ending, True) for ending in ("mp4", "mkv", "avi", "flv", "wmv", "ts")],
)
def test_a_video_with_most_of_its_middle_lost_is_an_error(ending, noise, clip, ffmpeg, tmp_path):
    path = tmp_path / f"hollow.{ending}"
    sound = ["-f", "lavfi", "-i", "sine=d=3"] if ending == "avi" else []
    ffmpeg("-i", clip, *sound, "-g", 10, path)
    video = bytearray(path.read_bytes())
    start, lost = len(video) // 5, len(video) * 7 // 10
    video[start : start + lost] = np.random.default_rng(0).bytes(lost) if noise else bytes(lost)
    path.write_bytes(video)
    with pytest.raises(EdgeError, match=f"hollow.{ending} is (truncated or )?damaged"):
        read(path)


@pytest.mark.parametrize(
    "options",
    [
        "-vf scale=out_color_matrix=bt709 -colorspace bt709",
        "-vf scale=out_range=full -color_range pc",
        "-vf scale=out_color_matrix=bt2020,setparams=color_trc=arib-std-b67:color_primaries=bt2020"
        " -colorspace bt2020nc -pix_fmt yuv420p10le",
        "-flags +ildct",
    ],
)
def test_a_video_keeps_its_colours_however_they_are_stored(options, clip, ffmpeg, tmp_path):
    ffmpeg("-i", clip, "-frames:v", 2, *options.split(), tmp_path / "a.mp4")
    whole, halved = (read(tmp_path / "a.mp4", at_least=side)[0].rgb for side in (None, 60))
    assert whole[20, 20] == pytest.approx([255, 0, 0], abs=8)
    assert halved[10, 10] == pytest.approx([255, 0, 0], abs=8)


def test_sound_alone_is_not_a_video(ffmpeg, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "a.mp4")
    with pytest.raises(EdgeError, match="not a video"):
        read(tmp_path / "a.mp4")


def test_a_zip_is_read_as_its_folder_would_be(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    with zipfile.ZipFile(tmp_path / "mug.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("mug/10.png", "mug\\2.png", "__MACOSX/mug/._2.png", "notes.txt"):
            archive.write(tmp_path / "a.png", name)
    frames = read(tmp_path / "mug.ZIP")
    expected = [str(tmp_path / "mug.ZIP" / "mug" / name) for name in ("2.png", "10.png")]
    assert [(frame.source, frame.seconds) for frame in frames] == [(n, None) for n in expected]
    assert len(read(tmp_path)) == 1  # a zip beside its unpacked copy is not read twice


@pytest.mark.parametrize(
    ("member", "spoil", "message"),
    [
        ("a.txt", bytes, "holds no pictures"),
        ("a.mp4", bytes, r"holds the video a\.mp4\. Unpack"),
        ("a.png", bytes, r"a\.zip.a\.png is empty, damaged or not a picture"),
        ("a.png", lambda whole: whole[:50], "truncated, damaged or not a zip"),
        ("a.png", lambda whole: whole.replace(b"words", b"wards"), r"a\.png is damaged"),
    ],
)
def test_a_bad_zip_is_explained(member, spoil, message, tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, "words")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(EdgeError, match=message):
        read(path)
