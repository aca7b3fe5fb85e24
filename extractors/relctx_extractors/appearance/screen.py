"""Cut a screenshot of any size down to its first screen, at one scale."""

import io
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from relctx_extractors.layout.image_files import opened_image
from relctx_files.errors import Unreadable

WIDTH, HEIGHT = 320, 200
"""The size at which a screen's colours are measured. It has the shape of the renderer's window."""
DETAIL = 2
"""Edges are measured at this multiple of that size, where letters are still apart."""

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_LEAST_HEIGHT = 40
_TALLEST_SCREEN = 4 / 5
"""The shape of a 1280 x 1024 monitor. A taller image shows more than one screen of its page."""


class Screen(NamedTuple):
    color: Image.Image
    """The screen in RGB, `WIDTH` pixels wide."""
    detail: Image.Image | None
    """Its luma, at `DETAIL` times that size. None if enlarging the image would blur its edges."""


def read_screen(data: bytes) -> Screen:
    """Decode a screenshot and return its first screen. Raise `Unreadable` if that fails."""
    try:
        with opened_image(io.BytesIO(data), _FORMATS) as image:
            tags = dict(image.getexif())
            if ExifTags.Base.Orientation in tags:
                ImageOps.exif_transpose(image, in_place=True)
            return first_screen(_in_8_bits(image, tags))
    except UnidentifiedImageError:
        raise Unreadable("it is not an image in a known format, or its header is damaged") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Unreadable(f"the image is damaged or cut short ({error})") from None


def first_screen(image: Image.Image) -> Screen:
    """Scale an image to `WIDTH`. If it is taller than a screen, keep only its top `HEIGHT` rows."""
    scale = image.width / WIDTH
    rows = int(image.height / scale)
    if rows > _TALLEST_SCREEN * WIDTH:
        rows = HEIGHT
    if image.width < WIDTH or rows < _LEAST_HEIGHT:
        raise Unreadable(
            f"at {image.width} x {image.height} pixels, it is too small for a screenshot, which "
            f"is at least {WIDTH} wide and an eighth as high as it is wide"
        )
    if (height := round(rows * scale)) < image.height:
        image = image.crop((0, 0, image.width, height))
    top = _in_srgb(image)
    size = DETAIL * WIDTH, DETAIL * rows
    # Each colour is the mean of four samples, however many pixels the screenshot has there.
    color = top.resize(size, Image.Resampling.NEAREST).reduce(DETAIL)
    if image.width < DETAIL * WIDTH:
        return Screen(color, None)
    return Screen(color, top.convert("L").resize(size, Image.Resampling.HAMMING))


def _in_8_bits(image: Image.Image, tags: dict[int, Any]) -> Image.Image:
    """Scale deep shades of grey, which Pillow would clip. It scales deep colours itself."""
    if image.mode in ("I", "F"):
        raise Unreadable(
            "its pixels are signed or 32-bit numbers, which have no agreed white; "
            "save it with 8 or 16 bits"
        )
    if not image.mode.startswith("I;16"):
        return image
    bits = np.max(tags.get(ExifTags.Base.BitsPerSample, 16)) if image.format == "TIFF" else 16
    shades = np.linspace(0, 255, 2**bits).round().astype(np.uint8)
    if image.format == "TIFF" and tags.get(ExifTags.Base.PhotometricInterpretation) == 0:
        shades = 255 - shades  # TIFF's "white is zero".
    if "transparency" in image.info:
        shades[image.info["transparency"]] = 255
    grey = Image.fromarray(shades[np.asarray(image)])
    grey.info["icc_profile"] = image.info.get("icc_profile")
    return grey


def _in_srgb(image: Image.Image) -> Image.Image:
    """Convert to sRGB, by the image's colour profile. Transparent parts become white."""
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("L", "LA") else "RGB"
    screen = image.convert(mode)
    if profile := image.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):  # A browser too ignores a profile that does not fit.
            srgb = ImageCms.createProfile("sRGB")
            transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB")
            screen = transform.apply(screen)
    screen = screen.convert("RGB")
    if not image.has_transparency_data:
        return screen
    alpha = image.convert("RGBA").getchannel("A")
    return Image.composite(screen, Image.new("RGB", image.size, "white"), alpha)
