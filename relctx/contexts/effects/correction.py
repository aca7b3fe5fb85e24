"""Correcting the p-values of `effects` for the contexts of a study that are looked at together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.questions import QUESTIONS
from relctx.evaluation.significance import holm
from relctx.learning.arrays import Floats, Integers

FAMILY = ["study", "outcome", "question"]
"""The rows of the summary that are corrected together have these columns in common."""

_CONTEXT = ["study", "context"]
_OF_FEATURES = [name for name, question in QUESTIONS.items() if question.needs.features]


def corrected(
    tables: Mapping[str, pd.DataFrame], family_columns: Sequence[str] = FAMILY
) -> dict[str, pd.DataFrame]:
    """Apply Holm's correction to each question, over each study's contexts in the four tables.

    It reads the columns `p_value` and `p_value_differs`, which allow for the features, groups and
    pairs of their own context only, so it can be applied again to any choice of stored contexts.
    The tables may hold only one result for each context. A feature's p-value gets the same factor
    as its context's, and is never the smaller of the two. Nor is a contrast's ever smaller than
    that of the test which it follows up. `family_columns` can form other families.
    """
    summary = tables["summary"]
    p_values = summary["p_value"].to_numpy(np.float64)
    adjusted, factors, tests = np.full((3, len(summary)), np.nan)
    for family in summary.groupby(list(family_columns)).indices.values():
        tested = family[~np.isnan(p_values[family])]
        adjusted[tested] = holm(p_values[tested]).round(12)
        factors[tested] = (p_values[tested] >= p_values[tested, None]).sum(axis=1)
        tests[tested] = len(tested)

    slopes = tables["slopes"]
    of_features = np.flatnonzero(summary["question"].isin(_OF_FEATURES))
    tests_of = of_features[_matches(slopes, summary.iloc[of_features], _CONTEXT)]

    def with_context(column: str) -> Floats:
        raised = slopes[column].to_numpy(np.float64) * factors[tests_of]
        return np.asarray(np.maximum(raised, adjusted[tests_of]).clip(max=1).round(12))

    in_groups = (slopes["p_value"].to_numpy(np.float64) * tests[tests_of]).clip(max=1).round(12)
    is_whole, p_differs = (
        (slopes["context"] == "all").to_numpy(bool),
        with_context("p_value_differs"),
    )
    p_of_zero = np.where(is_whole, with_context("p_value"), in_groups)
    slopes = slopes.assign(p_adjusted=p_of_zero, p_differs=p_differs, differs=p_differs <= ALPHA)
    slopes = _with_findings(slopes)

    summary = summary.assign(p_adjusted=adjusted, significant=adjusted <= ALPHA)
    contrasts = _corrected_contrasts(tables["contrasts"], summary, slopes)
    summary = _with_features(summary, slopes)
    return {"summary": summary, "rates": tables["rates"], "slopes": slopes, "contrasts": contrasts}


def significant_slopes(slopes: pd.DataFrame) -> pd.DataFrame:
    """The rows of the features that the summary names: the leaders first, and the clearest first.

    For the context `all` those are the features that go with the outcome, and for another context
    those whose slopes differ among its groups.
    """
    p_values = slopes["p_adjusted"].where(slopes["context"] == "all", slopes["p_differs"])
    if not (is_named := p_values <= ALPHA).any():
        return slopes[:0]
    named = slopes.loc[is_named, [*_CONTEXT, "feature", "finding", "slope"]]
    by_feature = named.groupby([*_CONTEXT, "feature"])["slope"]
    spread = by_feature.transform("max") - by_feature.transform("min")
    ranked = named.assign(
        follows=named["feature"] != named["finding"],
        p=p_values,
        size=named["slope"].abs().where(named["context"] == "all", spread),
    )
    order = ranked.sort_values(
        ["follows", "p", "size", "feature"], ascending=[True, True, False, True]
    )
    return slopes.loc[order.index]


def _with_findings(slopes: pd.DataFrame) -> pd.DataFrame:
    """Give only significant features a finding. If its leader is not one, the next leads."""
    named = significant_slopes(slopes)
    leaders: dict[tuple[object, ...], object] = {}
    findings = [
        leaders.setdefault((*context, finding if isinstance(finding, str) else feature), feature)
        for *context, finding, feature in _rows(named, [*_CONTEXT, "finding", "feature"])
    ]
    return slopes.assign(finding=pd.Series(findings, named.index, object))


def _corrected_contrasts(
    contrasts: pd.DataFrame, summary: pd.DataFrame, slopes: pd.DataFrame
) -> pd.DataFrame:
    """Keep the contrasts of the outcome, and of each feature that still differs."""
    overall = summary["p_adjusted"].to_numpy()[
        _matches(contrasts, summary, [*_CONTEXT, "question"])
    ]
    is_of_feature = contrasts["question"].isin(_OF_FEATURES).to_numpy()
    features = _matches(contrasts[is_of_feature], slopes, [*_CONTEXT, "feature"])
    overall[is_of_feature] = slopes["p_differs"].to_numpy()[features]
    contrasts = contrasts.assign(p_adjusted=np.maximum(contrasts["p_value"], overall))
    return contrasts[~is_of_feature | (overall <= ALPHA)].reset_index(drop=True)


def _with_features(summary: pd.DataFrame, slopes: pd.DataFrame) -> pd.DataFrame:
    """Name each question's significant features, their categories and their findings' leaders."""
    found = dict(list(significant_slopes(slopes).groupby(_CONTEXT)))
    listed: dict[str, list[str | None]] = {"feature": [], "category": [], "finding": []}
    for study, context, question in _rows(summary, [*_CONTEXT, "question"]):
        named = found.get((study, context)) if question in _OF_FEATURES else None
        for column, texts in listed.items():
            texts.append(None if named is None else ", ".join(named[column].unique()))
    patterns = {
        column: np.where(summary["significant"] & summary[column].notna(), summary[column], None)
        for column in ("pattern", "factor", "weaker_group", "stronger_group")
    }
    return summary.assign(
        features=listed["feature"],
        categories=listed["category"],
        findings=listed["finding"],
        **patterns,
    )


def _matches(rows: pd.DataFrame, table: pd.DataFrame, keys: list[str]) -> Integers:
    """For each of `rows`, the position of a row of `table` that has the same keys."""
    positions = {key: position for position, key in enumerate(_rows(table, keys))}
    return np.array([positions[key] for key in _rows(rows, keys)], np.int64)


def _rows(table: pd.DataFrame, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    """Some columns of each row. On a short table, `itertuples` takes many times as long."""
    return zip(*(table[column].tolist() for column in columns), strict=True)
