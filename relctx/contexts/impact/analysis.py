"""`context_impact`: whether a context's groups model relevance better than random groups do."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from relctx.arguments import require_at_least, require_seed
from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import ContextGroups, group_seed, load_divisions, number_for
from relctx.contexts.data.votes import Votes
from relctx.contexts.impact.shuffling import Shuffler, few_splits, make_shuffler, unnamed
from relctx.contexts.protocol.folds import Settings, make_folds
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx.contexts.protocol.group_gains import (
    combined_gain,
    compile_kernels,
    min_tasks_per_process,
)
from relctx.contexts.runs.recording import describe, record
from relctx.evaluation.significance import holm
from relctx.parallel import Workers
from relctx.parallel.checkpoints import Checkpoints
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.grouping.groups import Group
from relctx_warehouse.connection import locate, reading

log = logging.getLogger("relctx")

_SHUFFLES_PER_TASK = 4
_MOST_DRAWS = 200
_FEW_SPLITS = 40
_FEW_MOVABLE = 0.5
_COLUMNS = {
    **dict.fromkeys(["study", "context"], object),
    **dict.fromkeys(["gain", "shuffled_gain", "p_value", "p_adjusted"], float),
    "significant": bool,
    "unit": object,
    **dict.fromkeys(["groups", "documents", "permutations"], int),
    "note": object,
}


@dataclass(frozen=True)
class _Test:
    """One context's test. Draw 0 is the study's own split, and each later one a shuffle."""

    votes: Votes
    shuffler: Shuffler
    observed: list[tuple[Documents, list[int]]]
    seed: list[int]
    settings: Settings

    def statistic(self, draw: int) -> float:
        """The groups' held-out combined gains, weighted by their documents."""
        groups = self._shuffled(draw) if draw else self.observed
        gains = [combined_gain(documents, seed, self.settings) or 0.0 for documents, seed in groups]
        sizes = [len(documents.labels) for documents, _ in groups]
        return round(float(np.dot(gains, sizes) / max(1, sum(sizes))), 9)

    def _shuffled(self, draw: int) -> list[tuple[Documents, list[int]]]:
        """The study's own groups were kept because they can be modelled. A shuffle that loses one
        is no fair rival, so it is drawn again. One that gives the study's own groups ties."""
        shuffler, rng = self.shuffler, np.random.default_rng([*self.seed, draw])
        own = unnamed(shuffler.split(shuffler.deck.values))
        for _ in range(_MOST_DRAWS):
            split = shuffler.split(shuffler.deck.shuffled(rng))
            if unnamed(split) == own:
                return self.observed
            groups = [
                (self.votes.documents(ballot)[0], [int(rng.integers(2**63))])
                for ballot in shuffler.ballots(split)
            ]
            if all(make_folds(documents, seed, self.settings) for documents, seed in groups):
                break
        return groups


def context_impact(
    by: str | Sequence[str] = (),
    *,
    db: PathLike | None = None,
    all_contexts: bool = False,
    study: str | None = None,
    permutations: int = 199,
    fold_by: str = "content",
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Whether each context of `by` matters, by a permutation test.

    "a,b" asks what b adds once a is known. Returns a row for each study and context, and stores
    the run.
    """
    require_at_least(1, permutations=permutations)
    workers = Workers(jobs, scheduler)
    require_seed(seed)
    settings = Settings(repeats=1, fold_by=fold_by)
    path = locate(db)
    with reading(path) as connection:
        divisions = load_divisions(connection, by, all_contexts, study, fold_by, ordered=True)
    if not (contexts := [division for division in divisions if division.context]):
        raise InputError(
            "There is no context to test.\nGive --by CONTEXT; `relctx status` lists them."
        )
    divisions = contexts

    compile_kernels()
    prepared = [_prepare(division, seed, settings) for division in divisions]
    tests = [
        (division, test) for division, (_, test) in zip(divisions, prepared, strict=True) if test
    ]
    _warn_of_floor(len(tests), permutations)
    draws = range(permutations + 1)
    batches = [list(draws[start:][:_SHUFFLES_PER_TASK]) for start in draws[::_SHUFFLES_PER_TASK]]
    tasks = [
        ([digest, test.seed, asdict(settings), batch], (test, batch))
        for division, test in tests
        for digest in [division.digest() + test.shuffler.digest()]
        for batch in batches
    ]
    checkpoints = Checkpoints(path)
    size = max((row["documents"] for row, _ in prepared), default=0)
    worth = min_tasks_per_process(size * _SHUFFLES_PER_TASK, settings)
    results = checkpoints.run(
        _statistics, tasks, workers=workers, label="Shuffling", min_tasks_per_process=worth
    )
    statistics = iter(np.reshape([each for batch in results for each in batch], (-1, len(draws))))

    rows = [
        row | (_outcome(next(statistics)) if test else {"shuffles": []}) for row, test in prepared
    ]
    impact = pd.DataFrame(rows, columns=list(_COLUMNS))
    tested = impact["p_value"].notna()
    impact["p_adjusted"] = pd.Series(holm(impact["p_value"][tested]), impact.index[tested]).round(
        12
    )
    impact["significant"] = (impact["p_adjusted"] <= ALPHA) & (impact["gain"] > 0)
    impact = impact.assign(permutations=permutations * tested).astype(_COLUMNS)

    columns = impact.to_dict("list") | {"shuffles": [row["shuffles"] for row in rows]}
    described = describe(by, all_contexts, study, settings) | {"permutations": permutations}
    record(path, "impact", seed, described, divisions, {"impacts": columns})
    checkpoints.clear()
    return impact


def _prepare(
    division: ContextGroups, seed: int, settings: Settings
) -> tuple[dict[str, Any], _Test | None]:
    """The start of a context's row, and its test if it can have one."""
    kept: list[Group] = []
    observed = []
    for group in division.groups:
        documents, own_seed = division.votes.of_group(group)[0], group_seed(seed, group)
        if make_folds(documents, own_seed, settings):
            kept.append(group)
            observed.append((documents, own_seed))
    size = sum(len(documents.labels) for documents, _ in observed)
    row: dict[str, Any] = division.label | {"groups": len(kept), "documents": size}
    if len(kept) < 2:
        return row | {
            "note": "Fewer than two groups can be modelled; `relctx contexts` says why."
        }, None

    shuffler = make_shuffler(division, kept)
    few = few_splits(shuffler, _FEW_SPLITS)
    if few == 1:
        *held, last = division.context
        cause = f"every shuffle of {shuffler.unit}s gives the same groups"
        if held and not shuffler.deck.movable_share:
            cause = f"{last} does not vary within {', '.join(held)}"
        return row | {"note": f"Nothing to shuffle: {cause}."}, None
    notes = []
    if left_out := len(division.groups) - len(kept):
        notes.append(f"Groups left out, which cannot be modelled: {left_out}.")
    if few:
        notes.append(f"Only {few} different shuffles exist, so a real effect can be missed.")
    if (share := shuffler.deck.movable_share) < _FEW_MOVABLE:
        notes.append(
            f"Only {share:.0%} of the {shuffler.unit}s can trade values, so a real effect can be "
            "missed. Is a value mistyped?"
        )
    test_seed = [seed, number_for(list(division.label.values()))]
    test = _Test(division.votes, shuffler, observed, test_seed, settings)
    return row | {"unit": shuffler.unit, "note": " ".join(notes) or None}, test


def _statistics(task: tuple[_Test, list[int]]) -> list[float]:
    test, draws = task
    return list(map(test.statistic, draws))


def _outcome(statistics: Any) -> dict[str, Any]:
    observed, shuffles = statistics[0], statistics[1:]
    return {
        "gain": observed,
        "shuffled_gain": shuffles.mean(),
        "p_value": (1 + (shuffles >= observed).sum()) / (1 + len(shuffles)),
        "shuffles": shuffles.tolist(),
    }


def least_shuffles(tests: int) -> int:
    """The fewest with which one of so many contexts can be significant on its own."""
    return round(tests / ALPHA) - 1


def _warn_of_floor(tests: int, permutations: int) -> None:
    if permutations < (needed := least_shuffles(tests)):
        log.warning(
            "With %d shuffles, no context can be significant after the correction for %d. "
            "Give --permutations %d or more.",
            *(permutations, tests, needed),
        )
