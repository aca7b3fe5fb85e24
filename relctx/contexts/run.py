"""`context_gains`: from the warehouse, through the protocol, and back."""

import hashlib
import json
import logging
import platform
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import false_discovery_control

from relctx.contexts.coverage import check_coverage, check_layouts
from relctx.contexts.documents import Documents
from relctx.contexts.protocol import CUTOFFS, Settings, analyse, compile_kernels
from relctx.contexts.results import GroupResult
from relctx.contexts.training import BINS, INNER_FOLDS, PATIENCE
from relctx.errors import require_at_least, require_seed
from relctx.parallel import run_tasks
from relctx.progress import with_progress
from relctx_extractors.paths import PathLike
from relctx_studies.choice import choose_groups
from relctx_studies.groups import Group
from relctx_studies.values import fold
from relctx_warehouse.connection import WarehouseError, locate, reading, writing
from relctx_warehouse.pages import judged_features
from relctx_warehouse.runs import Run, save_run, save_waiting_runs, set_aside

log = logging.getLogger("relctx")

Row = dict[str, Any]

_COLUMNS = {
    **dict.fromkeys(["study", "context", "group", "category"], object),
    "documents": int,
    **dict.fromkeys(["gain", "ci_low", "ci_high", "p_value", "p_adjusted"], float),
    "significant": bool,
    "thesis_gain": float,
    "thesis_significant": bool,
    **dict.fromkeys(["note", "features"], object),
    **dict.fromkeys(["q_value", "accuracy", "true_positive_rate", "true_negative_rate"], float),
    **dict.fromkeys(["auc", "thesis_cutoff"], float),
}
_PACKAGES = ("relctx", "numpy", "scipy", "numba", "duckdb", "lxml")


def context_gains(
    by: str | Sequence[str] = (),
    *,
    db: PathLike | None = None,
    all_contexts: bool = False,
    study: str | None = None,
    folds: int = 10,
    repeats: int = 10,
    inner_repeats: int = 1,
    seed: int = 1,
    jobs: int | None = None,
) -> pd.DataFrame:
    """How well each feature category predicts relevance in each group of the contexts `by`.

    "a,b" crosses two contexts. Returns a row for each group and category, and stores the run.
    """
    require_at_least(2, folds=folds)
    require_at_least(1, repeats=repeats, inner_repeats=inner_repeats, jobs=jobs)
    require_seed(seed)
    settings = Settings(folds, repeats, inner_repeats)

    path = locate(db)
    with reading(path) as connection:
        chosen = choose_groups(connection, by, all_contexts, study)
        check_coverage(connection, chosen)
        features = judged_features(connection)
    check_layouts(features, chosen)

    groups = [group for group in chosen if group.values is not None]
    documents = [Documents.of(features, group.verdicts) for group in groups]
    tasks = [
        (each, group_seed(seed, group), settings)
        for each, group in zip(documents, groups, strict=True)
    ]
    if any(group.is_large_enough for group in groups):
        compile_kernels()
    pending = run_tasks(_analyse, tasks, jobs=jobs, worth_a_process=3)
    results = list(with_progress(pending, "Modelling", len(tasks)))

    analysed = list(zip(groups, documents, results, strict=True))
    gains = _gains_frame([row for each in analysed for row in _gain_rows(*each)])
    choice = {"by": [by] if isinstance(by, str) else list(by), "all": all_contexts, "study": study}
    fixed = {"model": "aode", "bins": BINS, "inner_folds": INNER_FOLDS, "patience": PATIENCE}
    inputs = [(group.label, each.digest()) for group, each, _ in analysed]
    run = Run(
        command="contexts",
        finished_at=datetime.now(UTC).replace(tzinfo=None).isoformat(),
        seed=int(seed),
        settings=choice | asdict(settings) | fixed | {"cutoffs": CUTOFFS},
        versions={"python": platform.python_version()}
        | {name: version(name) for name in _PACKAGES},
        input_hash=hashlib.sha256(json.dumps(inputs).encode()).hexdigest(),
        gains=gains.to_dict("records"),
        selections=[row for each in analysed for row in _selection_rows(*each)],
    )
    _store(path, run)
    return gains


def group_seed(seed: int, group: Group) -> list[int]:
    """Depends on the seed, the study and the group alone; not on spelling or crossing order."""
    values = sorted(zip(group.context, map(fold, group.values or ()), strict=True))
    digest = hashlib.sha256(json.dumps([group.study, values]).encode()).digest()
    return [seed, int.from_bytes(digest[:16])]


def _analyse(task: tuple[Documents, list[int], Settings]) -> GroupResult:
    return analyse(*task)


def _gain_rows(group: Group, documents: Documents, result: GroupResult) -> Iterator[Row]:
    for gain in result.gains:
        yield {
            **group.label,
            "category": gain.category,
            "documents": len(documents.labels),
            **(asdict(gain.held_out) if gain.held_out else {"significant": False}),
            **(asdict(gain.thesis) if gain.thesis else {"thesis_significant": False}),
            "note": gain.note,
            "features": ", ".join(gain.features) or None,
        }


def _gains_frame(rows: list[Row]) -> pd.DataFrame:
    gains = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    tested = gains["p_value"].notna()
    if tested.any():
        gains.loc[tested, "q_value"] = false_discovery_control(gains["p_value"][tested])
    return gains


def _selection_rows(group: Group, documents: Documents, result: GroupResult) -> Iterator[Row]:
    for category, columns in documents.categories.items() if result.selection_rates else ():
        for name in (documents.names[column] for column in columns):
            rate = result.selection_rates[name]
            yield group.label | {"category": category, "feature": name, "selection_rate": rate}


def _store(path: Path, run: Run) -> None:
    """A finished analysis is returned even if it cannot be stored."""
    try:
        with writing(path) as connection:
            save_waiting_runs(connection, path)
            run_id = save_run(connection, run)
    except WarehouseError as error:
        log.warning("%s", str(error).splitlines()[0])
        try:
            log.warning(
                "The run waits in %s. The next `relctx contexts` stores it.", set_aside(path, run)
            )
        except OSError:
            log.warning("The run could not be stored. Keep this output.")
    else:
        log.info("Stored as run %d in %s.", run_id, path)
