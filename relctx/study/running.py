"""`run_study`: from a study file to its report and its paper."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.impact.analysis import IMPACT
from relctx.contexts.protocol.precompiling import compiling_meanwhile
from relctx.contexts.protocol.start_up import starting_workers_early
from relctx.parallel import Workers
from relctx.parallel.progress import PROGRESS
from relctx.report.description import Description
from relctx.report.findings import study_findings
from relctx.study.describing import describe
from relctx.study.files import PAPER, REPORT, content_digest, digest_of
from relctx.study.messages import logging_with_keys
from relctx.study.plan import Plan
from relctx.study.steps import Step
from relctx.study.storing import choose_warehouse, store_data
from relctx.study.study_file import DEFAULT_NAME, StudyFile
from relctx_files.paths import PathLike
from relctx_warehouse import study_steps
from relctx_warehouse.connection import WarehouseError, reading, transaction, writing

log = logging.getLogger("relctx")


class StudyResults(NamedTuple):
    findings: pd.DataFrame
    db: Path
    description: Description


def run_study(
    path: PathLike = DEFAULT_NAME,
    *,
    db: PathLike | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Do all that a study file says, and write ``report.html`` and ``paper/`` beside it.

    The file is checked against its data before anything is stored. A later call repeats only the
    steps whose options or data have changed, so an interrupted run resumes.

    Parameters
    ----------
    path : str or path, default "study.toml"
        The study file, or a folder that holds ``study.toml``.
    db : str or path, default None
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb`` beside the file.
    force : bool, default False
        Also replace files that relctx did not write, or that were edited since.
    jobs : int, default None
        The largest number of processes. The default uses every core. Results do not depend on it.
    scheduler : str, default None
        The address of a Dask scheduler, to compute on a cluster.

    Returns
    -------
    pandas.DataFrame
        A row for each hypothesis, check and exploratory test: its ``name``, ``kind``,
        ``context``, ``question``, ``p_value``, ``p_adjusted``, ``significant``, ``judgements``
        and ``sentence``.

    Raises
    ------
    InputError
        If the file has a mistake. The message names its line.

    Examples
    --------
    In this synthetic study, eight people accept 3 pages in 10 on a phone, and 7 in 10 at a desk.

    >>> from pathlib import Path
    >>> import pandas as pd
    >>> import relctx
    >>> study = pd.DataFrame({"page": range(160), "device": ["phone", "desk"] * 80})
    >>> study["participant"] = study["page"] // 20
    >>> accepted = study["device"].map({"phone": 3, "desk": 7})
    >>> study["relevant"] = study["page"] // 2 % 10 < accepted
    >>> study.to_csv("study.csv", index=False)
    >>> _ = Path("study.toml").write_text('''
    ... judgements = { files = "study.csv" }
    ... hypothesis = [{ name = "H1", by = "device", question = "rate" }]
    ... ''')
    >>> relctx.run_study()[["name", "kind", "significant", "judgements"]]
      name        kind  significant  judgements
    0   H1  hypothesis         True         160
    """
    return study_results(path, db=db, force=force, workers=Workers(jobs, scheduler)).findings


def study_results(
    path: PathLike, *, db: PathLike | None, force: bool, workers: Workers
) -> StudyResults:
    """Like `run_study`, but also tell where the results are stored."""
    file = StudyFile.read(path)
    with PROGRESS.step("Checking the study"), logging_with_keys(logging.WARNING):
        plan = Plan.of(file)
    warehouse = choose_warehouse(file, db)
    needs_kernels = any(step.analysis in (GAINS, IMPACT) for step in plan.further_steps)
    compiles_meanwhile = needs_kernels and workers.jobs != 1 and not warehouse.exists()
    with compiling_meanwhile(is_wanted=compiles_meanwhile):
        with logging_with_keys():
            store_data(plan, warehouse, workers)
        _analyse(plan, warehouse, workers)
    with reading(warehouse) as connection:
        run_ids = _run_ids(plan.steps, connection, warehouse)
        description = describe(plan, run_ids, connection)
    findings = _write(file, description, list(run_ids.values()), warehouse, force)
    return StudyResults(findings, warehouse, description)


def _analyse(plan: Plan, db: Path, workers: Workers) -> None:
    """Run the steps that are not done."""
    with reading(db) as connection:
        done = study_steps.analysis_steps(connection)
    steps = {step.digest: step for step in plan.steps}  # Several questions may share a run.
    missing = [step for digest, step in steps.items() if digest not in done]
    if steps:
        log.info("Analyses: %d to run, %d unchanged.", len(missing), len(steps) - len(missing))
    has_modelling = any(step.analysis in (GAINS, IMPACT) for step in missing)
    modelled = sum(len(read.study.judged) for read in plan.judgements) if has_modelling else 0
    with logging_with_keys(logging.WARNING), starting_workers_early(workers, modelled):
        for step in missing:
            with (
                plan.file.blaming(step.place),
                PROGRESS.step(f"Running {step.title}"),
                study_steps.running_analysis(step.digest),
            ):
                step.function(**step.arguments, **asdict(workers), db=db)
            with reading(db) as connection:  # Stop at once if the run was not stored.
                _run_ids([step], connection, db)


def _run_ids(steps: list[Step], connection: DuckDBPyConnection, db: Path) -> dict[str, int]:
    """The run of each step, by the step's digest. Raise `WarehouseError` if one has none."""
    done, digests = study_steps.analysis_steps(connection), [step.digest for step in steps]
    if set(digests) - done.keys() or not study_steps.data_steps(connection):
        raise WarehouseError(
            f"{db}: another command or program used the warehouse during the analyses.\n"
            "Let it finish, or close its connection, and run the study again."
        )
    return {digest: done[digest] for digest in digests}


def _write(
    file: StudyFile, description: Description, run_ids: list[int], db: Path, force: bool
) -> pd.DataFrame:
    """Write the report and the paper, unless they are as the same runs and words left them."""
    page, paper = file.folder / REPORT, file.folder / PAPER

    def digest() -> str:
        return digest_of(file.checksum, run_ids, content_digest(file, [page, paper]))

    with reading(db) as connection:
        is_current = study_steps.output_step(connection) == digest()
    if is_current:
        log.info("%s and %s are up to date.", page, paper)
        return study_findings(description, db=db)
    with PROGRESS.step("Writing the report and the paper"):
        from relctx.report.writing import write_study  # It loads matplotlib.

        findings = write_study(description, file.folder, db=db, force=force)
    with writing(db) as connection, transaction(connection):
        study_steps.save_output_step(connection, digest())
    return findings
