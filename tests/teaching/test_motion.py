import cv2
import numpy as np
import pytest

from edge.teaching.motion import Motion


def room(seed):
    noise = np.random.default_rng(seed).integers(0, 200, (24, 32, 3), np.uint8)
    return cv2.resize(noise, (640, 480), interpolation=cv2.INTER_CUBIC)


@pytest.mark.parametrize("shake", [0, 1])
def test_only_the_object_moves_whatever_the_camera_and_light_do(shake):
    motion = Motion()
    for index in range(6):
        frame = cv2.circle(room(0), (280 + 12 * index, 240), 60, (250, 250, 250), -1)
        pose = cv2.getRotationMatrix2D((320, 240), 0.5 * index * shake, 1.1)
        pose[:, 2] += 3 * index * shake
        moved = motion.add(
            cv2.convertScaleAbs(cv2.warpAffine(frame, pose, (640, 480)), None, 1 - 0.04 * index)
        )
    near = moved[40:92, 38:92].sum()
    assert near > 300
    assert near > 0.9 * moved.sum()


def test_unrelated_photos_are_not_a_clip():
    motion = Motion()
    assert [motion.add(room(seed)) for seed in range(4)] == [None] * 4
