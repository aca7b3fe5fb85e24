"""Cut a screenshot of any size down to its first screen, at one scale."""

import io
import warnings
from typing import NamedTuple

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from relctx_files import limits
from relctx_files.errors import Unreadable

WIDTH, HEIGHT = 320, 200
"""The size at which a screen's colours are measured. It has the shape of the renderer's window."""
DETAIL = 2
"""Edges are measured at this multiple of that size, where letters are still apart."""

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_LEAST_HEIGHT = 40
_TALLEST_SCREEN = 4 / 5
"""The shape of a 1280 x 1024 monitor. A taller image shows more than one screen of its page."""
_TOO_LARGE = f"it has more than the limit of {limits.IMAGE_PIXELS:,} pixels"


class Screen(NamedTuple):
    color: Image.Image
    """The screen in RGB, `WIDTH` pixels wide."""
    detail: Image.Image
    """Its luma, at `DETAIL` times that size."""


def read_screen(data: bytes) -> Screen:
    """Decode a screenshot and return its first screen. Raise `Unreadable` if that fails."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as image,
        ):
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise Unreadable(_TOO_LARGE)
            if ExifTags.Base.Orientation in image.getexif():
                ImageOps.exif_transpose(image, in_place=True)
            return first_screen(image)
    except Image.DecompressionBombError:  # Pillow's own limit lies a little above ours.
        raise Unreadable(_TOO_LARGE) from None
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
    top = _in_rgb(image)
    size = DETAIL * WIDTH, DETAIL * rows
    # Each colour is the mean of four samples, however many pixels the screenshot has there.
    color = top.resize(size, Image.Resampling.NEAREST).reduce(DETAIL)
    return Screen(color, top.convert("L").resize(size, Image.Resampling.HAMMING))


def _in_rgb(image: Image.Image) -> Image.Image:
    """Convert to RGB. Transparent parts become white, as in a browser."""
    if image.mode.startswith("I;16"):  # Pillow would clip these values, not scale them.
        image = image.point(lambda value: value / 257)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    screen = Image.new("RGB", image.size, "white")
    screen.paste(layer, mask=layer)
    return screen
