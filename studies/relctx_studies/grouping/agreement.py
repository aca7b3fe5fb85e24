"""How far participants agree on the grades of the items that several of them judged.

The package `krippendorff` is under the GPL, so only the tests use it. NLTK's alpha has no ordinal
distance, and counts a rater who repeats a grade as two raters who agree.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from relctx_studies.values import ordered_numbers, parse_numbers, spelling_key
from relctx_warehouse.judgements import Study

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def comparable_grades(study: Study) -> pd.Series:
    """Each judgement's grade as a number if the scale has an order, else as text in one spelling.

    A label's number is its code, if the codes follow the scale, and otherwise its position from 1.
    """
    grades = study.judged["grade"]
    if study.scale:
        steps = ordered_numbers(study.scale.values()) or range(1, len(study.scale) + 1)
        return grades.map(dict(zip(study.scale, map(float, steps), strict=True))).astype(float)
    texts = grades.unique()
    numbers, _ = parse_numbers(texts)
    if len(numbers) == len(texts):
        return grades.map({text: float(number) for text, number in numbers.items()}).astype(float)
    return grades.map({text: spelling_key(text) for text in texts})


def krippendorff_alpha(judgements: pd.DataFrame) -> float:
    """Krippendorff's alpha of the columns `item`, `rater` and `grade`.

    Numeric grades are ordinal, and others are nominal. A rater who judged an item several times
    counts once, with equal shares of those grades. The result is NaN if no item has two raters,
    or if those items all got one grade.
    """
    items = pd.factorize(judgements["item"].to_numpy())[0]
    ratings = _pair_numbers(items, pd.factorize(judgements["rater"].to_numpy())[0])
    shares = 1 / np.bincount(ratings)[ratings]
    raters = np.bincount(items, shares).round()
    is_shared = raters[items] > 1
    grades = judgements["grade"].to_numpy()[is_shared]
    values, distinct = pd.factorize(grades, sort=True)
    if len(distinct) < 2:
        return np.nan
    items, ratings, shares = items[is_shared], ratings[is_shared], shares[is_shared]
    distances = _squared_rank_distances if grades.dtype == float else _mismatches

    # An item's pairs of different raters are all its pairs, less the pairs within one rater.
    weights = 1 / (raters[items] - 1)
    to_others = distances(items, values, shares) - distances(ratings, values, shares)
    observed = (weights * shares * to_others).sum()
    to_all = distances(np.zeros_like(items), values, shares)
    return float(1 - observed / ((shares * to_all).sum() / (shares.sum() - 1)))


def _squared_rank_distances(sets: Integers, values: Integers, shares: Floats) -> Floats:
    """Each judgement's ordinal distance from those of its set, summed with their shares."""
    counts = np.bincount(values, shares)
    ranks = (counts.cumsum() - counts / 2)[values]
    total, first, second = (np.bincount(sets, shares * ranks**power)[sets] for power in range(3))
    return np.asarray(total * ranks**2 - 2 * first * ranks + second)


def _mismatches(sets: Integers, values: Integers, shares: Floats) -> Floats:
    """For each judgement, the summed shares of those in its set that have another grade."""
    alike = _pair_numbers(sets, values)
    return np.asarray(np.bincount(sets, shares)[sets] - np.bincount(alike, shares)[alike], float)


def _pair_numbers(one: Integers, other: Integers) -> Integers:
    """Number the different pairs from 0."""
    return np.asarray(pd.factorize(one * (other.max(initial=0) + 1) + other)[0])
