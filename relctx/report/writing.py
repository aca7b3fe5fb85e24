"""`write_report`: the stored results as a page, and as files for a paper."""

import logging
import warnings
from collections.abc import Iterable
from pathlib import Path

import matplotlib.style

from relctx.output.chart_style import STYLE
from relctx.report.charts import draw_charts
from relctx.report.evidence import gather
from relctx.report.export import export
from relctx.report.page import render_page
from relctx.report.paper_tables import audit_table, result_tables
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_warehouse.connection import locate, reading

log = logging.getLogger("relctx")


def write_report(
    path: PathLike = "report.html",
    *,
    db: PathLike | None = None,
    tables: PathLike | None = None,
    study: str | None = None,
    runs: int | Iterable[int] = (),
    title: str = "Relevance in context",
) -> Path:
    """Write each context's latest results, or those of some `runs`, as one self-contained page.

    `tables` is a folder that also gets LaTeX, CSV and PDF figures. Returns the page's path.
    """
    page = Path(path)
    if page.suffix.lower() not in (".html", ".htm"):  # A slip could overwrite a study's own files.
        raise InputError(f"{page}: the report is an HTML page.\nGive a name that ends in .html.")
    with reading(locate(db)) as connection:
        evidence = gather(connection, study, list(runs) if isinstance(runs, Iterable) else [runs])
    if evidence.outdated:
        log.warning("Left out, since the data has changed: %s.", "; ".join(evidence.outdated))

    paper_tables = [audit_table(evidence), *result_tables(evidence)]
    with (
        matplotlib.style.context(["default", STYLE]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", "Glyph")
        charts = list(draw_charts(evidence))
        html = render_page(title, evidence, paper_tables, charts)
        try:
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(html, "utf-8")
            if tables is not None:
                export(Path(tables), paper_tables, charts)
        except OSError as error:
            raise InputError(
                f"{error.filename or page}: {error.strerror}.\nGive a place that can be written."
            ) from None
    log.info("Wrote %s%s.", page, "" if tables is None else f", and tables and figures in {tables}")
    if tables is not None and any("Glyph" in str(warning.message) for warning in caught):
        log.warning(
            "The PDF figures' font lacks some characters of your names. The page shows them."
        )
    return page
