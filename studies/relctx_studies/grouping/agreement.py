"""How far participants agree on the grades of the pages that several of them judged."""

import numpy as np
import pandas as pd

from relctx_studies.values import parse_numbers, spelling_key


def comparable_grades(grades: pd.Series) -> pd.Series:
    """The grades as numbers if they all are numbers, and otherwise as text in one spelling."""
    texts = grades.unique()
    numbers, _ = parse_numbers(texts)
    if len(numbers) == len(texts):
        return grades.map({text: float(number) for text, number in numbers.items()}).astype(float)
    return grades.map({text: spelling_key(text) for text in texts})


def krippendorff_alpha(judgements: pd.DataFrame) -> float:
    """Krippendorff's alpha of the columns `document`, `rater` and `grade`.

    Numeric grades are ordinal, and others are nominal. A rater who judged a page several times
    counts once, with equal shares of those grades. The result is NaN if no page has two raters,
    or if those pages all got one grade.
    """
    raters = judgements.groupby("document")["rater"].transform("nunique")
    rows = judgements.assign(raters=raters)[raters > 1]
    if rows["grade"].nunique() < 2:
        return np.nan
    rows = rows.assign(share=1 / rows.groupby(["document", "rater"])["grade"].transform("size"))
    distances = _squared_rank_distances if rows["grade"].dtype == float else _mismatches

    # A page's pairs of different raters are all its pairs, less the pairs within one rater.
    own_pairs = distances(rows, ["document", "rater"]).groupby("document").sum()
    other_raters = rows.groupby("document")["raters"].first() - 1
    observed = ((distances(rows, ["document"]) - own_pairs) / other_raters).sum()
    expected = distances(rows.assign(whole=0), ["whole"]).sum() / (rows["share"].sum() - 1)
    return float(1 - observed / expected)


def _squared_rank_distances(rows: pd.DataFrame, by: list[str]) -> pd.Series:
    """Within each set of rows, the sum over all ordered pairs of the ordinal distance."""
    counts = rows.groupby("grade")["share"].sum()
    ranks = rows["grade"].map(counts.cumsum() - counts / 2)
    moments = rows.assign(first=rows["share"] * ranks, second=rows["share"] * ranks**2)
    sums = moments.groupby(by)[["share", "first", "second"]].sum()
    return 2 * (sums["share"] * sums["second"] - sums["first"] ** 2)


def _mismatches(rows: pd.DataFrame, by: list[str]) -> pd.Series:
    """Within each set of rows, the number of ordered pairs whose grades differ."""
    counts = rows.groupby([*by, "grade"])["share"].sum()
    return counts.groupby(by).sum() ** 2 - (counts**2).groupby(by).sum()
