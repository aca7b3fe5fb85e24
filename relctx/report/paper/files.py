"""A report as files for a paper: LaTeX tables and methods, BibTeX, CSV and PDF charts."""

import io
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from relctx.output.formats import as_csv
from relctx.output.latex import Column, latex_prose, latex_table, with_fallbacks
from relctx.report.document import Document
from relctx.report.parts.charts import Chart
from relctx.report.parts.references import Paragraph, bibtex, cited
from relctx.report.parts.tables import PaperTable

_FORMULA = re.compile(r"\s*[=+@\t\r-]")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_BIBLIOGRAPHY = "relctx"
"""The name of the .bib file. A user's own file in the same folder is unlikely to have it."""
_PREAMBLE = r"""% Compile with pdflatex all, bibtex all, and then pdflatex all twice more.
\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex plus 1ex}
\setlength{\emergencystretch}{4em}
% A chart with its caption. The arguments are its width, its file and its caption.
\newcommand{\chart}[3]{\begin{minipage}[t]{#1\linewidth}\vspace{0pt}\centering\sbox0{\includegraphics{#2}}%
  \ifdim\ht0>.8\textheight\resizebox{!}{.8\textheight}{\usebox0}\else
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\fi\par
  \footnotesize\raggedright\texttt{#2.pdf}: #3\par\bigskip\end{minipage}\hfil\allowbreak}
\begin{document}
"""


def paper_files(document: Document) -> dict[str, bytes]:
    """The methods, each table and each chart as a file, and `all.tex`, which includes them all."""
    tables, charts = list(document.tables()), _by_file_name(list(document.charts()))
    references = cited(document.methods)
    texts = {f"{table.name}.tex": _tabular(table) for table in tables}
    texts["methods.tex"] = _methods(document.methods)
    texts[f"{_BIBLIOGRAPHY}.bib"] = bibtex(references)
    body = "".join(_body(document, tables, charts))
    texts["all.tex"] = f"{_PREAMBLE}{with_fallbacks(body)}\\end{{document}}\n"
    files = {name: text.encode() for name, text in texts.items()}
    for table in tables:
        # The byte-order mark tells Excel that the file is UTF-8.
        files[f"{table.name}.csv"] = as_csv(table.data.apply(_escape_formulas)).encode("utf-8-sig")
    for name, chart in charts.items():
        pdf = io.BytesIO()
        chart.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        files[f"{name}.pdf"] = pdf.getvalue()
    return files


def _by_file_name(charts: Sequence[Chart]) -> dict[str, Chart]:
    """Different names of groups can give one file name. The later charts then get a number."""
    seen: Counter[str] = Counter()
    named = {}
    for chart in charts:
        seen[chart.name] += 1
        named[chart.name if seen[chart.name] == 1 else f"{chart.name}--{seen[chart.name]}"] = chart
    return named


def _tabular(table: PaperTable) -> str:
    columns = [
        Column(header, list(cells), not table.is_text(header))
        for header, cells in table.shown.items()
    ]
    return latex_table(columns, list(table.shown.index), table.caption)


def _methods(paragraphs: Sequence[Paragraph]) -> str:
    """The paragraphs without a heading, so that they fit under any heading of a paper."""

    def written(paragraph: Paragraph) -> str:
        parts = (
            latex_prose(part) if isinstance(part, str) else f"~\\cite{{{part.key}}}"
            for part in paragraph
        )
        return textwrap.fill("".join(parts), 100, break_long_words=False, break_on_hyphens=False)

    comment = f"% The cited works are in {_BIBLIOGRAPHY}.bib.\n"
    return comment + with_fallbacks("\n\n".join(map(written, paragraphs)) + "\n")


def _body(
    document: Document, tables: Sequence[PaperTable], charts: Mapping[str, Chart]
) -> Iterator[str]:
    yield f"{{\\LARGE\\bfseries\\raggedright {latex_prose(document.title)}\\par}}\n"
    for summary in document.summaries:
        yield f"\\section*{{Findings: {latex_prose(summary.study)}}}\n"
        yield f"{latex_prose(summary.line)}\n\n"
        for verdict in summary.verdicts:
            found = (f"{answer.sentence} {answer.size}".strip() for answer in verdict.found)
            sentences = latex_prose(" ".join([*found, verdict.rest]))
            yield f"\\textbf{{{latex_prose(verdict.context)}.}} {sentences}\n\n"
        for caveat in summary.caveats:
            yield f"\\emph{{Caveat.}} {latex_prose(caveat)}\n\n"
    yield "\\section*{Methods}\n\\input{methods}\n"
    if cited(document.methods):
        yield f"\\bibliographystyle{{plain}}\n\\bibliography{{{_BIBLIOGRAPHY}}}\n"
    for table in tables:
        title = f"{latex_prose(table.title)} \\normalfont\\small\\texttt{{({table.name}.tex)}}"
        yield f"\\subsection*{{{title}}}\n\\input{{{table.name}}}\n\n"
    if charts:
        yield "\\clearpage\\raggedright\n"
    for name, chart in charts.items():
        width = "0.49" if chart.is_panel else "1"
        yield f"\\chart{{{width}}}{{{name}}}{{{latex_prose(chart.description)}}}%\n"


def _escape_formulas(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text such as `=1+1`, so that a spreadsheet does not run it."""

    def escape(value: object) -> object:
        if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
            return f"'{value}"
        return value

    return column.map(escape) if column.dtype.kind == "O" else column
