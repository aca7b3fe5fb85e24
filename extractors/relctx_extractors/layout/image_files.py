"""The natural size of an image, from the header of its file."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, NamedTuple
from weakref import WeakKeyDictionary

from lxml import etree
from PIL import ExifTags, Image

from relctx_extractors.assets import Asset
from relctx_extractors.style.css import Undecidable, significant, tokenise
from relctx_extractors.style.lengths import pixels
from relctx_files import limits
from relctx_files.errors import Unreadable

TOO_LONG = f"a side is longer than the limit of {limits.IMAGE_SIDE:,} pixels"
_TOO_MANY = f"it has more than the limit of {limits.IMAGE_PIXELS:,} pixels"
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "ICO", "AVIF", "TIFF", "XBM")
"""The formats that are opened. Pillow would pass some others to external programs."""
_QUARTER_TURNS = (5, 6, 7, 8)
"""The EXIF orientations that swap width and height."""
_SVG_HEAD_BYTES = 2**16
_DEFAULT_WIDTH, _DEFAULT_HEIGHT = 300, 150  # Of an SVG that gives neither sides nor proportions.


class NaturalSize(NamedTuple):
    """The size of an image's file. An SVG may have proportions but no sides, or the reverse."""

    width: float | None = None
    height: float | None = None
    ratio: float | None = None
    """The width divided by the height."""


_known_sizes: WeakKeyDictionary[Asset, NaturalSize] = WeakKeyDictionary()


def natural_size(image: Asset) -> NaturalSize:
    """Return a saved image's size. An image that a folder's pages share is opened once."""
    # An entry goes whenever the equal asset that made it is collected, so look it up only once.
    if (size := _known_sizes.get(image)) is None:
        with image.open() as file:
            size = _known_sizes[image] = header_size(file)
    return size


def header_size(file: BinaryIO) -> NaturalSize:
    """Read an image's size from its header. Raise `Unreadable` if it is past the limits."""
    is_markup = file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"<", b"")
    file.seek(0)
    size = _svg_size(file.read(_SVG_HEAD_BYTES)) if is_markup else _raster_size(file)
    if max(size.width or 0, size.height or 0) > limits.IMAGE_SIDE:
        raise Unreadable(TOO_LONG)
    return size


@contextmanager
def opened_image(file: BinaryIO, formats: tuple[str, ...]) -> Iterator[Image.Image]:
    """Open an image without Pillow's warnings. Raise `Unreadable` if it has too many pixels."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=formats) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise Unreadable(_TOO_MANY)
            yield image
    except Image.DecompressionBombError:  # Pillow's own limit lies a little above ours.
        raise Unreadable(_TOO_MANY) from None


def _raster_size(file: BinaryIO) -> NaturalSize:
    try:
        with opened_image(file, _FORMATS) as image:
            width, height = image.size[::-1] if _is_turned(image) else image.size
    except (OSError, ValueError):  # Not an image, or a damaged one.
        return NaturalSize()
    return NaturalSize(width, height, width / height)


def _is_turned(image: Image.Image) -> bool:
    """Return whether Chromium shows an image turned on its side, as its EXIF data asks.

    `Image.getexif` would decode the whole of a PNG, and obey XMP data, which Chromium ignores.
    """
    if "exif" not in image.info or image.format == "WEBP":
        return False
    exif = Image.Exif()
    with suppress(Exception):  # Pillow has no one error for damaged EXIF data.
        exif.load(image.info["exif"])
        return exif.get(ExifTags.Base.Orientation) in _QUARTER_TURNS
    return False


def _svg_size(head: bytes) -> NaturalSize:
    events = etree.iterparse(io.BytesIO(head), ["start"], recover=True, resolve_entities=False)
    try:
        _, root = next(events)
    except (etree.XMLSyntaxError, StopIteration):
        return NaturalSize()
    if root.tag.rpartition("}")[2] != "svg":
        return NaturalSize()
    try:
        width, height = _svg_length(root.get("width", "")), _svg_length(root.get("height", ""))
    except Undecidable:
        return NaturalSize()
    if width is not None and height is not None:
        return NaturalSize(width, height, width / height if width and height else None)
    ratio = _view_box_ratio(root.get("viewBox", ""))
    if ratio is None:
        return NaturalSize(width or _DEFAULT_WIDTH, height or _DEFAULT_HEIGHT)
    return NaturalSize(
        width or (height and height * ratio), height or (width and width / ratio), ratio
    )


def _svg_length(text: str) -> float | None:
    """Return a side in pixels, or None if it is missing or relative to the page."""
    tokens = significant(tokenise(text))
    if len(tokens) != 1 or tokens[0].type not in ("number", "dimension"):
        return None
    return max(pixels(tokens[0]), 0)


def _view_box_ratio(view_box: str) -> float | None:
    try:
        _, _, width, height = map(float, view_box.replace(",", " ").split())
    except ValueError:
        return None
    return width / height if 1e-9 < width < 1e9 and 1e-9 < height < 1e9 else None
