"""The one decoder of still pictures."""

import functools
import io
import logging
import math
import os
import warnings
from collections.abc import Iterator
from typing import IO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from edge.errors import EdgeError
from edge.sources.frame import Frame, Rgb, reduction

MAX_PIXELS = 250_000_000
"""Above the 200 megapixels of the largest phone photos."""

# Named, because Pillow would otherwise also hand PostScript to an outside program.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "BMP", "GIF", "PPM", "JPEG2000")

_STRIP_PIXELS = 2**20

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener()
Image.preinit()  # JPEG and PNG. Pillow loads its other readers when it is asked for one.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow warns of odd metadata, and of sizes that are refused below.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("PIL").addHandler(logging.NullHandler())

PictureFile = str | os.PathLike[str] | IO[bytes] | Image.Image


def read_picture(file: PictureFile, *, at_least: int | None = None) -> Rgb:
    """Return a picture as upright sRGB, uint8 [height, width, 3], with alpha laid over white.

    With `at_least`, a large picture is reduced as far as leaves that many pixels on its short
    side, which spares most of the work of decoding a JPEG.
    """
    return read_still(file, at_least=at_least).rgb


def read_still(file: PictureFile, *, at_least: int | None = None, name: str = "") -> Frame:
    """Do as `read_picture`, and also give the size of the original. `name` is for an open file."""
    name = os.fspath(file) if isinstance(file, str | os.PathLike) else name or "The picture"
    try:
        if isinstance(file, Image.Image):
            return _upright(file, file.size, name, at_least)
        with Image.open(file, formats=FORMATS) as image:
            size = image.size
            if size[0] * size[1] > MAX_PIXELS:
                raise Image.DecompressionBombError
            if at_least and image.format in ("JPEG", "MPO"):
                image.draft(None, (at_least, at_least))
            return _upright(image, size, name, at_least)
    except Exception as error:  # damage surfaces as any kind of error, by format
        raise EdgeError(_explain(error, name, isinstance(file, Image.Image))) from error


def read_orientation(path: str | os.PathLike[str]) -> int:
    """Return the EXIF orientation, 1 to 8, of a picture that `read_still` has read."""
    with Image.open(path) as image:
        return _orientation(image)


def _explain(error: Exception, name: str, opened_by_caller: bool) -> str:
    match error:
        case UnidentifiedImageError() if name.lower().endswith((".tif", ".tiff")):
            return (
                f"{name} is damaged, or a rare kind of TIFF such as one of 10 or 14 bits. "
                "Save it with 8 or 16."
            )
        case UnidentifiedImageError():
            return f"{name} is empty, damaged or not a picture. Use JPEG, PNG, WebP, TIFF or HEIC."
        case Image.DecompressionBombError():
            limit = MAX_PIXELS // 10**6
            return f"{name} is too large: the limit is {limit} megapixels. Scale it down."
        case MemoryError():
            return f"{name} is too large for the memory that is free. Scale it down."
        case OSError() if error.filename:
            return f"Cannot read {name}: {error.strerror}."
    if opened_by_caller:
        return "The Pillow image is closed, or its file is damaged. Give it while it is open."
    return f"{name} is truncated or damaged. Copy or save it again."


def _upright(image: Image.Image, size: tuple[int, int], name: str, at_least: int | None) -> Frame:
    image.load()
    # Asked after loading, by which time the TIFF and HEIF readers have turned the picture.
    orientation = _orientation(image)
    profile = image.info.get("icc_profile")

    image = _srgb_over_white(_reduced(image, reduction(image.size, at_least)), profile)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    return Frame(np.array(image), size[::-1] if orientation in (5, 6, 7, 8) else size, name)


def _orientation(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except Exception:  # the pixels are sound, and viewers show them as they lie
        return 1


def _reduced(image: Image.Image, divisor: int) -> Image.Image:
    """Convert and reduce a strip at a time: a whole copy can be many times the decoded picture."""
    white = _white(image) if image.mode[0] in "IF" else None
    if divisor == 1:
        return _eight_bits(image, white)
    whole = None
    for top, strip in _strips(image, divisor):
        strip = _eight_bits(strip, white).reduce(divisor)
        whole = whole or Image.new(strip.mode, (strip.width, math.ceil(image.height / divisor)))
        whole.paste(strip, (0, top // divisor))
    return whole or image


def _strips(image: Image.Image, multiple: int = 1) -> Iterator[tuple[int, Image.Image]]:
    rows = multiple * math.ceil(_STRIP_PIXELS / (image.width * multiple))
    for top in range(0, image.height, rows):
        yield top, image.crop((0, top, image.width, min(top + rows, image.height)))


def _white(image: Image.Image) -> float:
    """Return the top of a deep grey scale. Industrial cameras put 12 bits in files of 16."""
    peak = max(float(_levels(strip).max()) for _, strip in _strips(image))
    if image.mode == "F":
        return max(1, peak)
    return next(top for top in (2**12 - 1, 2**16 - 1, 2**32) if peak <= top)


def _levels(image: Image.Image) -> np.ndarray:
    levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
    if image.mode == "I":  # Pillow takes 32 unsigned bits for signed ones
        return np.where(levels < -(2**15), levels + 2**32, levels)
    return levels


def _eight_bits(image: Image.Image, white: float | None) -> Image.Image:
    """Return the picture as L, RGB, RGBA or CMYK. Pillow's own conversion clips deep greys."""
    if white:
        grey = _levels(image) * (255 / white)
        return Image.fromarray(grey.round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _srgb_over_white(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = None
    if image.mode == "RGBA":
        alpha, image = image.getchannel("A"), image.convert("RGB")
    if isinstance(profile, bytes) and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, "white"), alpha)


@functools.lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return None for a profile that is broken or made for another mode, as viewers ignore it."""
    try:
        source = ImageCms.getOpenProfile(io.BytesIO(profile))
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
