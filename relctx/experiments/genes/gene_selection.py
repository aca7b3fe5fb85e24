"""`select_genes`: each method on the same splits, with all selection inside the training folds."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd

from relctx.arguments import Texts, as_path, as_texts, require_one_of, require_seed
from relctx.experiments.datasets.matrix import Matrix, read_further, read_matrix
from relctx.experiments.genes.findings import NO_CLASS, UNCLASSIFIED, Findings
from relctx.experiments.genes.trials import Trials, check_method
from relctx.experiments.schemes import make_splits, make_splitter
from relctx.learning.arrays import Floats
from relctx.learning.compiled import announcing_compilation
from relctx.learning.densities import require_scale
from relctx.learning.frames import NUMERIC, Frame
from relctx.model_names import split_names
from relctx.parallel import Workers
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.values import natural_order, spelling_key

log = logging.getLogger("relctx")

TABLES = ("summary", "confusion", "genes", "samples")

_LEAST_CLASS = 3
"""Once one sample is held out, two are left for a variance."""
_SPLITS_PER_TASK = 4


def select_genes(
    matrix: PathLike,
    method: str | Sequence[str] = "lfss-ve",
    *,
    target: str | None = None,
    labels: PathLike | None = None,
    samples: str | None = None,
    leave_out: Texts = (),
    classify: PathLike | None = None,
    scheme: str = "cv:3x10",
    reject_below: float = 0,
    shuffle_labels: bool = False,
    show: str = "summary",
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Select genes for Gaussian naive Bayes, and measure it on samples that took no part in that.

    The classes stand in the column or row `target` of the matrix, or of the table `labels`.
    Samples without a class, those of the classes `leave_out`, and those of the matrix `classify`
    are classified by the model of all the others. Returns the table `show`: "summary", "confusion",
    "genes" or "samples". The summary's `attrs` hold the other three, as lists of records.
    """
    workers = Workers(jobs, scheduler)
    require_seed(seed)
    require_one_of("show", show, TABLES)
    if not 0 <= reject_below <= 1:
        raise InputError(f"--reject-below is {reject_below}.\nGive a probability from 0 to 1.")
    splitter = make_splitter(scheme, seed)
    methods = split_names(as_texts("method", method)) or [""]
    data = read_matrix(as_path("matrix", matrix), target, labels, samples)
    with announcing_compilation():
        for name in methods:
            check_method(name)
    classes = _classes(data, as_texts("leave_out", leave_out))
    data = _arranged(data, classes, classify, seed if shuffle_labels else None)
    codes = pd.Index(classes).get_indexer(data.labels).astype(np.int64)
    codes = codes[codes >= 0]
    sizes = np.full(len(data.genes), NUMERIC)
    frame = Frame(data.values[: len(codes)], sizes, codes, len(classes), data.genes)
    _require_scale(frame, data.values)
    _describe(frame, classes, len(data.samples))

    splits = make_splits(splitter, frame, str(matrix))
    rounds = [*splits, (np.arange(len(codes)), np.arange(len(codes), len(data.samples)))]
    tasks = [
        Trials(name, frame, data.values, rounds[start : start + _SPLITS_PER_TASK])
        for name in methods
        for start in range(0, len(rounds), _SPLITS_PER_TASK)
    ]
    batches = workers.run(Trials.run, tasks, min_tasks_per_process=5)
    outcomes = chain(*with_progress(batches, "Selecting", len(tasks)))
    findings = []
    for name in methods:
        *own, final = islice(outcomes, len(rounds))
        further = data.values[len(codes) :]
        if lacking := [data.genes[j] for j in final.genes if np.isnan(further[:, j]).any()]:
            log.warning(
                "Some further samples lack genes that %s selects: %s.",
                name,
                ", ".join(lacking[:10]),
            )
        tested = [test for _, test in splits]
        findings.append(Findings(name, data, classes, codes, tested, own, final, reject_below))

    def table(name: str) -> pd.DataFrame:
        return pd.concat([getattr(each, name)() for each in findings], ignore_index=True)

    rows = table(show)
    if show == "summary":
        rows.attrs = {name: table(name).to_dict("records") for name in TABLES[1:]}
    return rows


def _classes(data: Matrix, left_out: Sequence[str]) -> list[str]:
    """Those to learn."""
    sizes = Counter(label for label in data.labels if label is not None)
    for name in set(map(spelling_key, left_out)).difference(map(spelling_key, sizes)):
        raise InputError(f'There is no class "{name}".\nGive one of: {", ".join(sizes)}.')
    classes = [name for name in sizes if spelling_key(name) not in map(spelling_key, left_out)]
    for name in classes:
        if name in (UNCLASSIFIED, NO_CLASS):
            raise InputError(f'"{name}" cannot be learned as a class.\nGive --leave-out "{name}".')
        if sizes[name] < _LEAST_CLASS:
            raise InputError(
                f'The class "{name}" has {sizes[name]} of the {_LEAST_CLASS} samples that a class '
                f'needs.\nGive --leave-out "{name}", or name other classes with --target.'
            )
    if len(classes) < 2:
        raise InputError("Under two classes are left to learn.\nCheck --target and --leave-out.")
    return sorted(classes, key=natural_order)


def _arranged(
    data: Matrix, classes: list[str], further: PathLike | None, shuffle_seed: int | None
) -> Matrix:
    """The samples to learn from come first."""
    is_learned = pd.Series(data.labels).isin(classes).to_numpy()
    order = np.argsort(~is_learned, kind="stable")
    values, labels = data.values[order], data.labels[order]
    names = [data.samples[i] for i in order]
    if shuffle_seed is not None:
        log.warning("The labels are shuffled, so this result is noise.")
        np.random.default_rng(shuffle_seed).shuffle(labels[: is_learned.sum()])
    if further is not None:
        more = read_further(further, data.genes)
        values, labels = np.vstack([values, more.values]), np.append(labels, more.labels)
        names += more.samples
    return Matrix(values, names, data.genes, labels)


def _require_scale(labelled: Frame, everyone: Floats) -> None:
    try:
        require_scale(labelled.values, labelled.names, is_training=True)
        require_scale(everyone, labelled.names, is_training=False)
    except ValueError as error:
        raise InputError(str(error)) from None


def _describe(frame: Frame, classes: list[str], everyone: int) -> None:
    sizes = ", ".join(
        f"{n} {name}" for name, n in zip(classes, np.bincount(frame.labels), strict=True)
    )
    constant = int((~(np.fmax.reduce(frame.values) > np.fmin.reduce(frame.values))).sum())
    if constant == len(frame.names):
        raise InputError("No gene varies among the labelled samples.\nCheck the matrix.")
    log.info("Samples: %s, and %d further.", sizes, everyone - len(frame.labels))
    missing = 100 * np.isnan(frame.values).mean()
    log.info(
        "Genes: %d, of which %d are constant. Missing values: %.1f%%.",
        len(frame.names),
        constant,
        missing,
    )
