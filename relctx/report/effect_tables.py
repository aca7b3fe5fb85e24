"""The tables of what a context changes: the tests, the rates, the slopes and the differences."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from relctx.contexts.effects.correction import significant_slopes
from relctx.output.effect_wording import p_text
from relctx.output.notes import table_notes
from relctx.output.numbers import counts, formatted, intervals, p_values
from relctx.output.paper_columns import EFFECT_NOTES, effect_columns
from relctx.output.text import counted
from relctx.report.evidence import Evidence
from relctx.report.meanings import explained
from relctx.report.paper_tables import PaperTable, by_context, by_group, heading

_CONTEXT = ["study", "context"]
_FEATURES_LISTED = 3
_PAIRS_LISTED = 6
_UNCORRECTED = "Intervals allow for participants and pages, but not for multiple comparisons."


def effect_tables(evidence: Evidence) -> Iterator[PaperTable]:
    yield _tests(evidence)
    yield _rates(evidence)
    named = significant_slopes(evidence.rows["effect_slopes"])
    places = named.groupby(_CONTEXT)["feature"].transform(lambda names: names.factorize()[0])
    listed = named[places < _FEATURES_LISTED].sort_index()
    if len(named):
        yield _slopes(evidence, named, listed)
    if len(pairs := _listed_pairs(evidence, listed)):
        yield _differences(evidence, pairs)


def _tests(evidence: Evidence) -> PaperTable:
    data = evidence.rows["effect_summary"]
    notes = [
        EFFECT_NOTES,
        "The adjusted p has Holm's correction over all contexts with the same question.",
        *_variants(evidence, data),
        *table_notes(data),
    ]
    shown = by_context(evidence, data, effect_columns(data))
    words = ("Question", "Significant")
    return PaperTable("effects", "Tests of effects", " ".join(notes), data, shown, words)


def _variants(evidence: Evidence, summary: pd.DataFrame) -> Iterator[str]:
    """Say which tests were of the grade, or adjusted. The columns do not show it."""
    for row in summary.drop_duplicates(_CONTEXT).itertuples():
        how = ["on the grade"] if row.outcome == "grade" else []
        if isinstance(row.adjusted_for, str):
            how.append(f"within levels of {row.adjusted_for}")
        if how:
            name = heading(evidence, row.study, row.context) or "the whole study"
            yield f"The tests of {name} are {', '.join(how)}."


def _rates(evidence: Evidence) -> PaperTable:
    data = evidence.rows["effect_rates"]
    columns = {
        "Judgements": counts(data["judgements"]),
        "% relevant (95% interval)": intervals(data, "rate", ".1f"),
    }
    if data["mean_grade"].notna().any():
        columns["Mean grade"] = formatted(data["mean_grade"], "{:.2f}")
    tests = evidence.rows["effect_summary"].query("question == 'rate'")
    adjusted = data[_CONTEXT].merge(tests, "left", _CONTEXT)["p_adjusted"].set_axis(data.index)
    columns["Adjusted p"] = p_values(adjusted).mask(data.duplicated(_CONTEXT), "")
    caption = (
        "Each group's observed rate. The adjusted p is that of the test whether the context's "
        f"groups differ. {_UNCORRECTED}"
    )
    shown = by_group(evidence, data, columns)
    return PaperTable("effect-rates", "Rates", caption, data, shown, is_detail=True)


def _slopes(evidence: Evidence, named: pd.DataFrame, listed: pd.DataFrame) -> PaperTable:
    tests = evidence.rows["effect_summary"].query("question != 'rate'").set_index(_CONTEXT)

    def own_heading(row: Any) -> str:
        size = counted(tests.loc[(row.study, row.context), "judgements"], "judgement")
        p_value = row.p_adjusted if row.context == "all" else row.p_differs
        return f"{_feature_heading(evidence, row)}; {size}, adjusted {p_text(p_value)}"

    columns = {
        "Group": listed["group"].mask(listed["context"] == "all", "whole study"),
        "Slope (95% interval)": intervals(listed, "slope", "+z.2f"),
        "% relevant if low": formatted(listed["rate_low"], "{:.0f}"),
        "% relevant if high": formatted(listed["rate_high"], "{:.0f}"),
    }
    caption = (
        "A slope is the change in log odds for one standard deviation of a feature's normal "
        f"scores. Up to {_FEATURES_LISTED} significant features of each context are listed. The p "
        "tests whether the groups' slopes differ, or for the whole study whether the slope is 0. "
        f"Low and high are the feature's outer thirds. {_UNCORRECTED} These features were chosen "
        "for their size, which a new study would probably find smaller."
    )
    shown = pd.DataFrame(columns).set_axis([own_heading(row) for row in listed.itertuples()])
    return PaperTable("effect-slopes", "Slopes", caption, named, shown, is_detail=True)


def _listed_pairs(evidence: Evidence, listed: pd.DataFrame) -> pd.DataFrame:
    """The largest differences in each significant rate, and in each of the listed features."""
    pairs = evidence.rows["effect_contrasts"].dropna(subset="difference")
    found = evidence.rows["effect_summary"].query("significant and question == 'rate'")
    keys = [*_CONTEXT, "question", "feature"]
    features = listed.assign(question="preference")[keys].drop_duplicates()
    pairs = pd.concat([pairs.merge(found[keys[:-1]]), pairs.merge(features)], ignore_index=True)
    sizes = pairs.assign(size=pairs["difference"].abs()).groupby(keys)["size"]
    return pairs[sizes.rank(method="first", ascending=False) <= _PAIRS_LISTED]


def _differences(evidence: Evidence, pairs: pd.DataFrame) -> PaperTable:
    def own_heading(row: Any) -> str:
        if row.question != "rate":
            return f"{_feature_heading(evidence, row)}; slope"
        what = "% relevant" if row.feature == "rate" else "mean grade"
        return f"{heading(evidence, row.study, row.context)}; {what}"

    is_rate = (pairs["question"] == "rate") & (pairs["feature"] == "rate")
    texts = [intervals(pairs, "difference", form) for form in ("+z.1f", "+z.2f")]
    columns = {
        "Group": pairs["group"],
        "Minus": pairs["versus"],
        "Difference (95% interval)": texts[0].where(is_rate, texts[1]),
        "Adjusted p": p_values(pairs["p_adjusted"]),
    }
    caption = (
        f"Up to {_PAIRS_LISTED} of the largest differences behind each significant result. The "
        "adjusted p has Holm's correction over all pairs of the context's groups, and is never "
        f"smaller than that of the result itself. {_UNCORRECTED}"
    )
    shown = pd.DataFrame(columns).set_axis([own_heading(row) for row in pairs.itertuples()])
    data, title = evidence.rows["effect_contrasts"], "Differences between groups"
    return PaperTable("effect-contrasts", title, caption, data, shown, ("Minus",), is_detail=True)


def _feature_heading(evidence: Evidence, row: Any) -> str:
    place = heading(evidence, row.study, row.context)
    return f"{place}; {explained(row.feature)}" if place else explained(row.feature)
