"""The one decoder of still pictures."""

import functools
import io
import logging
import os
import warnings
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from edge.errors import EdgeError
from edge.sources.frame import Frame, Rgb, reduction

MAX_PIXELS = 250_000_000
"""Above the 200 megapixels of the largest phone photos."""

# Named, because Pillow would otherwise also hand PostScript to an outside program.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "BMP", "GIF", "PPM", "JPEG2000")

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pi_heif.register_heif_opener()
Image.init()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Pillow warns of odd metadata, and of sizes that are refused below.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("PIL").addHandler(logging.NullHandler())

PictureFile = str | os.PathLike[str] | BinaryIO


def read_picture(file: PictureFile, *, at_least: int | None = None) -> Rgb:
    """Return a picture as upright sRGB, uint8 [height, width, 3], with alpha laid over white.

    With `at_least`, a large picture is reduced as far as leaves that many pixels on its short
    side, which spares most of the work of decoding a JPEG.
    """
    return read_still(file, at_least=at_least).rgb


def read_still(file: PictureFile, *, at_least: int | None = None) -> Frame:
    """Do as `read_picture`, and also give the size of the original."""
    name = os.fspath(file) if isinstance(file, str | os.PathLike) else "The picture"
    try:
        with Image.open(file, formats=[kind for kind in FORMATS if kind in Image.OPEN]) as image:
            return _decode(image, name, at_least)
    except UnidentifiedImageError:
        raise EdgeError(
            f"{name} is empty, damaged or not a picture. Use JPEG, PNG, WebP, TIFF or HEIC."
        ) from None
    except Image.DecompressionBombError:
        raise EdgeError(
            f"{name} is too large: the limit is {MAX_PIXELS // 10**6} megapixels. Scale it down."
        ) from None
    except Exception as error:  # damage surfaces as any kind of error, by format
        if isinstance(error, OSError) and error.filename:
            raise EdgeError(f"Cannot read {name}: {error.strerror}.") from None
        raise EdgeError(f"{name} is truncated or damaged. Copy or save it again.") from error


def read_orientation(path: str | os.PathLike[str]) -> int:
    """Return the EXIF orientation, 1 to 8, of a picture that `read_still` has read."""
    with Image.open(path) as image:
        return _orientation(image)


def _decode(image: Image.Image, name: str, at_least: int | None) -> Frame:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if at_least and image.format in ("JPEG", "MPO"):
        image.draft(None, (at_least, at_least))
    image.load()
    # Asked after loading, by which time the TIFF and HEIF readers have turned the picture.
    orientation = _orientation(image)
    profile = image.info.get("icc_profile")

    image = _eight_bits(image)
    if (divisor := reduction(image.size, at_least)) > 1:
        image = image.reduce(divisor)
    image = _srgb_over_white(image, profile)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    size = (height, width) if orientation in (5, 6, 7, 8) else (width, height)
    return Frame(np.array(image), size, name)


def _orientation(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except Exception:  # the pixels are sound, and viewers show them as they lie
        return 1


def _eight_bits(image: Image.Image) -> Image.Image:
    """Return the picture as L, RGB, RGBA or CMYK. Pillow's own conversion clips deep greys."""
    if image.mode[0] in "IF":
        white = 1 if image.mode == "F" else 65535
        grey = np.nan_to_num(np.asarray(image, np.float32) * (255 / white))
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
