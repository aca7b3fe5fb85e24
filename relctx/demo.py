"""`relctx demo`: every step from pages to a report, on synthetic studies with known effects."""

import logging
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from relctx.arguments import require_at_least, require_seed
from relctx.contexts.effects.analysis import effect_tables
from relctx.contexts.gains.analysis import context_gains
from relctx.contexts.impact.analysis import context_impact
from relctx.ingest.judgements import import_judgements
from relctx.ingest.pages import extract_pages
from relctx.output.checksums import folder_files
from relctx.output.files import OutputFile, check_files, write_files
from relctx.parallel import Workers
from relctx.report.writing import is_own_page, write_report
from relctx_studies.example.design import CONTEXTS, LARGE, PLANTED
from relctx_studies.example.folder import WAREHOUSE, check_folder, write_example
from relctx_warehouse.connection import locate

log = logging.getLogger("relctx")

_SHUFFLES = 39
"""The fewest shuffles with which two contexts can be significant at 5% after Holm's correction."""
_REPEATS = 5
"""The planted effects are large, so that a few cross-validations give a steady verdict."""
_COMPILE = "from relctx.contexts.protocol.group_gains import compile_kernels; compile_kernels()"
_REPORT = "report.html"
_LARGE_EFFECTS = [effect.context for effect in PLANTED if effect.log_odds == LARGE]
_CHECKSUMS = ".relctx-demo-checksums"
_ADVICE = "Move it, or give another folder."


class DemoResults(NamedTuple):
    gains: pd.DataFrame
    impact: pd.DataFrame
    """The test of the contexts with a large effect."""
    effects: dict[str, pd.DataFrame]


def run_demo(folder: Path, *, seed: int = 1, jobs: int | None = None) -> DemoResults:
    """Write the studies, analyse them, and write their report."""
    require_seed(seed)
    require_at_least(1, jobs=jobs)
    db = locate(folder / WAREHOUSE)
    log.info("Writing two synthetic studies to %s.", folder)
    with _compiling_meanwhile(is_allowed=jobs != 1):
        pages, tables = _write_studies(folder, seed)
        extract_pages(pages, db=db, jobs=jobs)
        for table in tables:
            import_judgements(table, db=db)
        effects = effect_tables(CONTEXTS, db=db, seed=seed, workers=Workers(jobs))
        log.info("Modelling each group. The first time, the model code is compiled.")
    gains = context_gains(CONTEXTS, db=db, seed=seed, jobs=jobs)
    impact = context_impact(
        _LARGE_EFFECTS, db=db, permutations=_SHUFFLES, repeats=_REPEATS, seed=seed, jobs=jobs
    )
    write_report(folder / _REPORT, db=db, title="Relevance in context: two synthetic studies")
    return DemoResults(gains, impact, effects)


@contextmanager
def _compiling_meanwhile(*, is_allowed: bool) -> Iterator[None]:
    """Compile the kernels into their cache in another process, and wait for it at the end.

    If that process fails, the analysis compiles them as usual.
    """
    if not is_allowed:
        yield
        return
    # -P keeps the working folder's files from being imported.
    command = [sys.executable, "-P", "-c", _COMPILE]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as compiler:
        try:
            yield
        except BaseException:
            compiler.kill()
            raise


def _write_studies(folder: Path, seed: int) -> tuple[Path, list[Path]]:
    """Like `write_example`, but refuse to replace a file that the user has edited."""
    check_folder(folder)
    check_files([OutputFile(folder / _REPORT, b"", is_own_page)], _ADVICE)
    with tempfile.TemporaryDirectory(prefix="relctx-") as draft:
        pages, tables = write_example(Path(draft), seed)
        written = (path for path in Path(draft).rglob("*") if path.is_file())
        contents = {path.relative_to(draft).as_posix(): path.read_bytes() for path in written}
    write_files(folder_files(folder / _CHECKSUMS, contents), _ADVICE)
    return folder / pages.name, [folder / table.name for table in tables]


def explain_demo(folder: Path) -> None:
    """Tell the user which effects were planted, and what to try next."""
    log.info("\nThe data is synthetic. These effects were planted, and no others:")
    for effect in PLANTED:
        log.info("  %s", effect)
    db = shlex.quote(str(folder / WAREHOUSE))
    log.info("Open the report: %s", folder / _REPORT)
    log.info("Plan a follow-up study: relctx plan --by task_complexity --db %s", db)
