"""Sentences on what sways the judges. Only the pattern `weights` is called a bias."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd

from relctx.contexts.effects.inference.pattern import STRENGTH, WEIGHTS
from relctx.contexts.judges.wording.audit import Audit, span, with_interval
from relctx.output.numbers import p_text, rounded_up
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
    described = [
        found[found["feature"] == feature].set_index("judge")
        for feature in features[:FEATURES_DESCRIBED]
    ]
    for pattern, (first, *further) in groupby(described, partial(_pattern, audit)):
        yield from _differences(audit, first)
        yield pattern
        for rows in further:
            yield from _differences(audit, rows)
        if further:
            yield f"The same applies to the last {'two features' if further[1:] else 'feature'}."
    if others := features[FEATURES_DESCRIBED:]:
        labels = listed(list(map(audit.vocabulary.the_feature, others)), most=_OTHERS_NAMED)
        yield f"Slopes also differed for {labels}."
    biased = found["judge"][found["pattern"] == WEIGHTS]
    if len(biased) and len(features) > 1 and found["judge"].nunique() > 1:
        yield f"In all, some bias was shown for {audit.some(biased)}."
    yield from _without_findings(audit, tested)
    untested = audit.bias[audit.bias["p_value"].isna()]
    for note, rows in untested.groupby("note"):
        yield f"No feature was tested for {audit.some(rows['judge'])}. {note}"


def _differences(audit: Audit, rows: pd.DataFrame) -> Iterator[str]:
    """A sentence for each direction in which one feature's slopes differ."""
    for _, alike in rows.groupby(np.sign(rows["estimate"]), dropna=False):
        yield _difference(audit, rows["feature"].iloc[0], alike)


def _difference(audit: Audit, feature: str, rows: pd.DataFrame) -> str:
    """The judges whose slope for a feature differs in one direction."""
    label, judges = audit.vocabulary.the_feature(feature), audit.some(rows.index)
    if rows["estimate"].isna().all():
        return (
            f"{capitalised(label)} counted differently for {judges} than for {audit.reference} "
            f"({p_text(rows['p_adjusted'].max())}), but one side's slope was not finite."
        )
    is_higher = rows["estimate"].iloc[0] > 0
    slopes = f"{span(rows['judge_slope'])} against {span(rows['reference_slope'])}"
    evidence = p_text(rows["p_adjusted"].max())
    size = f"slope {slopes}; difference {with_interval(rows.iloc[0])}; {evidence}"
    if len(rows) > 1:
        size = f"slopes {slopes}; differences {span(rows['estimate'])}; largest {evidence}"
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


def _pattern(audit: Audit, rows: pd.DataFrame) -> str:
    """What the differences in one feature show, and what they leave open."""
    biased = rows[rows["pattern"] == WEIGHTS]
    cause = "no difference in noise or strictness accounts for it"
    departures = biased["judge_slope"] - biased["factor"] * biased["reference_slope"]
    if len(biased) and (departures * biased["estimate"] < 0).all():
        cause = "beside the judge's other slopes, this one differs too little"
    if len(biased) == len(rows):
        return f"This is a bias: {cause}."
    if len(biased):
        return f"For {audit.some(biased.index)} this is a bias: {cause}."
    if (rows["pattern"] == STRENGTH).all():
        return (
            f"Several slopes differed in proportion, by a factor of {span(rows['factor'])}, as "
            "they do when one judge is noisier than another."
        )
    return "A difference in noise or strictness could account for that."


def _without_findings(audit: Audit, tested: pd.DataFrame) -> Iterator[str]:
    """What the data rules out for the judges that have no significant feature."""
    rows = tested[~tested.groupby("judge")["significant"].transform("any")]
    if rows.empty:
        return
    features = rows["feature"].unique()
    subject = f"None of the {counted(len(features), 'feature')} was"
    if len(features) == 1:
        subject = f"{capitalised(audit.vocabulary.the_feature(features[0]))} was not"
    judges = audit.some(rows["judge"])
    if rows["judge"].nunique() == len(audit.judges) > 1:
        judges = "any judge"
    reach = np.fmax.reduce(rows[["ci_low", "ci_high"]].abs().to_numpy(float).ravel())
    bound = "" if np.isnan(reach) else f"; slopes differed by at most {rounded_up(reach)}"
    yield (f"{subject} shown to count differently for {judges} than for {audit.reference}{bound}.")
