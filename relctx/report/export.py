"""A report's tables and charts as files for a paper: booktabs LaTeX, CSV and PDF."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from relctx.output.formats import as_csv, latex_tabular, latex_text
from relctx.report.charts import Chart
from relctx.report.paper_tables import PaperTable

_FORMULA = re.compile(r"\s*[=+@\t\r-]")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,iftex}
\setlength{\parindent}{0pt}
% Shrinks what is too wide or too tall for the page.
\newcommand{\fit}[1]{\sbox0{#1}%
  \ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
  \ifdim\dimexpr\ht0+\dp0\relax>.8\textheight\sbox0{\resizebox*{!}{.8\textheight}{\usebox0}}\fi
  \usebox0}
% pdfLaTeX shows a character that it lacks as its code point.
\newcommand{\lacking}[2]{\ifPDFTeX\ifcsname u8:\detokenize{#1}\endcsname\else
  \DeclareUnicodeCharacter{#2}{[U+#2]}\fi\fi}
"""


def export(folder: Path, tables: Sequence[PaperTable], charts: Sequence[Chart]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    body = []
    for table in tables:
        tabular = latex_tabular(table.shown, [name not in table.left for name in table.shown])
        (folder / f"{table.name}.tex").write_text(tabular, "utf-8")
        # The byte-order mark tells Excel that it is UTF-8.
        (folder / f"{table.name}.csv").write_text(as_csv(_inert(table.data)), "utf-8-sig")
        body.append(
            f"\\subsection*{{{latex_text(table.title)}}}\n{latex_text(table.caption)}\\par\\nopagebreak\\medskip\n"
            f"\\fit{{\\input{{{table.name}}}}}\n"
        )
    body.append("\\clearpage\\raggedright\n" * bool(charts))
    for name, chart in zip(_distinct(chart.name for chart in charts), charts, strict=True):
        chart.figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
        body.append(f"\\fit{{\\includegraphics{{{name}}}}}\n")

    words = "".join(table.caption + table.shown.to_csv() for table in tables)
    unusual = (
        f"\\lacking{{{sign}}}{{{ord(sign):04X}}}\n"
        for sign in sorted(set(words))
        if ord(sign) > 0xFF
    )
    document = [_PREAMBLE, *unusual, "\\begin{document}\n", *body, "\\end{document}\n"]
    (folder / "all.tex").write_text("".join(document), "utf-8")


def _inert(rows: pd.DataFrame) -> pd.DataFrame:
    """An apostrophe keeps a spreadsheet from running a group named `=1+1`."""

    def guard(value: object) -> object:
        is_formula = (
            isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
        )
        return f"'{value}" if is_formula else value

    return rows.assign(
        **{name: column.map(guard) for name, column in rows.items() if column.dtype.kind == "O"}
    )


def _distinct(names: Iterator[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}--{seen[name]}"
