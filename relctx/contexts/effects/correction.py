"""Correcting the p-values of `effects` for the contexts that are looked at together."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from relctx.contexts.effects.inference.questions import ALPHA, ASSOCIATION, PREFERENCE, RATE
from relctx.evaluation.significance import holm

_CONTEXT = ["study", "context"]


def corrected(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Apply Holm's correction to each question, over all the contexts of the four tables.

    The given p-values allow for the features, groups and pairs of their own context only. A
    feature's p-value gets the same factor as its context's, and is never the smaller of the two.
    Nor is a contrast's ever smaller than that of the test which it follows up.
    """
    summary = tables["summary"].assign(p_adjusted=np.nan, factor=np.nan, tests=np.nan)
    for _, own in summary.dropna(subset="p_value").groupby("question"):
        summary.loc[own.index, "p_adjusted"] = holm(own["p_value"]).round(12)
        summary.loc[own.index, "factor"] = own["p_value"].rank(method="max", ascending=False)
        summary.loc[own.index, "tests"] = len(own)
    summary["significant"] = summary["p_adjusted"] <= ALPHA

    slopes = _corrected_slopes(tables["slopes"], summary[summary["question"] != RATE])
    contrasts = _corrected_contrasts(tables["contrasts"], summary, slopes)
    summary = _with_features(summary, slopes).drop(columns=["factor", "tests"])
    return {"summary": summary, "rates": tables["rates"], "slopes": slopes, "contrasts": contrasts}


def significant_slopes(slopes: pd.DataFrame) -> pd.DataFrame:
    """The rows of the features that the summary names, the clearest first.

    For the context `all` those are the features that go with relevance, and for another context
    those whose slopes differ among its groups.
    """
    is_whole = slopes["context"] == "all"
    by_feature = slopes.groupby([*_CONTEXT, "feature"])["slope"]
    spread = by_feature.transform("max") - by_feature.transform("min")
    ranked = slopes.assign(
        p=slopes["p_adjusted"].where(is_whole, slopes["p_differs"]),
        size=slopes["slope"].abs().where(is_whole, spread),
    )
    ranked = ranked[ranked["p"] <= ALPHA]
    ranked = ranked.sort_values(["p", "size", "feature"], ascending=[True, False, True])
    return slopes.loc[ranked.index]


def _corrected_slopes(slopes: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    own = slopes[_CONTEXT].merge(summary, "left", _CONTEXT).set_axis(slopes.index)

    def adjusted(p_values: pd.Series) -> pd.Series:
        return np.maximum(p_values * own["factor"], own["p_adjusted"]).clip(upper=1).round(12)

    in_groups = (slopes["p_adjusted"] * own["tests"]).clip(upper=1).round(12)
    p_zero = adjusted(slopes["p_adjusted"]).where(own["question"] == ASSOCIATION, in_groups)
    p_differs = adjusted(slopes["p_differs"])
    return slopes.assign(p_adjusted=p_zero, p_differs=p_differs, differs=p_differs <= ALPHA)


def _corrected_contrasts(
    contrasts: pd.DataFrame, summary: pd.DataFrame, slopes: pd.DataFrame
) -> pd.DataFrame:
    """Keep the contrasts of the rate, and of each feature that still differs."""
    keys = [*_CONTEXT, "feature"]
    of_rates = contrasts[_CONTEXT].merge(summary[summary["question"] == RATE], "left", _CONTEXT)
    of_features = contrasts[keys].merge(slopes.drop_duplicates(keys), "left", keys)
    is_rate = (contrasts["question"] == RATE).to_numpy()
    overall = np.where(is_rate, of_rates["p_adjusted"], of_features["p_differs"])
    contrasts = contrasts.assign(p_adjusted=np.maximum(contrasts["p_adjusted"], overall))
    return contrasts[is_rate | (overall <= ALPHA)].reset_index(drop=True)


def _with_features(summary: pd.DataFrame, slopes: pd.DataFrame) -> pd.DataFrame:
    """Name each question's significant features and their categories."""
    found = dict(list(significant_slopes(slopes).groupby(_CONTEXT)))
    columns: dict[str, list[str | None]] = {"feature": [], "category": []}
    for row in summary.itertuples():
        is_named = row.question in (ASSOCIATION, PREFERENCE) and (row.study, row.context) in found
        for name, texts in columns.items():
            texts.append(
                ", ".join(found[row.study, row.context][name].unique()) if is_named else None
            )
    return summary.assign(features=columns["feature"], categories=columns["category"])
