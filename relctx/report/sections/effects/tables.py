"""The tables behind some tests of effects: the tests, the groups, the slopes and the differences.

They hold every number that the verdicts' sentences give, with the same digits.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from typing import Any

import pandas as pd

from relctx.contexts.effects.wording.figures import FEATURES_DRAWN
from relctx.contexts.effects.wording.of_features import ENDS, FeatureVerdict
from relctx.contexts.effects.wording.of_groups import GroupVerdict, RateVerdict, TrendVerdict
from relctx.contexts.effects.wording.paper import units_cell
from relctx.contexts.effects.wording.scales import SLOPE
from relctx.contexts.effects.wording.verdict import Verdict, clearest_first
from relctx.output.numbers import p_cell, p_text, short_number
from relctx.output.text import capitalised, listed
from relctx.report.evidence.effect_tests import EffectTest
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts.tables import (
    ADJUSTED_P,
    SIGNIFICANT,
    PaperTable,
    Row,
    heading,
    table_of_rows,
)

_PAIRS_LISTED = 6
_GROUPS_LISTED = 12
_UNCORRECTED = "Standard errors (SE) and intervals are not corrected for multiple comparisons."
_QUESTIONS = {"preference": "slopes", "association": "features"}
"""What the table of tests calls a question, where its own name would not tell a reader."""


def tests_table(
    evidence: Evidence, tests: Sequence[EffectTest], name: str, title: str, correction: str
) -> PaperTable:
    """`correction` says over what the p-values were adjusted."""
    bounded = [test for test in tests if test.verdict.bound and not test.verdict.is_found]
    rows = []
    for test in tests:
        verdict, row = test.verdict, test.verdict.row
        is_named = test.planned.kind == "hypothesis"
        cells = {
            "Test": test.name if is_named else _question(verdict),
            "n": f"{row.judgements:,}",
            "Sample": units_cell(verdict),
            "p": p_cell(row.p_value),
        }
        adjusted = p_cell(row.p_adjusted) + ("*" if verdict.is_found else "")
        cells[ADJUSTED_P if len(tests) > 1 else "p"] = adjusted
        if bounded:
            bound = "" if verdict.is_found else verdict.bound
            cells["Bound"] = bound.removesuffix(verdict.difference_scale.unit)
        rows.append(Row("" if is_named else _subject(evidence, verdict), cells))
    notes = [
        f"n counts the {evidence.vocabulary.plural('judgement')}. A result generalises over the "
        "units of its sample.",
        correction if len(tests) > 1 else "",
        SIGNIFICANT if any(test.verdict.is_found for test in tests) else "",
    ]
    if bounded:
        units = " or ".join(dict.fromkeys(test.verdict.bound_unit for test in bounded))
        notes.append(
            "The bound is the largest effect that the data leave possible at 95% confidence, as "
            f"{units}."
        )
    data = _data(evidence, [(test, pd.DataFrame([test.verdict.row])) for test in tests])
    text_columns = ("Test", "Sample")
    return table_of_rows(name, title, notes, data.drop(columns="Index"), rows, text_columns)


def _question(verdict: Verdict) -> str:
    name = verdict.row.question
    return verdict.scale.plural if name == "rate" else _QUESTIONS.get(name, str(name))


def estimate_tables(evidence: Evidence, tests: Sequence[EffectTest]) -> Iterator[PaperTable]:
    tables = (_groups(evidence, tests), _slopes(evidence, tests), _differences(evidence, tests))
    return filter(None, tables)


def _groups(evidence: Evidence, tests: Sequence[EffectTest]) -> PaperTable | None:
    """Tests that rest on the same groups and values share their rows."""
    alike: dict[tuple[object, ...], list[tuple[EffectTest, GroupVerdict]]] = {}
    for test in tests:
        tested = test.verdict
        if test.planned.context == "all" and not evidence.description:
            # No question compares the whole study's one group, but the table lists it.
            tested = RateVerdict(*(getattr(tested, field.name) for field in fields(tested)))
        if isinstance(tested, GroupVerdict) and len(tested.rates):
            alike.setdefault(values_key(tested), []).append((test, tested))
    rows = []
    for sharing in alike.values():
        verdict, scale = sharing[0][1], sharing[0][1].scale
        values, what = verdict.values, scale.name
        if sharing[0][0].planned.kind == "hypothesis":
            what += f", by {verdict.vocabulary.context(verdict.row.context)}"
        title = _title(evidence, [test for test, _ in sharing], what)
        if evidence.description and len(values) > _GROUPS_LISTED:
            mentioned = {group for _, each in sharing for group in each.observed_groups}
            values = values[values["group"].isin(mentioned)]
            title += f" ({len(values)} of {len(verdict.values):,} groups)"
        for row in values.itertuples():
            cells = {
                "Group": verdict.group(row.group),
                "n": f"{row.judgements:,}",
                "Observed (95% CI)": scale.cell(row.value, row),
                "SE": scale.number(row.std_error),
            }
            rows.append(Row(title, cells))
    parts = [(sharing[0][0], sharing[0][1].rates) for sharing in alike.values()]
    data = _data(evidence, parts) if evidence.description else evidence.rows["effect_rates"]
    notes = [f"n counts the {evidence.vocabulary.plural('judgement')}.", _UNCORRECTED]
    title = "Observed outcomes of the groups"
    return table_of_rows("effect-rates", title, notes, data, rows, is_detail=True) if rows else None


def values_key(verdict: GroupVerdict) -> tuple[object, ...]:
    """It is the same for two verdicts whose groups and observed values are."""
    values = verdict.values[["group", "judgements", "value", "ci_low"]].to_csv(index=False)
    return verdict.row.study, verdict.row.context, verdict.row.outcome, values


def _slopes(evidence: Evidence, tests: Sequence[EffectTest]) -> PaperTable | None:
    rows, parts, outcomes, is_searched = [], [], [], False
    everything = f"all {evidence.vocabulary.plural('judgement')}"
    for test in tests:
        if not isinstance(verdict := test.verdict, FeatureVerdict):
            continue
        for slopes in _listed_features(verdict, is_drawn=test.planned.kind == "hypothesis"):
            title = _title(evidence, [test], _about_feature(verdict, slopes))
            for row in slopes.itertuples():
                low, high = map(verdict.ends_scale.value, verdict.ends(row))
                cells = {
                    "Group": everything if row.context == "all" else verdict.group(row.group),
                    "Slope (95% CI)": SLOPE.cell(row.slope, row),
                    "SE": SLOPE.number(row.std_error),
                    "Feature low": low,
                    "Feature high": high,
                }
                rows.append(Row(title, cells))
            outcomes.append(verdict.ends_scale.name)
            is_searched |= not verdict.only_feature
        parts.append((test, verdict.all_slopes if evidence.description else verdict.slopes))
    if not rows:
        return None
    ends = " or the ".join(dict.fromkeys(outcomes))
    notes = [f"The last two columns give the {ends}. {ENDS}", _UNCORRECTED]
    if is_searched:
        notes.append("Features that were chosen for their size may prove weaker in a new study.")
    title, data = "Slopes of the features", _data(evidence, parts)
    return table_of_rows("effect-slopes", title, notes, data, rows, is_detail=True)


def _listed_features(verdict: FeatureVerdict, *, is_drawn: bool) -> list[pd.DataFrame]:
    """The features that the sentences describe, and those of the verdict's figure."""
    if verdict.is_found:
        is_whole = verdict.row.context == "all"
        return verdict.leaders[:FEATURES_DRAWN] if is_whole else verdict.first_leaders
    return verdict.closest(1) if is_drawn or verdict.only_feature else []


def _about_feature(verdict: FeatureVerdict, slopes: pd.DataFrame) -> str:
    first = next(slopes.itertuples())
    facts = [p_text(getattr(first, verdict.p_column))]
    ends = short_number(first.low_up_to), short_number(first.high_from)
    if "=" not in first.feature:
        facts.insert(0, f"low ≤ {ends[0]}, high ≥ {ends[1]}")
    return f"{verdict.vocabulary.feature(first.feature)} ({'; '.join(facts)})"


def _differences(evidence: Evidence, tests: Sequence[EffectTest]) -> PaperTable | None:
    rows = []
    for test in tests:
        verdict, scale = test.verdict, test.verdict.difference_scale
        for what, pairs in _compared(verdict):
            within = f", within {verdict.within}" if verdict.within else ""
            is_the_test = bool(verdict.estimate)
            for row in _listed_pairs(verdict, pairs).itertuples():
                cells = {
                    "Comparison": verdict.compared(row),
                    "Difference (95% CI)": scale.cell(row.difference, row),
                    "SE": scale.number(row.std_error),
                    ADJUSTED_P: p_cell(verdict.row.p_adjusted if is_the_test else row.p_adjusted),
                }
                rows.append(Row(_title(evidence, [test], what + within), cells))
        if isinstance(verdict, TrendVerdict) and (whole := verdict.over_the_range) is not None:
            over_the_range = {
                "Comparison": f"from {whole.versus} to {whole.group}",
                "Difference (95% CI)": scale.cell(whole.difference, whole),
                "SE": scale.number(whole.std_error),
            }
            rows.append(Row(rows[-1].heading, {**rows[-1].cells, **over_the_range}))
    if not rows:
        return None
    notes = ["Differences were computed before rounding.", _UNCORRECTED]
    most = max(len(pairs) for test in tests for _, pairs in _compared(test.verdict))
    if most > 1:
        notes.append(
            "A comparison's adjusted p has Holm's correction over its test's comparisons, and is "
            "never smaller than that of the test."
        )
    if most > _PAIRS_LISTED:
        notes.append(f"Of many comparisons, the {_PAIRS_LISTED} clearest are listed.")
    data = _data(evidence, [(test, test.verdict.contrasts) for test in tests])
    if not evidence.description:
        data = evidence.rows["effect_contrasts"]
    has_trends = any(isinstance(test.verdict, TrendVerdict) for test in tests)
    title = f"{'Trends and differences' if has_trends else 'Differences'} between the groups"
    return table_of_rows("effect-contrasts", title, notes, data, rows, ("Comparison",), True)


def _compared(verdict: Verdict) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each thing in which a verdict's groups were compared, with its contrasts."""
    if isinstance(verdict, GroupVerdict) and len(verdict.pairs):
        yield verdict.difference_name, verdict.pairs
    elif isinstance(verdict, FeatureVerdict):
        for slopes in verdict.first_leaders:
            if len(pairs := verdict.pairs_of(slopes)):
                yield f"slope of {verdict.vocabulary.feature(slopes['feature'].iloc[0])}", pairs


def _listed_pairs(verdict: Verdict, pairs: pd.DataFrame) -> pd.DataFrame:
    """The clearest few and those in the sentences, in the groups' order."""
    clearest = clearest_first(pairs)[:_PAIRS_LISTED]
    return pairs.loc[clearest.index.union(verdict.described(pairs).index)]


def _title(evidence: Evidence, tests: Sequence[EffectTest], what: str) -> str:
    """The heading of some rows: their hypotheses, or else their context, and what they give."""
    if names := [test.name for test in tests if test.planned.kind == "hypothesis"]:
        return f"{listed(names)}: {what}"
    place = heading(evidence, tests[0].planned.study, tests[0].planned.context)
    if evidence.description:
        return f"Exploratory, {place or 'whole study'}: {what}"
    return f"{place}: {what}" if place else capitalised(what)


def _subject(evidence: Evidence, verdict: Verdict) -> str:
    row, outcome = verdict.row, capitalised(verdict.words.noun.removeprefix("the "))
    by = "" if row.context == "all" else f", by {verdict.vocabulary.context(row.context)}"
    return ": ".join(filter(None, [heading(evidence, row.study), outcome + by]))


def _data(evidence: Evidence, parts: Iterable[tuple[EffectTest, Any]]) -> pd.DataFrame:
    """Some tests' unrounded rows. A study file's tests have names, which replace the runs' ids."""
    named = [rows.assign(name=test.name) for test, rows in parts if len(rows)]
    if not named:
        return pd.DataFrame()
    data = pd.concat([rows.astype(object) for rows in named], ignore_index=True).infer_objects()
    if not evidence.description:
        return data.drop(columns="name")
    left_out = ("name", "note", "notes")
    return data[["name", *(column for column in data if column not in left_out)]]
