"""`select_genes`: each method on the same splits, with all selection inside the training folds."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd

from relctx.arguments import Texts, as_path, as_texts, plain_arguments, require_one_of, require_seed
from relctx.experiments.datasets.matrix import Matrix, read_further, read_matrix
from relctx.experiments.genes.duplicates import DUPLICATES, without_duplicates
from relctx.experiments.genes.findings import NO_CLASS, UNCLASSIFIED, Findings
from relctx.experiments.genes.trials import Trials, check_method
from relctx.experiments.schemes import make_splits, make_splitter
from relctx.learning.arrays import Floats
from relctx.learning.densities import require_scale
from relctx.learning.frames import NUMERIC, Frame
from relctx.model_names import split_names
from relctx.parallel import Workers
from relctx.parallel.compiling import announcing_compilation
from relctx.parallel.progress import with_progress
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_studies.values import natural_order, spelling_key

log = logging.getLogger("relctx")

TABLES = ("summary", "confusion", "genes", "samples")

_MIN_SAMPLES = 3
"""The smallest class. After one sample is held out, two remain to estimate a variance."""
_SPLITS_PER_TASK = 4


@plain_arguments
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
    duplicates: str = "refuse",
) -> pd.DataFrame:
    """Select genes for Gaussian naive Bayes, and test the model on held-out samples.

    Genes are selected again inside each training fold. A final model, trained on all labelled
    samples, classifies the further samples: those without a class, those of the classes in
    `leave_out`, and those of the matrix `classify`.

    Parameters
    ----------
    matrix : path
        A table of expression values, with samples in rows or in columns.
    method : str or sequence of str, default "lfss-ve"
        One or more of ``lfss``, ``lfss-ve``, ``anova`` and ``abduction``, each with any
        settings, as in ``"lfss:limit=20"``.
    target : str, optional
        The column or row that holds the classes, in the matrix or in `labels`. By default, the
        one named class, label or target, or else the last.
    labels : path, optional
        A separate table of classes, whose first column names the samples.
    samples : {"rows", "columns"}, optional
        Where the samples are. By default, this follows from where the classes are.
    leave_out : str, number or iterable of them, default ()
        Classes whose samples are classified but not trained on.
    classify : path, optional
        A second matrix with the same genes, whose samples are classified.
    scheme : str, default "cv:3x10"
        The splits: ``cv:REPEATSxFOLDS``, ``holdout:REPEATSxSHARE`` or ``halves:REPEATS``.
    reject_below : float, default 0
        A sample is left unclassified if its likeliest class has a lower probability than this.
    shuffle_labels : bool, default False
        Whether to shuffle the classes first, to see what noise alone gives.
    show : {"summary", "confusion", "genes", "samples"}, default "summary"
        The table to return.
    seed : int, default 1
        The seed of the first repeat's splits, and of `shuffle_labels`.
    jobs : int, optional
        The number of processes. By default, one for each usable core, or fewer for a short job.
    scheduler : str, optional
        The address of a Dask scheduler, to use in place of `jobs`.
    duplicates : {"refuse", "first", "keep"}, default "refuse"
        What to do if a sample repeats another's name or values: refuse the matrix, keep the first
        of each, or keep all because they come from different subjects.

    Returns
    -------
    pandas.DataFrame
        The table named by `show`. The summary has a row for each ``method``, with its held-out
        ``accuracy`` in percent, the interval ``ci_low`` to ``ci_high``, the mean number of
        ``genes``, and the genes ``selected`` from all labelled samples. The summary's ``attrs``
        hold the other three tables as lists of records. docs/commands.md lists every column.

    Raises
    ------
    InputError
        If the matrix or its classes cannot be read, or an argument is not valid.

    References
    ----------
    Masegosa, "Models of Supervised Classification: Applications to Genomics and Information
    Retrieval", PhD thesis, University of Granada, 2009, chapter 6.

    Examples
    --------
    In this synthetic matrix, only the gene ``marker`` tells the classes apart.

    >>> import pandas as pd
    >>> import relctx
    >>> pd.DataFrame({
    ...     "marker": [1.1, 1.3, 0.9, 1.2, 5.1, 5.3, 4.9, 5.2],
    ...     "noise": [2.5, 3.1, 2.8, 3.4, 3.0, 2.6, 3.3, 2.9],
    ...     "class": ["healthy"] * 4 + ["ill"] * 4,
    ... }).to_csv("matrix.csv", index=False)
    >>> summary = relctx.select_genes("matrix.csv", scheme="cv:1x4")
    >>> summary[["method", "accuracy", "selected"]]
        method  accuracy selected
    0  lfss-ve     100.0   marker
    """
    workers = Workers(jobs, scheduler)
    require_seed(seed)
    require_one_of("show", show, TABLES)
    require_one_of("duplicates", duplicates, DUPLICATES)
    if not 0 <= reject_below <= 1:
        raise InputError(f"--reject-below is {reject_below}.\nGive a probability from 0 to 1.")
    splitter = make_splitter(scheme, seed)
    methods = split_names(as_texts("method", method)) or [""]
    data = read_matrix(as_path("matrix", matrix), target, labels, samples)
    with announcing_compilation():
        for name in methods:
            check_method(name)
    classes = _classes(data, as_texts("leave_out", leave_out))
    data = without_duplicates(_arranged(data, classes, classify), duplicates)
    _require_learnable(classes, Counter(data.labels))
    codes = pd.Index(classes).get_indexer(data.labels).astype(np.int64)
    codes = codes[codes >= 0]
    if shuffle_labels:
        log.warning("The labels are shuffled, so this result is noise.")
        np.random.default_rng(seed).shuffle(codes)
        data.labels[: len(codes)] = np.array(classes, object)[codes]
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
        *held_out, final = islice(outcomes, len(rounds))
        further = data.values[len(codes) :]
        if lacking := [data.genes[j] for j in final.genes if np.isnan(further[:, j]).any()]:
            listed = ", ".join(lacking[:10])
            log.warning("Some further samples lack genes that %s selects: %s.", name, listed)
        tested = [test for _, test in splits]
        findings.append(Findings(name, data, classes, codes, tested, held_out, final, reject_below))

    def table(name: str) -> pd.DataFrame:
        return pd.concat([getattr(each, name)() for each in findings], ignore_index=True)

    rows = table(show)
    if show == "summary":
        rows.attrs = {name: table(name).to_dict("records") for name in TABLES[1:]}
    return rows


def _classes(data: Matrix, left_out: Sequence[str]) -> list[str]:
    """List the classes to train on, and refuse any that cannot be learned."""
    sizes = Counter(label for label in data.labels if label is not None)
    left_out_keys = set(map(spelling_key, left_out))
    if unknown := left_out_keys.difference(map(spelling_key, sizes)):
        raise InputError(f'There is no class "{min(unknown)}".\nGive one of: {", ".join(sizes)}.')
    classes = [name for name in sizes if spelling_key(name) not in left_out_keys]
    _require_learnable(classes, sizes)
    return sorted(classes, key=natural_order)


def _require_learnable(classes: list[str], sizes: Counter[str]) -> None:
    for name in classes:
        if name in (UNCLASSIFIED, NO_CLASS):
            raise InputError(f'"{name}" cannot be learned as a class.\nGive --leave-out "{name}".')
        if sizes[name] < _MIN_SAMPLES:
            raise InputError(
                f'The class "{name}" has {sizes[name]} of the {_MIN_SAMPLES} samples that a class '
                f'needs.\nGive --leave-out "{name}", or name other classes with --target.'
            )
    if len(classes) < 2:
        raise InputError("Fewer than two classes are left.\nCheck --target and --leave-out.")


def _arranged(data: Matrix, classes: list[str], further: PathLike | None) -> Matrix:
    """Put the training samples first, and append `further`."""
    is_learned = pd.Series(data.labels).isin(classes).to_numpy()
    data = data.take(np.argsort(~is_learned, kind="stable"))
    if further is None:
        return data
    more = read_further(further, data.genes)
    values, labels = np.vstack([data.values, more.values]), np.append(data.labels, more.labels)
    return Matrix(
        values, data.samples + more.samples, data.genes, labels, data.places + more.places
    )


def _require_scale(labelled: Frame, all_values: Floats) -> None:
    try:
        require_scale(labelled.values, labelled.names, is_training=True)
        require_scale(all_values, labelled.names, is_training=False)
    except ValueError as error:
        raise InputError(str(error)) from None


def _describe(frame: Frame, classes: list[str], n_samples: int) -> None:
    """Log the numbers of samples and genes. Refuse a matrix in which no gene varies."""
    varies = np.fmax.reduce(frame.values) > np.fmin.reduce(frame.values)
    if not varies.any():
        raise InputError("No gene varies among the labelled samples.\nCheck the matrix.")
    counts = zip(classes, np.bincount(frame.labels), strict=True)
    sizes = ", ".join(f"{count} {name}" for name, count in counts)
    log.info("Samples: %s, and %d further.", sizes, n_samples - len(frame.labels))
    log.info("Genes: %d, of which %d are constant.", len(varies), (~varies).sum())
    log.info("Missing values: %.1f%%.", 100 * np.isnan(frame.values).mean())
