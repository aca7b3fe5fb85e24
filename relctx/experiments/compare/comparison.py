"""`compare_models`: every model on the same splits of every data set."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import pandas as pd

from relctx.arguments import Paths, Texts, as_paths, as_texts, require_one_of, require_seed
from relctx.evaluation.weka_splits import WekaHoldout
from relctx.experiments.compare.outcomes import MEASURES, Outcome, decompositions, summarise
from relctx.experiments.compare.trials import Trial, Trials
from relctx.experiments.datasets.tables import load_frames
from relctx.experiments.schemes import make_splits, make_splitter
from relctx.learning.compiled import announcing_compilation
from relctx.learning.frames import Frame
from relctx.learning.preparation import STEP
from relctx.model_names import check_model, split_names
from relctx.parallel import Workers
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_files.paths import PathLike

_SPLITS_PER_TASK = 5


def compare_models(
    data: Paths,
    models: str | Sequence[str] = ("nb", "aode"),
    *,
    preprocess: str | Sequence[str] = "none",
    scheme: str = "cv:10x10",
    target: str | None = None,
    drop: Texts = (),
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
    paths = as_paths("data", data)
    names = split_names(as_texts("models", models))
    if diagram is not None:
        from relctx.experiments.compare.rank_diagram import check_diagram  # It loads matplotlib.

        check_diagram(diagram, len(paths), len(names))
    splitter = make_splitter(scheme, seed)
    if bias_variance and (splitter.n_repeats < 2 or isinstance(splitter, WekaHoldout)):
        raise InputError(
            "--bias-variance needs every row tested several times.\nGive --scheme halves:10."
        )
    frames = load_frames(paths, target, _listed("drop", drop), two_class=two_class)
    outcomes = run_trials(frames, names, _steps(preprocess), splitter, workers)
    rows = pd.concat([summarise(outcome, measure) for outcome in outcomes], ignore_index=True)
    if bias_variance:
        parts = [part for outcome in outcomes for part in decompositions(outcome)]
        rows = rows.assign(bias=[p.bias for p in parts], variance=[p.variance for p in parts])
    if diagram is not None:
        from relctx.experiments.compare.rank_diagram import draw_diagram

        draw_diagram(rows, diagram)
    return rows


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
        workers.run(Trials.run, tasks, min_tasks_per_process=4), "Comparing", len(tasks)
    )
    batches, outcomes = iter(list(results)), []
    for name, own in splits.items():
        trials = [trial for batch in islice(batches, len(starts)) for trial in batch]
        table = pd.DataFrame(trials, columns=Trial._fields)
        outcomes.append(Outcome(name, table, frames[name], [test for _, test in own]))
    return outcomes


def _listed(name: str, given: Texts) -> list[str]:
    texts = as_texts(name, given)
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def _steps(preprocess: str | Sequence[str]) -> list[str]:
    steps = [step.lower() for step in _listed("preprocess", preprocess) if step.lower() != "none"]
    for step in steps:
        if not STEP.fullmatch(step):
            raise InputError(
                f'--preprocess has "{step}".\n'
                "Give none, or steps in order among impute, mdl, mdl-e "
                "and binsN, as in impute,bins5."
            )
    return steps
