"""A numeric context cut into groups of about equal size, as in `--by experience_years:2`."""

from decimal import Decimal
from itertools import count

import pandas as pd

from relctx_files.errors import InputError
from relctx_studies.values import parse_numbers
from relctx_warehouse.judgements import Study


def cut(cells: pd.Series, parts: int, study: Study) -> pd.Series:
    """Label each judgement with its range of values, such as "1 to 3". `cells` is indexed by line.

    Each range takes an equal share of the remaining judgements, as nearly as possible. Equal values
    always stay in one range, so there may be fewer ranges than `parts`.
    """
    numbers, reasons = parse_numbers(cells.dropna().unique())
    if reasons:
        line, text = next(cells[cells.isin(list(reasons))].items())
        place = study.origins.get(str(cells.name), f"{study.source}, line {line}")
        raise InputError(
            f"Study {study.name}, {place}: in the column {cells.name}, {reasons[text]}.\n"
            f"Only numbers can be cut. Correct the table, or give --by {cells.name}."
        )
    values = cells.astype(object).map(numbers)
    counts = values.value_counts().sort_index()
    ranges = []
    for ranges_left in range(min(parts, len(counts)), 0, -1):
        # Each later range needs a value of its own.
        sizes = counts.cumsum().to_numpy()[: len(counts) - ranges_left + 1]
        end = int(abs(sizes * ranges_left - counts.sum()).argmin()) + 1
        ranges.append(list(counts.index[:end]))
        counts = counts.iloc[end:]
    shown = _rounded({bound for members in ranges for bound in (members[0], members[-1])})
    labels: dict[Decimal, str] = {}
    for members in ranges:
        low, high = shown[members[0]], shown[members[-1]]
        labels |= dict.fromkeys(members, low if low == high else f"{low} to {high}")
    return values.map(labels)


def _rounded(bounds: set[Decimal]) -> dict[Decimal, str]:
    """Write the bounds with three decimals, or with more if that is needed to tell them apart."""
    for decimals in count(3):
        texts = {bound: f"{bound:z.{decimals}f}".rstrip("0").rstrip(".") for bound in bounds}
        if len(set(texts.values())) == len(bounds):
            break
    return texts
