"""A report's tables and charts as files for a paper: booktabs LaTeX, CSV and PDF."""

import io
import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from relctx.output.formats import as_csv, latex_tabular, latex_text
from relctx.report.section import Content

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


def paper_files(contents: Sequence[Content]) -> dict[str, bytes]:
    """Each table and chart as a file, and `all.tex`, a document that includes them all."""
    tables = [table for content in contents for table in content.tables]
    charts = [chart for content in contents for chart in content.charts]
    files, body = {}, []
    for table in tables:
        tabular = latex_tabular(table.shown, [not table.is_text(name) for name in table.shown])
        files[f"{table.name}.tex"] = tabular.encode()
        rows = table.data.apply(_escape_formulas)
        # The byte-order mark tells Excel that the file is UTF-8.
        files[f"{table.name}.csv"] = as_csv(rows).encode("utf-8-sig")
        body.append(
            f"\\subsection*{{{latex_text(table.title)}}}\n{latex_text(table.caption)}\\par\\nopagebreak\\medskip\n"
            f"\\fit{{\\input{{{table.name}}}}}\n"
        )
    if charts:
        body.append("\\clearpage\\raggedright\n")
    seen: Counter[str] = Counter()
    for chart in charts:
        seen[chart.name] += 1
        name = chart.name if seen[chart.name] == 1 else f"{chart.name}--{seen[chart.name]}"
        pdf = io.BytesIO()
        chart.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        files[f"{name}.pdf"] = pdf.getvalue()
        body.append(f"\\fit{{\\includegraphics{{{name}}}}}\n")

    words = "".join(table.caption + table.shown.to_csv() for table in tables)
    signs = sorted(sign for sign in set(words) if ord(sign) > 0xFF)
    fallbacks = [f"\\lacking{{{sign}}}{{{ord(sign):04X}}}\n" for sign in signs]
    document = [_PREAMBLE, *fallbacks, "\\begin{document}\n", *body, "\\end{document}\n"]
    return files | {"all.tex": "".join(document).encode()}


def _escape_formulas(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text such as `=1+1`, so that a spreadsheet does not run it."""

    def escape(value: object) -> object:
        if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
            return f"'{value}"
        return value

    return column.map(escape) if column.dtype.kind == "O" else column
