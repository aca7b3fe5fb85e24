"""A report as the files of a paper: its LaTeX, its bibliography, and its tables and charts."""

import re

from relctx.output.charts import as_pdf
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
    charts = in_paper if document.description else document.charts()
    texts = {f"{table.name}.tex": latex.tabular(table) for table in tables}
    texts |= {
        "paper.tex": latex.whole_document(document),
        "methods.tex": latex.methods(document),
        "results.tex": latex.results(document),
        "references.tex": latex.reference_list(document.references),
        f"{latex.BIBLIOGRAPHY}.bib": bibtex(document.references),
    }
    if not document.description:
        further_charts = [chart for chart in charts if chart not in in_paper]
        appendix = latex.appendix(document, further_charts)
        texts["all.tex"] = latex.whole_document(document, appendix)
    files = {name: text.encode() for name, text in texts.items()}
    for table in tables:
        data = table.data
        if document.description:  # Its files are the same whenever the study is run.
            data = data.drop(columns="run_id", errors="ignore")
        # The byte-order mark tells Excel that the file is UTF-8.
        files[f"{table.name}.csv"] = as_csv(data, _escape_formula).encode("utf-8-sig")
    return files | {f"{chart.name}.pdf": as_pdf(chart) for chart in charts}


def _escape_formula(value: object) -> object:
    """Put an apostrophe before text such as `=1+1`, so that a spreadsheet does not run it."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
