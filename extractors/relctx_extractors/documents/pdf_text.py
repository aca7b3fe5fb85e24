"""The lines and blocks of a PDF's page, rebuilt from its glyphs and their places."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pypdfium2 import PdfTextPage, raw

_SOFT_HYPHEN = "\xad"
_LINE_END = "\n"
_TEX_LETTERS = {
    **dict(zip("\x0b\x0c\r\x0e\x0f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
    **dict(zip("\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
    "\x19": "ß",
    "\x1a": "æ",
}
"""Codes in TeX's encodings OT1 and T1, whose bitmap fonts do not name their glyphs."""
_ACCENTS = {
    glyph: unicodedata.lookup(f"COMBINING {name}")
    for name, glyphs in {
        "GRAVE ACCENT": "`\x12",
        "ACUTE ACCENT": "\xb4\x13",
        "CIRCUMFLEX ACCENT": "^\u02c6",
        "TILDE": "~\u02dc",
        "MACRON": "\xaf\u02c9\x16",
        "BREVE": "\u02d8\x15",
        "DOT ABOVE": "\u02d9",
        "DIAERESIS": "\xa8\x7f",
        "RING ABOVE": "\u02da\x17",
        "DOUBLE ACUTE ACCENT": "\u02dd",
        "CARON": "\u02c7\x14",
        "CEDILLA": "\xb8\x18",
        "OGONEK": "\u02db",
    }.items()
    for glyph in glyphs
}
"""The combining mark for each accent that is a glyph of its own. The control codes are OT1's."""
_DOTTED = {"\u0131": "i", "\x10": "i", "\u0237": "j"}
_BULLET = re.compile(r"[•◦▪■●‣\uf0a7\uf0b7]")

_NUMBER = re.compile(r"\d+")

_EDGE_LINES = 2
_RUNNING_PAGES = 3
_ACCENT_REACH = 100
"""How many glyphs away an accent's letter may be. PDFium moves a raised accent along its line."""
_NARROWEST_SPACE = 0.15
_STYLE_SAMPLES = 8
_USUAL_PITCH = 1.4
_PARAGRAPH_PITCH = 1.25
_SHORT_LINE = 0.6


class Line(NamedTuple):
    text: str
    styles: set[tuple[bytes, int]]
    """The fonts and sizes of a sample of its glyphs."""
    size: float
    baseline: float
    """Its place across the direction of writing."""
    width: float
    middle: tuple[float, float]


def read_lines(page: PdfTextPage) -> list[Line]:
    """Return the lines that have text, in PDFium's order."""
    glyphs = [_glyph(page, index) for index in range(page.count_chars())]
    ends = [index + 1 for index, glyph in enumerate(glyphs) if glyph.endswith(_LINE_END)]
    lines = []
    for start, stop in pairwise([0, *ends, len(glyphs)]):
        span = range(start, stop)
        _place_accents(page, glyphs, span)
        if shown := [index for index in span if glyphs[index].strip()]:
            # PDFium gives a character beyond U+FFFF as two surrogates.
            units = "".join(glyphs[start:stop]).encode("utf-16", "surrogatepass")
            lines.append(_line(page, units.decode("utf-16", "replace").strip(), shown))
    return lines


def without_running_lines(pages: list[list[Line]]) -> list[Line]:
    """Return all lines but headers and footers.

    Those are among a page's highest or lowest, and recur in the same place with other numbers.
    """

    def key(line: Line) -> tuple[str, int]:
        return _NUMBER.sub("0", line.text), round(line.baseline)

    places = (sorted(lines, key=lambda line: line.baseline) for lines in pages)
    edges = Counter(
        each for lines in places for each in {*map(key, lines[:_EDGE_LINES] + lines[-_EDGE_LINES:])}
    )
    least = _RUNNING_PAGES if len(pages) != 2 else 2
    return [line for lines in pages for line in lines if edges[key(line)] < least]


def join_lines(lines: list[Line]) -> Iterator[str]:
    """Yield the text of each heading, paragraph or list item."""
    pitches = [_pitch(*pair) for pair in pairwise(lines) if _runs_on(*pair)]
    usual_pitch = median(pitches or [_USUAL_PITCH])
    block = [line.text for line in lines[:1]]
    for above, line in pairwise(lines):
        if not _runs_on(above, line) and (
            above.styles.isdisjoint(line.styles)
            or _pitch(above, line) > _PARAGRAPH_PITCH * usual_pitch
            or above.width < _SHORT_LINE * line.width
            or _BULLET.match(line.text)
        ):
            yield "".join(block)
            block = []
        elif not above.text.endswith(_SOFT_HYPHEN):
            block.append(" ")
        block.append(line.text)
    yield "".join(block)


def _runs_on(above: Line, line: Line) -> bool:
    return above.text.endswith(_SOFT_HYPHEN) or line.text[0].islower()


def _pitch(above: Line, line: Line) -> float:
    """Return the distance down to a line from the one before it, in multiples of its size."""
    return (above.baseline - line.baseline) / (line.size or 1)


def _glyph(page: PdfTextPage, index: int) -> str:
    code = raw.FPDFText_GetUnicode(page.raw, index)
    glyph = chr(code) if code <= 0x10FFFF else "\ufffd"
    if glyph >= " ":
        return glyph
    if raw.FPDFText_IsHyphen(page.raw, index):
        return _SOFT_HYPHEN + _LINE_END
    if raw.FPDFText_HasUnicodeMapError(page.raw, index):
        return _TEX_LETTERS.get(glyph, glyph)
    return glyph


def _place_accents(page: PdfTextPage, glyphs: list[str], line: range) -> None:
    """Join each accent to the letter that it is drawn on, which may come before or after it."""
    for accent in [index for index in line if glyphs[index] in _ACCENTS]:
        near = range(max(line.start, accent - _ACCENT_REACH), min(line.stop, accent + 3))
        middle = sum(_extent(page, accent, loose=False)) / 2
        for index in reversed(near):
            letter = _DOTTED.get(glyphs[index], glyphs[index])
            if letter in _ACCENTS or not letter[:1].isalpha():
                continue
            start, end = _extent(page, index)
            if start < middle < end:
                glyphs[index], glyphs[accent] = letter + _ACCENTS[glyphs[accent]], ""
                _close_gap(page, glyphs, accent, line)
                break


def _close_gap(page: PdfTextPage, glyphs: list[str], accent: int, line: range) -> None:
    """Remove the spaces that PDFium put round an accent, if the glyphs beside them touch."""
    before = next((i for i in reversed(range(line.start, accent)) if glyphs[i].strip()), None)
    after = next((i for i in range(accent, line.stop) if glyphs[i].strip()), None)
    if before is not None and after is not None:
        gap = _extent(page, after)[0] - _extent(page, before)[1]
        if gap < _NARROWEST_SPACE * _style(page, before)[1]:
            glyphs[before + 1 : after] = [""] * (after - before - 1)


def _line(page: PdfTextPage, text: str, shown: list[int]) -> Line:
    sample = shown[:: math.ceil(len(shown) / _STYLE_SAMPLES)]
    styles = [_style(page, index) for index in sample]
    first, middle, last = (_origin(page, shown[at]) for at in (0, len(shown) // 2, -1))
    cos, sin = _direction(page, shown[0])
    return Line(
        text=text,
        styles={(font, round(size)) for font, size in styles},
        size=median(size for _, size in styles),
        baseline=middle[1] * cos - middle[0] * sin,
        width=math.dist(first, last),
        middle=middle,
    )


def _style(page: PdfTextPage, index: int) -> tuple[bytes, float]:
    """Return a glyph's font, and its size on the page."""
    font, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(page.raw, index, font, len(font), None)
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    return font.value, raw.FPDFText_GetFontSize(page.raw, index) * math.hypot(matrix.c, matrix.d)


def _direction(page: PdfTextPage, index: int) -> tuple[float, float]:
    """Return the cosine and sine of the angle at which a glyph's line runs."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    angle = math.atan2(matrix.b, matrix.a)
    return math.cos(angle), math.sin(angle)


def _extent(page: PdfTextPage, index: int, *, loose: bool = True) -> list[float]:
    """Return where a glyph starts and ends along its line, with its side bearings if `loose`."""
    left, bottom, right, top = page.get_charbox(index, loose=loose)
    cos, sin = _direction(page, index)
    return sorted([left * cos + bottom * sin, right * cos + top * sin])


def _origin(page: PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    return x.value, y.value
