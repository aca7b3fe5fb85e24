"""Recognising the output files of the first release, which have no checksums.

They are recognised by their names and their exact form. An edit that keeps the form is not seen.
"""

import re
from collections.abc import Collection
from pathlib import Path

_PAGE = re.compile(
    rb'<!doctype html>\n<html lang="en">\n.*'
    rb"<footer>Written by relctx [^<]+</footer>\n</main>\n</body>\n</html>",
    re.DOTALL,
)
_DOCUMENT = re.compile(
    rb"\\documentclass\{article\}\n(?:.*\n){10}% pdfLaTeX shows a character that it lacks.*\n"
    rb"(?:.*\n){2}(?:\\lacking.*\n)*\\begin\{document\}\n"
    rb"(?:\\subsection\*.*\n.*\\medskip\n\\fit.*\n)+(?:\\clearpage.*\n(?:\\fit.*\n)+)?"
    rb"\\end\{document\}\n"
)
_TABULAR = (
    rb"\\begin\{tabular\}\{[lr]+\}\n\\toprule\n(?:Study & )?%s \\\\\n\\midrule\n"
    rb"(?:[^%%\n].* \\\\\n)*\\bottomrule\n\\end\{tabular\}\n"
)
_HEADERS = {
    "audit": (rb"study,rows,unjudged,rejected,.*,ties", rb"Rows read & .* with tied votes"),
    "table-8-4": (rb"study,context,group,.*,missing_pages", rb"Context & .* Pages not stored"),
    "table-8-5": (rb"study,context,group,.*,context_mean", rb"Context & .* Detectable gain"),
    "table-8-6": (rb"study,context,group,.*,combined", rb"Context & Group & .* combined"),
    "table-8-7": (rb"category,feature,selection_rate,mean_gain,groups", rb"Rank & By .* Groups"),
    "held-out-gains": (rb"run_id,study,context,group,category,.*", rb"Context & .* combined"),
    "impact": (rb"run_id,study,context,gain,shuffled_gain,.*,note", rb"Context & .* Matters"),
}
"""The header of each table, as CSV and as LaTeX."""
_CHART_SIZE = re.compile(rb"/MediaBox \[ 0 0 (?:424\.8 [\d.]+|244\.8 180) \]")
_DIAGRAM_HEIGHT = re.compile(rb"/MediaBox \[ 0 0 432 ([\d.]+) \]")


def is_page(content: bytes) -> bool:
    return bool(_PAGE.fullmatch(content.replace(b"\r\n", b"\n")))


def is_paper_file(path: Path, studies: Collection[str]) -> bool:
    """Whether `--tables` wrote the file. `studies` are spelled as in the names of charts."""
    if path.name == "all.tex":
        return bool(_DOCUMENT.fullmatch(_text(path)))
    if path.suffix == ".tex" and path.stem in _HEADERS:
        return bool(re.fullmatch(_TABULAR % _HEADERS[path.stem][1], _text(path)))
    if path.suffix == ".csv" and path.stem in _HEADERS:
        return bool(re.match(b"\xef\xbb\xbf%s\n" % _HEADERS[path.stem][0], _text(path)))
    if found := re.fullmatch(r"(?:gains|heat-map|impact|feature)-([a-z0-9-]+)\.pdf", path.name):
        return _is_chart(path) and (_is_included(path) or _names_a_study(found[1], studies))
    return False


def is_diagram(content: bytes) -> bool:
    """Whether `--diagram` drew it: 6 inches wide, and 1.5 high plus 0.24 for each model."""
    if b"Matplotlib" not in content or b"relctx-sha256" in content:
        return False
    if content.startswith(b"\x89PNG"):  # At 200 pixels per inch.
        width, height = int.from_bytes(content[16:20]), int.from_bytes(content[20:24])
        return width == 1200 and (height - 300) % 48 in (0, 47)
    if content.startswith(b"%PDF"):
        found = _DIAGRAM_HEIGHT.search(content)
        return found is not None and round((float(found[1]) / 72 - 1.5) / 0.24, 3).is_integer()
    return b"within the critical difference (" in content and b"inkscape" not in content


def _is_chart(path: Path) -> bool:
    """Matplotlib dates a user's own charts, but the report's have no date."""
    content = path.read_bytes()
    is_undated = b"/Creator (Matplotlib" in content and b"/CreationDate" not in content
    return is_undated and content.endswith(b"%%EOF\n") and bool(_CHART_SIZE.search(content))


def _is_included(chart: Path) -> bool:
    document = chart.with_name("all.tex")
    return document.is_file() and b"\\includegraphics{%s}" % chart.stem.encode() in _text(document)


def _names_a_study(words: str, studies: Collection[str]) -> bool:
    return any(f"{words}-".startswith(f"{study}-") for study in studies)


def _text(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")
