"""Correcting p-values over the contexts that a report shows, whichever runs they came from.

Tests are corrected together if they are of one outcome in one study.
"""

from collections.abc import Iterable

import pandas as pd
import scipy  # It loads `stats` on first use.

from relctx.contexts.effects.analysis import TABLES
from relctx.contexts.effects.correction import corrected
from relctx.contexts.protocol.gain_tests import ALPHA
from relctx.contexts.runs.freshness import Result, rows_of
from relctx.evaluation.significance import holm
from relctx.report.grouping import grouped

Views = dict[str, pd.DataFrame]


def corrected_rows(results: Iterable[Result], stored: Views) -> Views:
    """The rows of some results, with one correction for each study and outcome."""
    families = grouped(results, lambda result: (result.study, result.outcome))
    parts = [_corrected_together(rows_of(family, stored)) for family in families.values()]
    together = {}
    for view, rows in stored.items():
        filled = [part[view] for part in parts if len(part[view])]  # Empty ones lost their types.
        together[view] = pd.concat(filled or [rows[:0]], ignore_index=True)
    return together


def _corrected_together(rows: Views) -> Views:
    """Correct the stored raw p-values over all of `rows`, as if they came from one run."""
    filled = [view for view in rows if len(rows[view])]
    if "context_gains" in filled:
        rows["context_gains"] = _gains(rows["context_gains"])
    if "context_impact" in filled:
        rows["context_impact"] = _impact(rows["context_impact"])
    if "effect_summary" in filled:
        tables = {name: rows[f"effect_{name}"] for name in TABLES}
        rows |= {f"effect_{name}": table for name, table in corrected(tables).items()}
    return rows


def _gains(gains: pd.DataFrame) -> pd.DataFrame:
    """`significant` stays the verdict within a group, so only `q_value` depends on the others."""
    p_values = gains["p_value"].dropna()
    q_values = scipy.stats.false_discovery_control(p_values)
    return gains.assign(q_value=pd.Series(q_values, p_values.index, float))


def _impact(impact: pd.DataFrame) -> pd.DataFrame:
    p_values = impact["p_value"].dropna()
    adjusted = pd.Series(holm(p_values).round(12), p_values.index).reindex(impact.index)
    significant = (adjusted <= ALPHA) & (impact["gain"] > 0)
    return impact.assign(p_adjusted=adjusted, significant=significant)
