"""Sentences on what sways the judges. Only the pattern `weights` is called a bias."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from relctx.contexts.effects.inference.pattern import STRENGTH, WEIGHTS
from relctx.contexts.judges.wording.audit import Audit, largest_p, span, with_interval
from relctx.output.numbers import number_text, rounded_up
from relctx.output.text import capitalised, counted, listed

FEATURES_DESCRIBED = 3
_OTHERS_NAMED = 4


def ranked_features(bias: pd.DataFrame) -> list[str]:
    """The features of some rows: first those that are a bias of most judges, and then those that
    differ for most, or most clearly."""
    evidence = bias.assign(
        is_weights=bias["pattern"] == WEIGHTS, clarity=(bias["estimate"] / bias["std_error"]).abs()
    )
    keys = ["is_weights", "significant", "clarity"]
    totals = evidence.groupby("feature")[keys].sum()
    return list(totals.sort_values(keys, ascending=False, kind="stable").index)


def feature_sentences(audit: Audit) -> Iterator[str]:
    """The first sentence is the headline. There is none if no feature was tested."""
    tested = audit.bias.dropna(subset="p_value")
    if tested.empty:
        return
    found = tested[tested["significant"]]
    features = ranked_features(found)
    if features:
        yield _verdict(audit, found)
    for feature in features[:FEATURES_DESCRIBED]:
        rows = found[found["feature"] == feature].set_index("judge")
        for _, alike in rows.groupby(np.sign(rows["estimate"]), dropna=False):
            yield _difference(audit, feature, alike)
        yield from _pattern(audit, rows, is_first=feature == features[0])
    if others := features[FEATURES_DESCRIBED:]:
        yield f"Slopes also differed for {_labels(audit, others)}."
    if len(scaled := found[found["pattern"] == STRENGTH]):
        yield (
            f"For {audit.some(scaled['judge'])}, several slopes differed in proportion, by a "
            f"factor of {span(scaled['factor'])}, as they do where one side is noisier."
        )
    yield from _without_findings(audit, tested)
    untested = audit.bias[audit.bias["p_value"].isna()]
    for note, rows in untested.groupby("note"):
        yield f"No feature was tested for {audit.some(rows['judge'])}. {note}"


def _verdict(audit: Audit, found: pd.DataFrame) -> str:
    """Whether any of the significant differences is a bias."""
    biased = found[found["pattern"] == WEIGHTS]
    beyond = f"than for {audit.reference}, beyond what noise or strictness could explain"
    if len(biased):
        features, judges = _labels(audit, ranked_features(biased)), audit.some(biased["judge"])
        return f"A bias was shown for {judges}: {features} counted differently {beyond}."
    judges = "any judge" if len(audit.judges) > 1 else audit.name(audit.judges[0])
    return f"No feature was shown to count differently for {judges} {beyond}."


def _labels(audit: Audit, features: list[str]) -> str:
    return listed(list(map(audit.vocabulary.the_feature, features)), most=_OTHERS_NAMED)


def _difference(audit: Audit, feature: str, rows: pd.DataFrame) -> str:
    """The judges whose slope for a feature differs in one direction."""
    label, judges = audit.vocabulary.the_feature(feature), audit.some(rows.index)
    if rows["estimate"].isna().all():
        return (
            f"{capitalised(label)} counted differently for {judges} than for {audit.reference} "
            f"({largest_p(rows['p_adjusted'])}), but one side's slope was not finite."
        )
    is_higher = rows["estimate"].iloc[0] > 0
    slopes = f"{span(rows['judge_slope'])} against {span(rows['reference_slope'])}"
    evidence = largest_p(rows["p_adjusted"])
    size = f"slope {slopes}; difference {with_interval(rows.iloc[0])}; {evidence}"
    if len(rows) > 1:
        size = f"slopes {slopes}; differences {span(rows['estimate'])}; {evidence}"
    if (rows["judge_slope" if is_higher else "reference_slope"] > 0).all():
        return (
            f"The labels of {judges} followed {label} {'more' if is_higher else 'less'} closely "
            f"than those of {audit.reference} ({size})."
        )
    return (
        f"{capitalised(label)} counted more {'for' if is_higher else 'against'} "
        f"{audit.vocabulary.relevance} in the labels of {judges} than in those of "
        f"{audit.reference} ({size})."
    )


def _pattern(audit: Audit, rows: pd.DataFrame, *, is_first: bool) -> Iterator[str]:
    """For whom the differences in one feature are a bias, or why a large one may be none."""
    biased = rows[rows["pattern"] == WEIGHTS]
    fullest = rows.sort_values("items", ascending=False, kind="stable").iloc[0]
    low, high = fullest["reference_ci_low"], fullest["reference_ci_high"]
    if len(biased):
        whose = "This" if len(biased) == len(rows) else f"For {audit.some(biased.index)}, this"
        departures = biased["judge_slope"] - biased["factor"] * biased["reference_slope"]
        is_too_small = (departures * biased["estimate"] < 0).all()
        cause = ": beside the other slopes, this one differs too little" if is_too_small else ""
        yield f"{whose} is a bias{cause}."
    elif is_first and low < 0 < high:
        yield (
            f"But the slope of {audit.reference} is uncertain (95% CI {number_text(low, 2)} to "
            f"{number_text(high, 2)}), and noise in its labels could have flattened it."
        )


def _without_findings(audit: Audit, tested: pd.DataFrame) -> Iterator[str]:
    """What the data rules out for the judges that have no significant feature."""
    rows = tested[~tested.groupby("judge")["significant"].transform("any")]
    if rows.empty:
        return
    features = rows["feature"].unique()
    subject = f"None of the {counted(len(features), 'tested feature')} was"
    if len(features) == 1:
        subject = f"{capitalised(audit.vocabulary.the_feature(features[0]))} was not"
    judges = audit.some(rows["judge"])
    if rows["judge"].nunique() == len(audit.judges) > 1:
        judges = "any judge"
    reach = np.fmax.reduce(rows[["ci_low", "ci_high"]].abs().to_numpy(float).ravel())
    bound = "" if np.isnan(reach) else f"; slopes differed by at most {rounded_up(reach)}"
    yield (f"{subject} shown to count differently for {judges} than for {audit.reference}{bound}.")
