"""Find, without decoding, the losses that FFmpeg passes over in silence.

A copy that was cut off leaves a short file, or zeros where space was reserved. A count of frames
exposes neither: it is also off for a trimmed clip, a variable frame rate, or sound that outlasts
the picture.
"""

import re
import struct
import uuid
from pathlib import Path
from statistics import median
from typing import NamedTuple

import av
from av.container import InputContainer

from edge.sources.decoding import video_of

_SECTOR = bytes(512)
_PADDING = 2**14
"""Bytes that a sound container may leave unused in one place."""
_BLANK = re.compile(rb"\0*")
_ASF_PROPERTIES = uuid.UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le


class _Packet(NamedTuple):
    is_video: bool
    position: int | None
    size: int
    end: float
    """In seconds, or 0 where there are no times."""
    blank: bool
    partial: bool


def inspect(container: InputContainer, path: Path) -> tuple[bool, float]:
    """Read a file's packets. Return whether its end is missing, and the share that is lost."""
    video, size, kind = video_of(container), path.stat().st_size, container.format.name
    packets = [_note(packet, video) for packet in container.demux() if packet.size]
    frames = [packet for packet in packets if packet.is_video]
    if not frames:
        raise av.InvalidDataError(0, "no frames")

    if "mp4" in kind:  # its index places every frame
        cut = any(entry.pos + entry.size > size for entry in video.index_entries)
        return cut or frames[-1].blank, sum(frame.blank for frame in frames) / len(frames)
    if kind == "avi":  # its frames carry no times, so any that are lost shorten it
        return _falls_short(frames, video.frames * float(video.time_base), len(frames)), 0
    stated = container.duration if container.duration_estimation_method == "stream" else 0
    cut = _falls_short(packets, (stated or 0) / av.time_base, len(frames))
    # Padding and silence are zeros too, but in runs no longer than a few packets.
    sound = max((packet.size for packet in packets if not packet.is_video), default=0)
    shortest = max(2 * sound, 4 * median(frame.size for frame in frames), _PADDING)
    step = 1 / float(video.guessed_rate or 30)
    lost = max(_zeroed(path, packets[0].position or 0, shortest), _skipped(packets, step))
    return cut or (kind == "asf" and _asf_length(path) > size), lost / size


def _note(packet: av.Packet, video: av.VideoStream) -> _Packet:
    is_video = packet.stream is video
    stamp = packet.dts if packet.pts is None else packet.pts
    end = (stamp + (packet.duration or 0)) * float(packet.time_base) if stamp is not None else 0
    # Only uncompressed black is all zeros.
    blank = is_video and video.name != "rawvideo" and bool(_BLANK.fullmatch(memoryview(packet)))
    return _Packet(is_video, packet.pos, packet.size, end, blank, packet.is_corrupt)


def _skipped(packets: list[_Packet], step: float) -> int:
    """Count the bytes that FFmpeg passed over where time leaps too. Either alone is harmless."""
    total, held, last = 0, 0, None
    for packet in packets:
        if packet.is_video and packet.position is not None:
            if last and packet.end - last.end > 8 * step:  # more than reordering explains
                span = packet.position - (last.position or 0)
                total += span - held if span > 2 * held + _PADDING else 0
            held, last = 0, packet
        held += packet.size
    return total


def _falls_short(packets: list[_Packet], stated: float, frames: int) -> bool:
    """Allow for rounding, and for a last frame whose duration is not stored."""
    if stated and packets[-1].partial:
        return True
    end = max(packet.end for packet in packets)
    return stated - end > max(0.2, 0.01 * stated, 2 * stated / frames)


def _zeroed(path: Path, start: int, shortest: float) -> int:
    """Count the bytes in long runs of zeros that have more of the file after them."""
    total = run = 0
    with path.open("rb") as file:
        file.seek(start)
        while sector := file.read(len(_SECTOR)):
            if _SECTOR.startswith(sector):
                run += len(sector)
            else:
                total, run = total + (run if run >= shortest else 0), 0
    return total


def _asf_length(path: Path) -> int:
    """Return the bytes that a WMV file claims. FFmpeg drops its duration when they are missing."""
    with path.open("rb") as file:
        properties = file.read(2**16).partition(_ASF_PROPERTIES)[2].ljust(76, b"\0")
    length, flags = struct.unpack_from("<24xQ40xI", properties)
    return 0 if flags & 1 else length  # a broadcast does not know its length
