"""`compare_models`: every model on the same splits of every data set."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from relctx.arrays import Integers
from relctx.classifiers.frames import Frame
from relctx.classifiers.preparation import STEP
from relctx.comparison.datasets import as_frame, dataset_name, find_column, read_dataset
from relctx.comparison.models import check_model
from relctx.comparison.schemes import make_splits, make_splitter
from relctx.comparison.trials import Trial, Trials
from relctx.compiled import announcing_compilation
from relctx.errors import InputError, require_one_of, require_seed
from relctx.evaluation.decomposition import Decomposition, decompose
from relctx.evaluation.significance import corrected_t
from relctx.naming import split_names
from relctx.parallel import Workers
from relctx.progress import with_progress
from relctx_extractors.paths import PathLike, printable

MEASURES = ("accuracy", "log_likelihood", "auc")

_ALPHA = 0.05
_SPLITS_PER_TASK = 5


@dataclass(frozen=True)
class Outcome:
    """One data set's trials, with a row for each split and model."""

    dataset: str
    trials: pd.DataFrame
    frame: Frame
    tested: list[Integers]
    """Each split's test rows."""

    @property
    def test_share(self) -> float:
        """Test rows for each training row."""
        size = float(np.mean(list(map(len, self.tested))))
        return size / (len(self.frame.labels) - size)


def compare_models(
    data: PathLike | Iterable[PathLike],
    models: str | Sequence[str] = ("nb", "aode"),
    *,
    preprocess: str | Sequence[str] = "none",
    scheme: str = "cv:10x10",
    target: str | None = None,
    drop: str | Sequence[str] = (),
    two_class: bool = False,
    measure: str = "accuracy",
    diagram: PathLike | None = None,
    bias_variance: bool = False,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Compare classifiers on ARFF files or tables, on the splits that Weka would make.

    Returns a row for each data set and model. Its `verdict` sets the model's `measure` against the
    first model's. `diagram` is a file for the critical-difference diagram. `bias_variance` adds
    the columns `bias` and `variance`, which sum to the error rate.
    """
    workers = Workers(jobs, scheduler)
    require_seed(seed)
    require_one_of("measure", measure, MEASURES)
    paths = [data] if isinstance(data, str | os.PathLike) else list(data)
    names = split_names(models)
    if diagram is not None:
        from relctx.report.rank_diagram import check_diagram  # It loads matplotlib.

        check_diagram(diagram, len(paths), len(names))
    splitter = make_splitter(scheme, seed)
    if bias_variance and splitter.n_repeats < 2:
        raise InputError("--bias-variance needs repeats.\nGive a scheme such as halves:10.")
    frames = load_frames(paths, target, _listed(drop), two_class=two_class)
    outcomes = run_trials(frames, names, _steps(preprocess), splitter, workers)
    rows = pd.concat([summarise(outcome, measure) for outcome in outcomes], ignore_index=True)
    if bias_variance:
        parts = [part for outcome in outcomes for part in decompositions(outcome)]
        rows = rows.assign(bias=[p.bias for p in parts], variance=[p.variance for p in parts])
    if diagram is not None:
        from relctx.report.rank_diagram import draw_diagram

        draw_diagram(rows, diagram)
    return rows


def load_frames(
    paths: Sequence[PathLike], target: str | None, drop: Sequence[str], *, two_class: bool
) -> dict[str, Frame]:
    """A column to drop need only be in one of the files."""
    frames: dict[str, Frame] = {}
    unfound = set(drop)
    for path in paths:
        if (name := printable(dataset_name(path))) in frames:
            raise InputError(
                f"{path}: another data set is named {name} too.\nRename one of the files."
            )
        table, classes = read_dataset(path, target)
        found = {given: column for given in drop if (column := find_column(table, given))}
        if classes in found.values():
            raise InputError(
                f"{path}: {classes} is the class, and cannot be dropped.\nName another with "
                "--target."
            )
        unfound -= found.keys()
        frames[name] = as_frame(
            table.drop(columns=list(found.values())), classes, printable(path), two_class=two_class
        )
    if unfound or not frames:
        cause = f'No file has the column "{min(unfound)}"' if unfound else "No file is given"
        raise InputError(f"{cause}.\nGive ARFF or CSV files, and --drop names or positions from 1.")
    return frames


def run_trials(
    frames: dict[str, Frame],
    models: Sequence[str],
    steps: Sequence[str],
    splitter: Any,
    workers: Workers,
) -> list[Outcome]:
    if not models:
        raise InputError("No model is given.\nGive --models, as in nb,aode.")
    with announcing_compilation():
        for model in models:
            check_model(model)
        splits = {name: make_splits(splitter, frame, name) for name, frame in frames.items()}
    starts = range(0, splitter.get_n_splits(), _SPLITS_PER_TASK)
    tasks = [
        Trials(frames[name], own[start : start + _SPLITS_PER_TASK], steps, models)
        for name, own in splits.items()
        for start in starts
    ]
    results = with_progress(
        workers.run(Trials.run, tasks, worth_a_process=4), "Comparing", len(tasks)
    )
    batches, outcomes = iter(list(results)), []
    for name, own in splits.items():
        trials = [trial for batch in islice(batches, len(starts)) for trial in batch]
        table = pd.DataFrame(trials, columns=Trial._fields)
        outcomes.append(Outcome(name, table, frames[name], [test for _, test in own]))
    return outcomes


def summarise(outcome: Outcome, measure: str) -> pd.DataFrame:
    """Means over the splits. The first model is the reference of the corrected t-test."""
    rows, reference = [], None
    verdict: str | None
    for model, trials in outcome.trials.groupby("model", sort=False):
        note = next(iter(trials["note"].dropna()), None)
        figures = trials[[*MEASURES, "parameters", "seconds"]] * (np.nan if note else 1)
        scores = figures[measure].reset_index(drop=True).replace(-np.inf, np.nan)
        if reference is None:
            reference, verdict, p_value = scores, "reference", np.nan
        else:
            verdict, p_value = _verdict((scores - reference).round(12).dropna(), outcome.test_share)
        if np.isinf(figures[measure]).any():  # It gave a true class the probability 0.
            verdict, p_value, note = None, np.nan, "Its log likelihood is infinite in some splits."
            scores[:] = np.nan
        row = {"dataset": outcome.dataset, "model": model, **figures.mean(), "verdict": verdict}
        rows.append(
            row | {"measure": measure, "sd": scores.std(), "p_value": p_value, "note": note}
        )
    return pd.DataFrame(rows)


def decompositions(outcome: Outcome) -> Iterator[Decomposition]:
    """Of each model's error."""
    frame, rows = outcome.frame, np.concatenate(outcome.tested)
    for _, trials in outcome.trials.groupby("model", sort=False):
        votes = np.zeros((len(frame.labels), frame.n_classes), np.int64)
        if trials["note"].isna().all():
            np.add.at(votes, (rows, np.concatenate(list(trials["predicted"]))), 1)
        yield decompose(frame.labels, votes)


def _verdict(differences: pd.Series, test_share: float) -> tuple[str | None, float]:
    if len(differences) < 2:
        return None, np.nan
    test = corrected_t(differences, n_train=1, n_test=test_share)
    return "tie" if test.p_value > _ALPHA else "win" if test.mean > 0 else "loss", test.p_value


def _listed(given: str | Sequence[str]) -> list[str]:
    texts = [given] if isinstance(given, str) else given
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def _steps(preprocess: str | Sequence[str]) -> list[str]:
    steps = [step.lower() for step in _listed(preprocess) if step.lower() != "none"]
    for step in steps:
        if not STEP.fullmatch(step):
            raise InputError(
                f'--preprocess has "{step}".\n'
                "Give none, or steps in order among impute, mdl, mdl-e "
                "and binsN, as in impute,bins5."
            )
    return steps
