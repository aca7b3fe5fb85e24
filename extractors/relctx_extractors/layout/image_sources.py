"""The files that an `<img>` may show: by `src`, `srcset` and `<picture>`, or once it is loaded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from relctx_extractors.markup.scan import Attributes, ImageTag, as_written
from relctx_extractors.style.conditions import media_holds, media_list_holds
from relctx_extractors.style.css import (
    WINDOW_WIDTH,
    Undecidable,
    significant,
    split_at_commas,
    tokenise,
)
from relctx_extractors.style.lengths import pixels

LAZY_SRC = ("data-src", "data-lazy-src", "data-original", "data-lazy")
LAZY_SRCSET = ("data-srcset", "data-lazy-srcset")
"""The attributes from which scripts for lazy loading take an image's real address."""
_LAZY = frozenset(LAZY_SRC + LAZY_SRCSET)
_SHOWN_TYPES = "apng avif bmp gif jpeg jpg png svg+xml vnd.microsoft.icon webp x-icon"
_MEDIA_TYPES = frozenset(["", *(f"image/{name}" for name in _SHOWN_TYPES.split())])
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*+)(?:(?<=,)|([^,]*+))")
"""An address and its descriptor. An address may hold commas, but does not end in one."""
_DESCRIPTOR = re.compile(r"(\d{1,9})w(?:\s+\d+h)?|(\d{0,9}\.?\d{1,20})x")


class Source(NamedTuple):
    reference: str
    density: float = 1
    """The file's pixels for each pixel of the page."""


def is_lazy(image: ImageTag) -> bool:
    """Return whether an image waits for a script to give it its real address."""
    return not all(map(_LAZY.isdisjoint, (image.attributes, *image.sources)))


def chosen_source(image: ImageTag) -> Attributes | None:
    """Return the `<source>` of a `<picture>` that Chromium chooses, if any."""
    for source in image.sources:
        media_type = source.get("type", "").partition(";")[0].strip().lower()
        has_files = _first_of(source, ("srcset", *LAZY_SRCSET))
        if has_files and media_type in _MEDIA_TYPES and media_holds(source.get("media", "")):
            return source
    return None


def sources(image: ImageTag, *, once_loaded: bool) -> Iterator[Source]:
    """Yield Chromium's choice of file, and then the others in case that one was not saved.

    With `once_loaded`, they are the files that a script for lazy loading would put in place.
    """
    src, srcset = (LAZY_SRC, LAZY_SRCSET) if once_loaded else (("src",), ("srcset",))
    if source := chosen_source(image):
        yield from _by_preference(_first_of(source, srcset), source.get("sizes", ""), "")
    attributes = image.attributes
    yield from _by_preference(
        _first_of(attributes, srcset), attributes.get("sizes", ""), _first_of(attributes, src)
    )


def _first_of(attributes: Attributes, names: tuple[str, ...]) -> str:
    for name in names:
        if name in attributes and (value := attributes[name].strip()):
            return as_written(value)
    return ""


def _by_preference(srcset: str, sizes: str, src: str) -> list[Source]:
    """Order the files as Chromium does: the least density that is at least 1, else the greatest."""
    if not srcset:
        return [Source(src)] if src else []
    entries, by_width = [], False
    for reference, descriptor in _SRCSET_ENTRY.findall(srcset):
        if found := _DESCRIPTOR.fullmatch(descriptor.strip() or "1x"):
            by_width = by_width or bool(found[1])
            density = int(found[1]) / _slot_width(sizes) if found[1] else float(found[2])
            if density:
                entries.append(Source(reference.rstrip(","), density))
    if src and not by_width:
        entries.append(Source(src))
    entries.sort(key=lambda entry: (entry.density < 1, abs(entry.density - 1)))
    return [*entries, Source(src)] if src and by_width else entries


@lru_cache(maxsize=256)
def _slot_width(sizes: str) -> float:
    """Return the width that a `sizes` attribute gives to its image."""
    for entry in split_at_commas(significant(tokenise(sizes))):
        if entry and entry[-1].type != "number" and media_list_holds(entry[:-1]):
            with suppress(Undecidable):
                if 0 < (width := pixels(entry[-1])) < 1e9:
                    return width
    return WINDOW_WIDTH
