"""The steps that all analyses share: check, load, compute or resume, record, and clear."""

import hashlib
import json
import logging
import platform
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

import pandas as pd

from relctx.arguments import require_seed
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.runs.analysis import METHOD, Analysis
from relctx.parallel import Workers
from relctx.parallel.checkpoints import Checkpoints
from relctx.parallel.pool import Task
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.choosing.choices import NO_CHOICES, Choices
from relctx_warehouse import runs, study_steps
from relctx_warehouse.connection import WarehouseError, locate, reading, transaction, writing

log = logging.getLogger("relctx")

_PACKAGES = ("relctx", "numpy", "scipy", "numba", "duckdb", "lxml")


class Runner:
    """One run of an analysis.

    Creating it checks the common arguments and loads `contexts`. The analysis then calls
    `compute`, and last `finish`. The warehouse is closed in between, so that other programs can
    use it. `settings` are the analysis's own; they are stored as JSON, after the choice of
    contexts. Among them, `fold_by` decides which pages share a fold, `shuffle_labels` marks a run
    on noise, and `by` is stored in place of the contexts that are loaded. The user's `choices` are
    stored with them.
    """

    def __init__(
        self,
        analysis: Analysis,
        settings: Mapping[str, Any],
        by: str | Sequence[str],
        all_contexts: bool,
        study: str | None,
        db: PathLike | None,
        seed: int,
        workers: Workers,
        choices: Choices = NO_CHOICES,
    ) -> None:
        require_seed(seed)
        names = [by] if isinstance(by, str) else list(by)
        self._settings = {"by": names, "all": all_contexts, "study": study, **settings}
        self._settings |= choices.as_stored()
        self._settings[METHOD] = analysis.method
        self._analysis, self._seed, self._workers = analysis, int(seed), workers
        self._path = locate(db)
        self._checkpoints = Checkpoints(self._path)
        fold_by = settings.get("fold_by", "content")
        with reading(self._path) as connection:
            self._dtypes = {view: runs.view_dtypes(connection, view) for view in analysis.views}
            loaded = load_contexts(
                connection,
                names,
                all_contexts,
                study,
                fold_by,
                ordered=analysis.is_ordered,
                needs_pages=analysis.needs_pages,
                choices=choices,
            )
        self.contexts = [each for each in loaded if each.context or analysis.includes_whole_study]
        if not self.contexts:
            raise InputError(
                "There is no context to test.\nGive --by CONTEXT; `relctx status` lists them."
            )

    def raised(self, option: str, needed: int) -> int:
        """The setting `option`, a number of random draws, raised to what significance needs."""
        if self._settings[option] < needed:
            log.info("--%s is raised to %d: no result is significant with fewer.", option, needed)
            self._settings[option] = needed
        return int(self._settings[option])

    def compute(
        self,
        function: Callable[[Task], Any],
        tasks: Sequence[tuple[object, Task]],
        label: str,
        min_tasks: int,
    ) -> list[Any]:
        """Apply `function` to each task, reusing the results of an interrupted run.

        Each task is paired with a description of all that decides its result. JSON must be able to
        hold both that and the result. A process is started only for `min_tasks` tasks or more.
        Call this once in a run.
        """
        return self._checkpoints.run(
            function, tasks, workers=self._workers, label=label, min_tasks_per_process=min_tasks
        )

    def frame(self, view: str, rows: pd.DataFrame) -> pd.DataFrame:
        """Give `rows` the columns of a view, with their order and types, but without `run_id`."""
        dtypes = self._dtypes[view]
        ordered = rows.reindex(columns=list(dtypes))
        wrong = {name: dtypes[name] for name, has in ordered.dtypes.items() if has != dtypes[name]}
        for name, dtype in wrong.items():  # `DataFrame.astype` would copy every other column too.
            ordered[name] = ordered[name].astype(dtype)
        return ordered

    def finish(
        self, tables: Mapping[str, pd.DataFrame], digests: Sequence[str] | None = None
    ) -> None:
        """Store the run and delete its checkpoints.

        `tables` are named as in the warehouse's SQL, without the leading `_`. An analysis that has
        already computed `Analysis.digest` for each of `contexts` passes those as `digests`.
        """
        if digests is None:
            digests = [self._analysis.digest(each, self._settings) for each in self.contexts]
        inputs = [
            context.label | {"digest": digest}
            for context, digest in zip(self.contexts, digests, strict=True)
        ]
        run = runs.Run(
            command=self._analysis.command,
            finished_at=datetime.now(UTC).replace(tzinfo=None).isoformat(),
            seed=self._seed,
            settings=self._settings,
            versions=_versions(),
            input_hash=hashlib.sha256(json.dumps(inputs).encode()).hexdigest(),
            tables={**tables, "inputs": pd.DataFrame(inputs)},
        )
        self._store(run)
        self._checkpoints.clear()

    def _store(self, run: runs.Run) -> None:
        """Only warn if the warehouse is busy, so that the caller still gets its results."""
        try:
            with writing(self._path) as connection, transaction(connection):
                run_id = runs.save_run(connection, run)
                study_steps.note_run(connection, run_id)
        except WarehouseError as error:
            log.warning("%s", str(error).splitlines()[0])
            try:
                file = runs.set_aside(self._path, run)
                log.warning("The run waits in %s. The next command that writes stores it.", file)
            except OSError:
                log.warning("The run could not be stored. Keep this output.")
        else:
            if run_id is None:
                log.info("The run is not stored, because its study has been removed.")
            else:
                log.info("Stored as run %d in %s.", run_id, self._path)


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
