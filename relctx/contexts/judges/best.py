"""Finding the judge that agrees best with the reference, and testing the others against it."""

from collections.abc import Callable, Mapping
from math import comb

import numpy as np

from relctx.contexts.effects.inference.estimate import Estimate
from relctx.contexts.effects.size_rows import Row

Lead = Callable[[str, str], Estimate | None]
"""How much better one judge is than another on what both labelled, if they can be compared."""


def versus_best(merits: Mapping[str, float], lead: Lead) -> dict[str, Row]:
    """The columns `best`, `versus_best` and `versus_best_p` of each judge that has a merit.

    A judge could look best by skipping hard items. So the one with the highest merit must also hold
    its place against each other judge, on the items of both. Any pair might have ended up being
    tested, so the p-values have Bonferroni's correction for all pairs.
    """
    if len(merits) < 2:
        return {}
    best, *challengers = sorted(merits, key=lambda judge: -merits[judge])
    for judge in challengers:
        if (difference := lead(judge, best)) is not None and difference.values[0] > 0:
            best = judge
    columns: dict[str, Row] = {judge: {"best": best} for judge in merits}
    for judge in merits.keys() - {best}:
        if (difference := lead(judge, best)) is not None:
            value = float(difference.values[0])
            p_value = 1.0 if value == 0 else difference.p_values[0] * comb(len(merits), 2)
            columns[judge] |= {"versus_best": value, "versus_best_p": np.minimum(p_value, 1)}
    return columns
