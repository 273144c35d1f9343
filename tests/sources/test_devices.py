"""No webcam is at hand, so a stand-in for cv2.VideoCapture acts as OpenCV's source does."""

import itertools
import os
import subprocess
import sys
import threading
import types

import numpy as np
import pytest

from edge import EdgeError
from edge.sources import Camera, devices


def webcam(reads, opened=True):
    return types.SimpleNamespace(isOpened=lambda: opened, read=reads.__next__, release=lambda: None)


GOOD, DAMAGED = (True, np.full((4, 6, 3), (0, 0, 255), np.uint8)), (False, None)


def test_a_damaged_frame_does_not_lose_a_webcam_and_silence_does(monkeypatch):
    reads = itertools.chain([DAMAGED, GOOD, DAMAGED, GOOD], itertools.repeat(DAMAGED))
    monkeypatch.setattr(devices.cv2, "VideoCapture", lambda *_: webcam(reads))
    frames = devices.device_frames(57, "camera 57", threading.Event())
    assert [next(frames).rgb[0, 0].tolist() for _ in range(2)] == [[255, 0, 0]] * 2
    monkeypatch.setattr(devices, "SILENCE_SECONDS", 0.05)
    with pytest.raises(EdgeError, match="camera 57"):
        next(frames)


def test_macos_is_asked_on_the_main_thread_until_the_user_allows_it(monkeypatch):
    threads = []

    def capture(*_):
        threads.append(threading.current_thread())
        return webcam(itertools.repeat(GOOD), threads.count(threading.main_thread()) >= 3)

    monkeypatch.setattr(devices, "sys", types.SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(devices, "PERMISSION_PAUSE", 0)
    monkeypatch.setattr(devices.cv2, "VideoCapture", capture)
    with Camera(0) as camera:
        assert camera.newer_than(None).size == (6, 4)
    threads.clear()
    monkeypatch.setattr(devices, "PERMISSION_TRIES", 2)
    with pytest.raises(EdgeError, match="privacy settings"), Camera(0):
        pass


def test_windows_hardware_transforms_are_off_before_opencv_loads():
    name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
    program = f"""
import os, sys
def spy(event, details):
    if event == "import" and details[0] == "cv2":
        print(os.environ.get({name!r}))
sys.addaudithook(spy)
from edge.sources import Camera
"""
    clean = {key: value for key, value in os.environ.items() if key != name}
    assert subprocess.check_output([sys.executable, "-c", program], env=clean).split()[0] == b"0"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
@pytest.mark.parametrize("driver", ["unicam-image", "rp1-cfe-csi2_ch0"])
def test_a_pi_camera_is_not_called_busy(driver, tmp_path, monkeypatch):
    (tmp_path / "null").mkdir()
    (tmp_path / "null" / "name").write_text(driver)
    monkeypatch.setattr(devices, "DRIVERS", tmp_path)
    with pytest.raises(EdgeError, match=r"ribbon camera\. Use --camera pi"), Camera("/dev/null"):
        pass
