"""Writing text and tables as LaTeX. A table needs only the booktabs package, and fits a page.

Widths are estimated here, in digits of the table's font, so that no package has to measure them.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from pylatexenc.latexencode import RULE_REGEX, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

_EXCEPTIONS = {
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029]": " ",
    r"[\[*]": r"{\g<0>}",  # LaTeX reads these as options after \\.
    r"([-,'])(?=\1)": r"\g<0>{}",  # They would form a ligature.
    r"\|": r"\\textbar{}",
    r"`": r"\\textasciigrave{}",
    # Beyond ASCII, only Greek letters and common signs are replaced. pylatexenc's commands for
    # some others, such as Cyrillic letters, need packages that a paper may lack.
    r"[^\x00-\x7f\u0391-\u03a9\u03b1-\u03c9\N{MINUS SIGN}≤≥≠≈←→]": r"\g<0>",
}
_RULES = [(re.compile(pattern), replacement) for pattern, replacement in _EXCEPTIONS.items()]
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_REGEX, _RULES), "defaults"],
    replacement_latex_protection="braces-after-macro",
    unknown_char_warning=False,
)
_PIECE = re.compile(r"[^_/,\u0180-\U0010ffff]{1,6}[_/,]?|.", re.DOTALL)
"""The parts between which a word may be broken, if it is wider than its column."""
_FALLBACK = r"""% pdfLaTeX shows a character that it lacks as its code point.
\providecommand{\relctxlacking}[2]{\ifdefined\CJK\else\ifcsname u8:\detokenize{#1}\endcsname\else
  \expandafter\def\csname u8:\detokenize{#1}\endcsname{{[}U+#2]}\fi\fi}%
"""
_COMMON_SIGNS = "\N{MINUS SIGN}\N{EN DASH}“”†…"

_BOX_START = r"""\noindent\begin{minipage}{\linewidth}\centering
\def\size#1{#1\settowidth{\tabcolsep}{0}\tabcolsep=0.75\tabcolsep}\size\footnotesize
"""
"""The space beside a cell is a fixed share of a digit, so it serves as the unit of all widths."""
_COLUMN_GAP = 1.5
_SMALLER_SIZES = (r"\scriptsize", r"{\fontsize{6}{7}\selectfont}")

_PAGE_WIDTH = 76
"""The digits in a line of LaTeX's standard article, at the size of a footnote."""
_COLUMN_WIDTH = 66
"""The same in a column of a two-column paper, such as ACM's."""
_SHRINKING = 1.2
"""How many times as much fits at the smallest size."""
_MILD_SHRINKING = 1.12
"""The same at the next smaller size."""
_PAGE_LINES = 42
_LEAST_WRAPPED = 14
"""A column of text is not wrapped to less than this width."""
_MOST_KEYS = 3
_SIGN_WIDTHS = {
    **dict.fromkeys("!',.:;[]il", 0.56),
    **dict.fromkeys(" -fj", 0.67),
    **dict.fromkeys("()Irst", 0.8),
    **dict.fromkeys("cez†", 0.9),
    **dict.fromkeys("0123456789/*ago“”\N{EN DASH}", 1.0),
    **dict.fromkeys("@&+<=>_w\N{MINUS SIGN}ABCDEFGHKLNOPQRTUVXYZ", 1.56),
    **dict.fromkeys("%#m", 1.67),
    **dict.fromkeys("MW…", 2.1),
}
"""The widths of signs in Computer Modern, or a little more."""
_OTHER_WIDTH, _CODE_POINT_WIDTH = 1.12, 10.5


@dataclass(frozen=True)
class Column:
    """A column of a table, as plain text. Numbers are aligned to the right, and never wrapped."""

    header: str
    cells: Sequence[str]
    is_numeric: bool

    def width(self, *, wraps_header: bool) -> float:
        header = re.split(r"(?<=[ _])", self.header) if wraps_header else [self.header]
        return max(map(_width, {*header, *self.cells}))

    def least_width(self) -> float:
        width = self.width(wraps_header=True)
        return min(width, _PAGE_WIDTH / 2 if self.is_numeric else _LEAST_WRAPPED)


@lru_cache(4096)
def latex_text(text: str) -> str:
    """Escape text so that LaTeX prints it as it is, without commands or ligatures."""
    return str(_ENCODER.unicode_to_latex(text))


def latex_prose(text: str, width: float = _PAGE_WIDTH / 3) -> str:
    """Escape text, and let LaTeX break the words that are wider than `width` digits."""
    words = (_PIECE.findall(word) if _width(word) > width else [word] for word in text.split(" "))
    return " ".join(r"\allowbreak{}".join(map(latex_text, pieces)) for pieces in words)


def with_fallbacks(latex: str) -> str:
    """Put definitions before `latex`, so that pdfLaTeX does not stop at Chinese, for example."""
    signs = sorted(sign for sign in set(latex) if ord(sign) > 0xFF and sign not in _COMMON_SIGNS)
    if not signs:
        return latex
    calls = "".join(f"\\relctxlacking{{{sign}}}{{{ord(sign):04X}}}%\n" for sign in signs)
    return _FALLBACK + calls + latex


def latex_table(columns: Sequence[Column], headings: Sequence[str] = (), notes: str = "") -> str:
    """Write a table for the page of a standard article. See `table_boxes`."""
    return with_fallbacks("\\par\\medskip\n".join(table_boxes(columns, headings, notes)))


def table_boxes(
    columns: Sequence[Column], headings: Sequence[str], notes: str, *, in_column: bool = False
) -> list[str]:
    """Write a table as boxes that each fit a page. Most tables need one box.

    Long text is wrapped, and then the font shrinks. Further rows go on in another box, and so do
    further columns, beside the first columns again. `headings` has the heading under which each
    row stands, or "". With `in_column`, a box fits and fills a column of a two-column paper.
    """
    room = _COLUMN_WIDTH if in_column else _PAGE_WIDTH
    headings = headings or [""] * len(columns[0].cells)
    tabulars: list[str] = []
    for number, block in enumerate(_column_blocks(columns, room)):
        tabulars += _tabulars(block, headings, room, is_continued=number > 0, fills=in_column)
    if notes:
        tabulars[-1] += f"\\par\\smallskip\\raggedright\n{latex_prose(notes)}\n"
    end = "\\end{minipage}" * (2 if in_column else 1)
    return [f"{_BOX_START}{tabular}{end}%\n" for tabular in tabulars]


def _column_blocks(columns: Sequence[Column], room: int) -> Iterator[list[Column]]:
    """Divide the columns into blocks that fit the page's width. Each starts with the row's name."""
    leading_text = list(takewhile(lambda column: not column.is_numeric, columns[:_MOST_KEYS]))
    keys = leading_text or [columns[0]]
    keys_width = sum(key.least_width() + _COLUMN_GAP for key in keys)
    block, used = list(keys), keys_width
    for column in columns[len(keys) :]:
        needed = column.least_width() + _COLUMN_GAP
        if used + needed > _SHRINKING * room and len(block) > len(keys):
            yield block
            block, used = list(keys), keys_width
        block.append(column)
        used += needed
    yield block


def _widths(columns: Sequence[Column], line: int) -> list[float]:
    """Each column's width. Headers are wrapped first, and then the widest columns of text."""
    room = line - _COLUMN_GAP * len(columns)
    widths = [column.width(wraps_header=False) for column in columns]
    if sum(widths) <= room:
        return widths
    widths = [column.width(wraps_header=True) for column in columns]
    least = [column.least_width() for column in columns]
    for limit in range(line, 0, -1):
        limited = [max(min(width, limit), low) for width, low in zip(widths, least, strict=True)]
        if sum(limited) <= room:
            return limited
    scale = min(1, (_SHRINKING * line - _COLUMN_GAP * len(columns)) / sum(least))
    return [width * scale for width in least]


def _tabulars(
    columns: Sequence[Column],
    headings: Sequence[str],
    room: int,
    *,
    is_continued: bool,
    fills: bool,
) -> Iterator[str]:
    """A `tabular` for each page of rows.

    The header and each row end in two backslashes only where they first appear, so that a program
    can count the rows.
    """
    widths = _widths(columns, room)
    if fills and len(headings) > _PAGE_LINES / 2:
        # Wrapped, these rows would fill more than a page, so the font shrinks first.
        widths = _widths(columns, int(_MILD_SHRINKING * room))
    whole_width = max(
        sum(widths) + _COLUMN_GAP * (len(widths) - 1), room - _COLUMN_GAP if fills else room / 2
    )
    needed = _length(whole_width + _COLUMN_GAP)
    shrinking = [rf"\ifdim {needed}>\linewidth\size{size}\fi" for size in _SMALLER_SIZES]
    rows = list(zip(*(column.cells for column in columns), strict=True))
    heights = [max(map(_lines, row, widths)) for row in rows]
    for position, heading in enumerate(headings):
        if heading and (not position or heading != headings[position - 1]):
            heights[position] += _lines(heading, whole_width) + 0.5

    def line(texts: Iterable[str], position: str, *, is_repeated: bool) -> str:
        cells = (
            _cell(text, width, position, is_right=column.is_numeric)
            for text, width, column in zip(texts, widths, columns, strict=True)
        )
        return " & ".join(cells) + (r" \tabularnewline" if is_repeated else r" \\")

    alignment = "".join("r" if column.is_numeric else "l" for column in columns)
    start, end = rf"\begin{{tabular}}{{{alignment}}}", r"\end{tabular}"
    if fills:
        start = (
            rf"\dimen0={_length(_SHRINKING * room + 2 * _COLUMN_GAP)}"
            r"\ifdim\dimen0>\linewidth\dimen0=\linewidth\fi\begin{minipage}{\dimen0}"
            "\n"
            rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{alignment}@{{}}}}"
        )
        end = r"\end{tabular*}"
    for page in _pages(heights):
        headers = (column.header for column in columns)
        lines = [*shrinking, start, r"\toprule"]
        lines += [line(headers, "b", is_repeated=is_continued or page.start > 0), r"\midrule"]
        for row in page:
            if headings[row] and (row == page.start or headings[row] != headings[row - 1]):
                heading = _heading(headings[row], len(columns), whole_width, fills=fills)
                space = r"\addlinespace" if row > page.start else ""
                lines.append(rf"{space}{heading} \tabularnewline")
            lines.append(line(rows[row], "t", is_repeated=is_continued))
        yield "\n".join([*lines, r"\bottomrule", end, ""])


def _heading(text: str, columns: int, width: float, *, fills: bool) -> str:
    """In a table that fills its line, a heading takes no width, which the last column would get."""
    side, box = "l", _cell(text, width, "t", is_right=False)
    if fills:
        lines = rf"\raggedright\strut {latex_prose(text, width)}\strut"
        side, box = "@{}l@{}", rf"\rlap{{\parbox[t]{{\linewidth}}{{{lines}}}}}"
    return rf"\multicolumn{{{columns}}}{{{side}}}{{\itshape {box}}}"


def _pages(heights: Sequence[float]) -> Iterator[range]:
    """Divide rows of these heights, in lines, among pages."""
    start, used = 0, 0.0
    for position, height in enumerate(heights):
        if used + height > _PAGE_LINES and position > start:
            yield range(start, position)
            start, used = position, 0.0
        used += height
    yield range(start, len(heights))


def _cell(text: str, width: float, position: str, *, is_right: bool) -> str:
    """Wrap text that is too wide. `position` aligns its top line (t) or its bottom line (b)."""
    if _width(text) <= width:
        return latex_text(text)
    side = r"\raggedleft" if is_right else r"\raggedright"
    size, words = _length(width), latex_prose(text, width).replace("% CI", "%~CI")
    return rf"\parbox[{position}]{{{size}}}{{{side}\strut {words}\strut}}"


def _length(width: float) -> str:
    return rf"{width / (_COLUMN_GAP / 2):.1f}\tabcolsep"


def _lines(text: str, width: float) -> float:
    """About how many lines a cell takes. Wrapped lines are seldom full."""
    return 1 if _width(text) <= width else math.ceil(1.2 * _width(text) / width)


@lru_cache(4096)
def _width(text: str) -> float:
    def width(sign: str) -> float:
        is_latin = ord(sign) < 0x180 or sign in _COMMON_SIGNS
        return _SIGN_WIDTHS.get(sign, _OTHER_WIDTH if is_latin else _CODE_POINT_WIDTH)

    return sum(map(width, text))
