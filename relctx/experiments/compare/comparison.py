"""`compare_models`: every model on the same splits of every data set."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import pandas as pd

from relctx.arguments import (
    Paths,
    Texts,
    as_names,
    as_paths,
    as_texts,
    plain_arguments,
    require_one_of,
    require_seed,
)
from relctx.evaluation.weka_splits import WekaHoldout
from relctx.experiments.compare.outcomes import MEASURES, Outcome, decompositions, summarise
from relctx.experiments.compare.trials import Trial, Trials
from relctx.experiments.datasets.tables import load_frames
from relctx.experiments.schemes import make_splits, make_splitter
from relctx.learning.frames import Frame
from relctx.learning.preparation import STEP
from relctx.model_names import check_model, split_names
from relctx.parallel import Workers
from relctx.parallel.compiling import announcing_compilation
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_files.paths import PathLike

_SPLITS_PER_TASK = 5


@plain_arguments
def compare_models(
    data: Paths,
    models: str | Sequence[str] = ("nb", "aode"),
    *,
    preprocess: str | Sequence[str] = "none",
    scheme: str = "cv:10x10",
    target: str | None = None,
    drop: Texts = (),
    keep: Texts = (),
    no_header: bool = False,
    two_class: bool = False,
    measure: str = "accuracy",
    diagram: PathLike | None = None,
    bias_variance: bool = False,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Compare classifiers on ARFF files or tables, on the splits that Weka would make.

    Every model gets the same splits of each data set. All preparation of the data is learned
    from the training rows alone.

    Parameters
    ----------
    data : path or iterable of paths
        ARFF files, or tables such as CSV. Each file is one data set.
    models : str or sequence of str, default ("nb", "aode")
        The models, each with any settings, as in ``"nb,kdb:k=3"``. The first is the reference
        that the others are tested against.
    preprocess : str or sequence of str, default "none"
        Steps to apply in order, among ``impute``, ``mdl``, ``mdl-e`` and ``binsN``. Each model
        then does any preparation that it still needs.
    scheme : str, default "cv:10x10"
        The splits: ``cv:REPEATSxFOLDS``, ``holdout:REPEATSxSHARE`` or ``halves:REPEATS``.
    target : str, optional
        The column of classes. By default, the last column.
    drop : str, int or iterable of them, default ()
        Columns to leave out, by name or by position from 1.
    keep : str, int or iterable of them, default ()
        Columns to use as they are: features that look like ids or time stamps, or labels that look
        like spellings of each other.
    no_header : bool, default False
        The first row of each table is data. Its columns are then named by position.
    two_class : bool, default False
        Whether to merge all classes but the largest into one.
    measure : {"accuracy", "log_likelihood", "auc"}, default "accuracy"
        The measure that the tests compare.
    diagram : path, optional
        A PDF, PNG or SVG file to draw the critical-difference diagram in. It needs at least two
        models and two data sets.
    bias_variance : bool, default False
        Whether to add the columns ``bias`` and ``variance``, which sum to the error rate.
    seed : int, default 1
        The seed of the first repeat's splits.
    jobs : int, optional
        The number of processes. By default, one for each usable core, or fewer for a short job.
    scheduler : str, optional
        The address of a Dask scheduler, to use in place of `jobs`.

    Returns
    -------
    pandas.DataFrame
        A row for each ``dataset`` and ``model``. ``accuracy`` (in percent), ``log_likelihood``,
        ``auc``, ``parameters`` and ``seconds`` are means over the splits. ``verdict`` is
        "reference", or the "win", "tie" or "loss" against the reference by the corrected t-test
        at 5%, whose p is ``p_value``. ``sd`` is the standard deviation of the ``measure``, and
        ``note`` says why a model has no figures or no verdict.

    Raises
    ------
    InputError
        If a file cannot be read as a data set, or an argument is not valid.

    References
    ----------
    Nadeau and Bengio, "Inference for the generalization error", Machine Learning 52, 2003.

    Examples
    --------
    The class is "yes" where exactly one of two switches is on. Naive Bayes cannot learn that.

    >>> from pathlib import Path
    >>> import relctx
    >>> rows = "off,off,no\\noff,on,yes\\non,off,yes\\non,on,no\\n"
    >>> _ = Path("xor.csv").write_text("a,b,class\\n" + rows * 20)
    >>> result = relctx.compare_models("xor.csv", "nb,aode", scheme="cv:1x5")
    >>> result[["model", "verdict"]]
      model    verdict
    0    nb  reference
    1  aode        win
    >>> float(result["accuracy"][1])
    100.0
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
    dropped, kept = _split_at_commas("drop", drop), _split_at_commas("keep", keep)
    frames = load_frames(
        paths, target, dropped, keep=kept, two_class=two_class, has_header=not no_header
    )
    outcomes = run_trials(frames, names, _parse_steps(preprocess), splitter, workers)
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
    """Train and test every model on every split. Return an outcome for each data set."""
    if not models:
        raise InputError("No model is given.\nGive --models, as in nb,aode.")
    with announcing_compilation():
        for model in models:
            check_model(model)
        splits = {name: make_splits(splitter, frame, name) for name, frame in frames.items()}
    starts = range(0, splitter.get_n_splits(), _SPLITS_PER_TASK)
    tasks = [
        Trials(frames[name], splits[name][start : start + _SPLITS_PER_TASK], steps, models)
        for name in frames
        for start in starts
    ]
    results = workers.run(Trials.run, tasks, min_tasks_per_process=4)
    batches = iter(list(with_progress(results, "Comparing", len(tasks))))
    outcomes = []
    for name, frame in frames.items():
        trials = [trial for batch in islice(batches, len(starts)) for trial in batch]
        table = pd.DataFrame(trials, columns=Trial._fields)
        outcomes.append(Outcome(name, table, frame, [test for _, test in splits[name]]))
    return outcomes


def _split_at_commas(name: str, given: Texts) -> list[str]:
    return list(filter(None, as_names(name, given)))


def _parse_steps(preprocess: str | Sequence[str]) -> list[str]:
    given = map(str.lower, _split_at_commas("preprocess", preprocess))
    steps = [step for step in given if step != "none"]
    for step in steps:
        if not STEP.fullmatch(step):
            raise InputError(
                f'--preprocess has "{step}".\n'
                "Give none, or steps among impute, mdl, mdl-e and binsN, as in impute,bins5."
            )
    return steps
