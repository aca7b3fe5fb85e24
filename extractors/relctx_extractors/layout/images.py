"""The sizes of a page's images, from its markup and from the headers of saved files."""

import base64
import binascii
import io
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote_to_bytes

from PIL import Image

from relctx_extractors.assets import Assets
from relctx_extractors.markup.scan import Attributes, as_written
from relctx_extractors.style.css import background_urls, declarations
from relctx_files import limits
from relctx_files.errors import Unreadable

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "ICO", "AVIF", "TIFF", "XBM")
"""The formats that are opened. Pillow would pass some others to external programs."""
_PIXELS = re.compile(r"\s*\+?(\d{1,9}(?:\.\d+)?)(?![\d.]|\s*%)")
_SVG_TAG = re.compile(rb"<svg\s[^>]*")
_SVG_SIDE = re.compile(rb"""\s(width|height)\s*=\s*["']\s*(\d{1,9}(?:\.\d+)?)(?:px)?\s*["']""")
_TOO_LONG = f"a side is longer than the limit of {limits.IMAGE_SIDE:,} pixels"
_TOO_MANY = f"it has more than the limit of {limits.IMAGE_PIXELS:,} pixels"


class Size(NamedTuple):
    width: float | None = None
    height: float | None = None


class _ImageFile(NamedTuple):
    identity: str
    length: int
    size: Size


@dataclass(frozen=True)
class Images:
    """A page's images or background images. A measure is 0 without any, and None if unknown."""

    count: int
    sizes: list[Size]
    """The size of every image or, in a rendered page, of every image that is shown."""
    file_lengths: list[int]

    @property
    def saved_bytes(self) -> int | None:
        return sum(self.file_lengths) if self.file_lengths or not self.count else None

    @property
    def mean_width(self) -> float | None:
        return self._mean([width for width, _ in self.sizes if width is not None])

    @property
    def mean_height(self) -> float | None:
        return self._mean([height for _, height in self.sizes if height is not None])

    def area_pct(self, page_area: float) -> float | None:
        areas = [w * h for w, h in self.sizes if w is not None and h is not None]
        return 100 * sum(areas) / page_area if areas or not self.sizes else None

    def _mean(self, known: list[float]) -> float | None:
        if not self.sizes:
            return 0.0
        return sum(known) / len(known) if known else None


class ImageReader:
    """Measures one page's images, opening each saved file once."""

    def __init__(self, assets: Assets, variables: Mapping[str, str]) -> None:
        self._assets = assets
        self._variables = variables
        self._saved: dict[tuple[str, str | None], _ImageFile | None] = {}

    def elements(self, elements: list[Attributes]) -> Images:
        """Measure `<img>` elements, given their attributes."""
        files = [self._element_file(element) for element in elements]
        sizes = [self._shown_size(*pair) for pair in zip(elements, files, strict=True)]
        lengths = {file.identity: file.length for file in files if file}
        return Images(len(elements), sizes, list(lengths.values()))

    def backgrounds(self, references: Iterable[tuple[str, str | None]]) -> Images:
        """Measure background images. Each URL comes with its stylesheet, or None for the page."""
        different: dict[str, _ImageFile | None] = {}
        for reference, referrer in references:
            if reference := reference.strip():
                file = self._file(reference, referrer)
                different[file.identity if file else reference] = file
        files = different.values()
        return Images(
            len(files),
            [file.size if file else Size() for file in files],
            [file.length for file in files if file],
        )

    def _element_file(self, element: Attributes) -> _ImageFile | None:
        if is_placeholder(element) and (urls := background_urls(element["style"], self._variables)):
            return self._file(urls[0], None)
        file = self._file(as_written(element.get("src", "")).strip(), None)
        if file is None and (candidates := element.get("srcset", "").split(maxsplit=1)):
            file = self._file(candidates[0].rstrip(","), None)
        return file

    def _file(self, reference: str, referrer: str | None) -> _ImageFile | None:
        key = reference, referrer
        if key not in self._saved:
            self._saved[key] = self._open(reference, referrer)
        return self._saved[key]

    def _open(self, reference: str, referrer: str | None) -> _ImageFile | None:
        if reference[:5].lower() == "data:":
            data = _embedded(reference)
            size = self._file_size(io.BytesIO(data), "an embedded image")
            return _ImageFile(reference, len(data), size) if data else None
        asset = self._assets.find(reference, referrer)
        if asset is None:
            return None
        with asset.open() as file:
            return _ImageFile(asset.key, asset.length, self._file_size(file, asset.key))

    def _file_size(self, file: BinaryIO, name: str) -> Size:
        try:
            return header_size(file)
        except Unreadable as error:
            self._assets.refused[name] = str(error)
            return Size()

    def _shown_size(self, element: Attributes, file: _ImageFile | None) -> Size:
        """Return the size in the markup, or else the file's size.

        If the markup gives one side only, the image keeps its proportions, as in a browser.
        """
        width, height = _size_in_markup(element)
        natural_width, natural_height = file.size if file else Size()
        if natural_width and natural_height:
            if width is None:
                width = natural_width if height is None else height * natural_width / natural_height
            if height is None:
                height = width * natural_height / natural_width
        if max(width or 0, height or 0) > limits.IMAGE_SIDE:
            source = element.get("src", "")[:80]
            self._assets.refused[f'the size of <img src="{source}">'] = _TOO_LONG
            return Size()
        return Size(width, height)


def is_placeholder(element: Attributes) -> bool:
    """Return whether an `<img>` is a blank that SingleFile put in place of a repeated image.

    SingleFile stores such an image once, and shows it as the background of the blank one.
    """
    return "var(--sf-img-" in element.get("style", "") and "fill-opacity" in element.get("src", "")


def _size_in_markup(element: Attributes) -> Size:
    sides = {
        side: float(found[1]) if (found := _PIXELS.match(element.get(side, ""))) else None
        for side in Size._fields
    }
    style = element.get("style", "").lower()
    if "px" in style and ("width" in style or "height" in style):
        for name, value, _ in declarations(style):
            is_pixels = len(value) == 1 and getattr(value[0], "lower_unit", "") == "px"
            if name in sides and is_pixels and 0 <= value[0].value < 1e9:
                sides[name] = float(value[0].value)
    return Size(**sides)


def _embedded(data_url: str) -> bytes:
    """Return the bytes in a `data:` URL."""
    header, _, payload = data_url.partition(",")
    data = unquote_to_bytes(payload)
    if not header.lower().endswith(";base64"):
        return data
    try:
        return base64.b64decode(data + b"==")  # Browsers forgive missing padding.
    except binascii.Error:
        return b""


def header_size(file: BinaryIO) -> Size:
    """Read an image's size from its header. Raise `Unreadable` if it is past the limits."""
    if svg := _SVG_TAG.search(file.read(4096)):
        sides = dict(_SVG_SIDE.findall(svg[0]))
        if len(sides) < 2:
            return Size()
        width, height = float(sides[b"width"]), float(sides[b"height"])
    else:
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                Image.open(file, formats=_FORMATS) as image,
            ):
                width, height = image.size
        except Image.DecompressionBombError:  # Pillow's own limit lies a little above ours.
            raise Unreadable(_TOO_MANY) from None
        except (OSError, ValueError):  # Not an image, or a damaged one.
            return Size()
        if width * height > limits.IMAGE_PIXELS:
            raise Unreadable(_TOO_MANY)
    if max(width, height) > limits.IMAGE_SIDE:
        raise Unreadable(_TOO_LONG)
    return Size(width, height)
