"""The font of charts in PDF files.

matplotlib parses the whole of a font for each file that embeds it, which for DejaVu Sans takes
longer than drawing the chart. So a process makes one small copy, which serves most charts.
"""

import atexit
import shutil
import string
import tempfile
from functools import cache
from pathlib import Path

from fontTools import subset
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager
from matplotlib.text import Text

from relctx.output.chart_style import FONT

_COMMON_CHARACTERS = set(string.printable + "\N{MINUS SIGN}\N{MULTIPLICATION SIGN}“”†…")
_UNUSED_TABLES = ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
"""The common characters need no shaping, and the table `kern` has their kerning."""


def font_for(figure: Figure) -> str:
    """The family of the smallest font that has all of a figure's characters."""
    characters = {character for text in figure.findobj(Text) for character in text.get_text()}
    return _small_copy() if characters <= _COMMON_CHARACTERS else FONT


@cache
def _small_copy() -> str:
    family, folder = f"{FONT} for relctx", Path(tempfile.mkdtemp(prefix="relctx-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    options = subset.Options(notdef_outline=True, name_IDs=["*"], legacy_kern=True)
    options.drop_tables += _UNUSED_TABLES
    for weight in ("normal", "bold"):
        subsetter, path = subset.Subsetter(options), str(folder / f"{weight}.ttf")
        subsetter.populate(unicodes=map(ord, _COMMON_CHARACTERS))
        whole_font = findfont(FontProperties(family=FONT, weight=weight))
        with subset.load_font(whole_font, options) as font:
            subsetter.subset(font)
            font.save(path)
        fontManager.ttflist.append(FontEntry(path, name=family, weight=weight, size="scalable"))
    return family
