"""The sizes of a page's images, from its markup and from the headers of saved files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from relctx_extractors.assets import Assets, is_embedded
from relctx_extractors.layout.image_files import TOO_LONG, NaturalSize, natural_size
from relctx_extractors.layout.image_sources import Source, chosen_source, is_lazy, sources
from relctx_extractors.markup.scan import Attributes, ImageTag
from relctx_extractors.style.backgrounds import background_urls
from relctx_extractors.style.blocks import cut_at_semicolons
from relctx_extractors.style.css import declarations
from relctx_files import limits
from relctx_files.errors import Unreadable

_PIXELS = re.compile(r"\s*\+?(\d{1,9}(?:\.\d+)?)(?![\d.]|\s*%)")
_BLANK_SVG_BYTES = 256


class Size(NamedTuple):
    width: float | None = None
    height: float | None = None


class _ImageFile(NamedTuple):
    identity: str
    length: int
    size: NaturalSize

    @property
    def is_blank(self) -> bool:
        """Whether this could be a placeholder: a single pixel, or a tiny embedded SVG."""
        is_tiny_svg = self.identity.startswith("data:image/svg") and self.length < _BLANK_SVG_BYTES
        return is_tiny_svg or self.size[:2] == (1, 1)


@dataclass
class Element:
    """An `<img>`, and what it shows."""

    tag: ImageTag
    file: _ImageFile | None
    size: Size
    late_source: Source | None
    """The saved file that a script for lazy loading would put in place, if any."""
    is_duplicate: bool = False
    """Whether a neighbour is the same image. Of a lazy image and its `<noscript>` twin, one is."""


@dataclass(frozen=True)
class Images:
    """A page's images or background images. A measure is 0 without any, and None if unknown."""

    count: int | None
    sizes: list[Size]
    """The size of every image or, in a rendered page, of every image that is shown."""
    file_lengths: list[int]

    @property
    def saved_bytes(self) -> int | None:
        return sum(self.file_lengths) if self.file_lengths or self.count == 0 else None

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


UNKNOWN_IMAGES = Images(None, [Size()], [])


def summarise(elements: list[Element]) -> Images:
    """Return the measures of a page's `<img>` elements, counting twins once."""
    counted = [element for element in elements if not element.is_duplicate]
    lengths = {each.file.identity: each.file.length for each in counted if each.file}
    return Images(len(counted), [each.size for each in counted], list(lengths.values()))


class ImageReader:
    """Measures one page's images, opening each saved file once.

    `free_width` is the width of an SVG that has only proportions, and so fills the space around
    it. It is None if that space is not known.
    """

    def __init__(
        self, assets: Assets, variables: Mapping[str, str], free_width: float | None
    ) -> None:
        self._assets = assets
        self._variables = variables
        self._free_width = free_width
        self._saved: dict[tuple[str, str | None], _ImageFile | None] = {}

    def elements(self, tags: list[ImageTag]) -> list[Element]:
        """Measure `<img>` elements, and mark the duplicate in each pair of twins."""
        elements = list(map(self._element, tags))
        paired = None
        for first, second in pairwise(elements):
            if first.tag.in_noscript != second.tag.in_noscript and first is not paired:
                lazy, twin = (second, first) if first.tag.in_noscript else (first, second)
                if _are_twins(lazy, twin):
                    paired = second
                    has_image = lazy.file is not None and not lazy.file.is_blank
                    (twin if has_image else lazy).is_duplicate = True
        return elements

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
            [Size(*file.size[:2]) if file else Size() for file in files],
            [file.length for file in files if file],
        )

    def _element(self, tag: ImageTag) -> Element:
        try:
            waits = is_lazy(tag)
            source, file = (
                self._first_saved(tag, waits, once_loaded=True) if waits else (None, None)
            )
            late_source = source
            if file is None:
                source, file = self._first_saved(tag, waits, once_loaded=False)
            size = self._shown_size(tag, file, source.density if source else 1)
        except Unreadable as error:
            address = tag.attributes.get("src", "")[:80]
            self._assets.refused[f'the size of <img src="{address}">'] = str(error)
            return Element(tag, None, Size(), None)
        return Element(tag, file, size, late_source)

    def _first_saved(
        self, tag: ImageTag, skips_blanks: bool, *, once_loaded: bool
    ) -> tuple[Source | None, _ImageFile | None]:
        attributes = tag.attributes
        if is_placeholder(attributes) and (
            urls := background_urls(attributes["style"], self._variables)
        ):
            return None, self._file(urls[0], None)
        for source in sources(tag, once_loaded=once_loaded):
            file = self._file(source.reference, None)
            if file and not (skips_blanks and file.is_blank):
                return source, file
        return None, None

    def _file(self, reference: str, referrer: str | None) -> _ImageFile | None:
        key = reference, referrer
        if key not in self._saved:
            self._saved[key] = self._open(reference, referrer)
        return self._saved[key]

    def _open(self, reference: str, referrer: str | None) -> _ImageFile | None:
        asset = self._assets.find(reference, referrer)
        if asset is None:
            return None
        try:
            size = natural_size(asset)
        except Unreadable as error:
            name = "an embedded image" if is_embedded(reference) else asset.key
            self._assets.refused[name] = str(error)
            size = NaturalSize()
        return _ImageFile(asset.key, asset.length, size)

    def _shown_size(self, tag: ImageTag, file: _ImageFile | None, density: float) -> Size:
        """Return the size in the markup, or else the file's size.

        If the markup gives one side only, the image keeps its proportions, as in a browser.
        """
        width, height = _size_in_markup(tag)
        natural = file.size if file else NaturalSize()
        if natural.ratio is None:
            width = natural.width if width is None else width
            height = natural.height if height is None else height
        else:
            if width is None and height is None:
                width = natural.width / density if natural.width else self._free_width
            if width is None and height is not None:
                width = round(height * natural.ratio, 9)
            if height is None and width is not None:
                height = round(width / natural.ratio, 9)
        if max(width or 0, height or 0) > limits.IMAGE_SIDE:
            raise Unreadable(TOO_LONG)
        return Size(width, height)


def _are_twins(lazy: Element, twin: Element) -> bool:
    """Return whether the image in a `<noscript>` stands in for its neighbour.

    It does if they share an address, or if it comes straight after a placeholder and is not itself
    a single pixel, as those that count visitors are.
    """
    waits = is_lazy(lazy.tag)
    addresses = {source.reference for source in sources(lazy.tag, once_loaded=waits)}
    if any(source.reference in addresses for source in sources(twin.tag, once_loaded=False)):
        return True
    is_empty = waits or (lazy.file is not None and lazy.file.is_blank)
    is_next = twin.tag.position == lazy.tag.position + 2
    return is_empty and is_next and twin.size != (1, 1)


def is_placeholder(element: Attributes) -> bool:
    """Return whether an `<img>` is a blank that SingleFile put in place of a repeated image.

    SingleFile stores such an image once, and shows it as the background of the blank one.
    """
    return "var(--sf-img-" in element.get("style", "") and "fill-opacity" in element.get("src", "")


def _size_in_markup(tag: ImageTag) -> Size:
    """Return the sides that an image's `style` or attributes give, or those of its `<source>`."""
    source = chosen_source(tag) or {}
    attributes = source if "width" in source or "height" in source else tag.attributes
    sides = {side: _pixels(attributes.get(side)) for side in Size._fields}
    style = tag.attributes.get("style", "").lower()
    if "px" in style:
        for part in cut_at_semicolons(style):
            for name, value, _ in declarations(part) if "width" in part or "height" in part else ():
                is_pixels = len(value) == 1 and getattr(value[0], "lower_unit", "") == "px"
                if name in sides and is_pixels and 0 <= value[0].value < 1e9:
                    sides[name] = float(value[0].value)
    return Size(**sides)


def _pixels(attribute: str | None) -> float | None:
    found = attribute and _PIXELS.match(attribute)
    return float(found[1]) if found else None
