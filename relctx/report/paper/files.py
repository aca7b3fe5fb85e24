"""A report as the files of a paper: its LaTeX, its bibliography, and its tables and charts."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from relctx.output.charts import Chart, as_pdf
from relctx.output.formats import as_csv
from relctx.report.document import Document
from relctx.report.paper import latex
from relctx.report.references import bibtex

_FORMULA = re.compile(r"\s*[=+@\t\r-]")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


def paper_files(document: Document) -> dict[str, bytes]:
    """Each file by its name.

    A study file gets only the charts that its paper shows. Without one, nothing says what matters,
    so every chart is written, and `all.tex` adds the further tables and charts to the paper.
    """
    tables, in_paper = list(document.tables()), latex.paper_charts(document)
    charts = _distinct(in_paper if document.description else [*in_paper, *document.charts()])
    names = _file_names(charts)
    texts = {f"{table.name}.tex": latex.tabular(table) for table in tables}
    texts |= {
        "paper.tex": latex.whole_document(document),
        "methods.tex": latex.methods(document),
        "results.tex": latex.results(document, names),
        "references.tex": latex.reference_list(document.references),
        f"{latex.BIBLIOGRAPHY}.bib": bibtex(document.references),
    }
    if not document.description:
        shown = [table.name for table in latex.paper_tables(document)]
        further_tables = [table for table in tables if table.name not in shown]
        further_charts = charts[len(_distinct(in_paper)) :]
        appendix = latex.appendix(further_tables, further_charts, names)
        texts["all.tex"] = latex.whole_document(document, appendix)
    files = {name: text.encode() for name, text in texts.items()}
    for table in tables:
        # The byte-order mark tells Excel that the file is UTF-8.
        files[f"{table.name}.csv"] = as_csv(table.data.apply(_escape_formulas)).encode("utf-8-sig")
    return files | {f"{names[id(chart)]}.pdf": as_pdf(chart) for chart in charts}


def _distinct(charts: Iterable[Chart]) -> list[Chart]:
    """Several findings may share a chart."""
    return list({id(chart): chart for chart in charts}.values())


def _file_names(charts: Iterable[Chart]) -> dict[int, str]:
    """Different names of groups can give one file name. The later charts then get a number."""
    seen: Counter[str] = Counter()
    names = {}
    for chart in charts:
        seen[chart.name] += 1
        names[id(chart)] = chart.name + (f"--{seen[chart.name]}" if seen[chart.name] > 1 else "")
    return names


def _escape_formulas(column: pd.Series) -> pd.Series:
    """Put an apostrophe before text such as `=1+1`, so that a spreadsheet does not run it."""

    def escape(value: object) -> object:
        if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
            return f"'{value}"
        return value

    return column.map(escape) if column.dtype.kind == "O" else column
