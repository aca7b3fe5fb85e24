"""Writing the stored results as a page, and as files for a paper."""

import logging
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from relctx.arguments import plain_arguments, require_utf8
from relctx.output.charts import chart_style
from relctx.output.checksums import folder_files, has_valid_checksum, with_checksum
from relctx.output.files import OutputFile, write_files
from relctx.report.description import Description
from relctx.report.document import Document
from relctx.report.evidence.gathering import Evidence, gather, gather_described
from relctx.report.findings import findings_table
from relctx.report.page.html import render_page
from relctx.report.paper.files import paper_files
from relctx.report.sections import SECTIONS
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_warehouse.connection import locate, reading

log = logging.getLogger("relctx")

_CHECKSUMS = ".relctx-checksums"
_ANALYSES = [section.analysis for section in SECTIONS if section.analysis]


@plain_arguments
def write_report(
    path: PathLike = "report.html",
    *,
    db: PathLike | None = None,
    tables: PathLike | None = None,
    study: str | None = None,
    runs: int | Iterable[int] = (),
    title: str = "Relevance in context",
    force: bool = False,
    thesis: bool = False,
) -> Path:
    """Write the stored results as one HTML page that needs no other file.

    The page shows each context's main result, which has the choices of its first run, and other
    choices as checks. The p-values are corrected over the contexts of each study and outcome. A
    result whose data or method has changed is left out, with the command that repeats it.

    Parameters
    ----------
    path : str or path, default "report.html"
        The page to write. Its name must end in ``.html`` or ``.htm``.
    db : str or path, default None
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    tables : str or path, default None
        A folder for a paper's files: ``paper.tex`` with its methods, results and references, each
        table as LaTeX and CSV, and each chart as PDF. The outdated files of an earlier report are
        deleted.
    study : str, default None
        Report only this study.
    runs : int or iterable of int, default ()
        Use only the runs with these ids. The default uses all runs.
    title : str, default "Relevance in context"
        The page's title.
    force : bool, default False
        Also replace files that relctx did not write, or that were edited since.
    thesis : bool, default False
        Add an appendix with the tables of Masegosa's thesis, whose gains are optimistic.

    Returns
    -------
    pathlib.Path
        The path of the page.

    Examples
    --------
    >>> import pandas as pd
    >>> import relctx
    >>> study = pd.DataFrame({"page": range(40), "dwell": [5, 60] * 20, "relevant": [0, 1] * 20})
    >>> study.to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv", features="dwell")
    >>> _ = relctx.context_gains(repeats=1, jobs=1)
    >>> page = relctx.write_report("report.html")
    >>> "Relevance can be predicted in 1 of 1 group." in page.read_text("utf-8")
    True
    """
    page = Path(path)
    if page.suffix.lower() not in (".html", ".htm"):  # A typo must not overwrite a study's files.
        raise InputError(f"{page}: the report is an HTML page.\nGive a name that ends in .html.")
    require_utf8("--title", title)
    run_ids = list(runs) if isinstance(runs, Iterable) else [runs]
    with reading(locate(db)) as connection:
        evidence = gather(connection, _ANALYSES, study, run_ids, str(db) if db else None)
    folder = None if tables is None else Path(tables)
    _write(title, evidence, page, folder, thesis=thesis, force=force)
    return page


def write_study(
    description: Description, folder: Path, *, db: PathLike | None = None, force: bool = False
) -> pd.DataFrame:
    """Write a study file's `report.html` and `paper/` in a folder. Return each test's row."""
    with reading(locate(db)) as connection:
        evidence = gather_described(connection, _ANALYSES, description)
    thesis = any(result.settings.get("thesis") for result in evidence.main)
    page, paper = folder / "report.html", folder / "paper"
    _write(description.title, evidence, page, paper, thesis=thesis, force=force)
    return findings_table(description.tests, [test.verdict for test in evidence.tests])


def _write(
    title: str, evidence: Evidence, page: Path, paper: Path | None, *, thesis: bool, force: bool
) -> None:
    with chart_style() as caught:
        document = Document.of(title, evidence, with_thesis=thesis)
        html = render_page(document, evidence)
        files = [OutputFile(page, with_checksum(html.encode(), page.suffix), is_own_page)]
        if paper is not None:
            files += folder_files(paper / _CHECKSUMS, paper_files(document))
    write_files(files, "Move it, or give --force to replace it.", force=force)
    log.info("Wrote %s%s.", page, "" if paper is None else f" and {paper / 'paper.tex'}")
    if paper is not None and any("Glyph" in str(warning.message) for warning in caught):
        log.warning(
            "The PDF figures' font lacks some characters of your names. The page shows them."
        )


def is_own_page(page: Path) -> bool:
    """Whether the file is a report that was not edited."""
    return has_valid_checksum(page.read_bytes(), page.suffix)
