"""The tables of what a context changes: the tests, the rates, the slopes and the differences."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.wording.of_features import (
    ENDS,
    FINDINGS_SHOWN,
    FeatureVerdict,
    slope_definition,
)
from relctx.contexts.effects.wording.of_groups import GroupVerdict
from relctx.contexts.effects.wording.paper import TEXT_COLUMNS, verdict_columns, verdict_notes
from relctx.contexts.effects.wording.scales import SLOPE, Scale, observed_scale
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.numbers import counts, formatted, intervals, p_text, p_values
from relctx.output.text import capitalised, counted, listed
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import with_basis
from relctx.report.parts.meanings import explained
from relctx.report.parts.tables import WHOLE_STUDY, PaperTable, by_context, by_group, heading

_PAIRS_LISTED = 6
_FOLLOWERS_NAMED = 3
_UNCORRECTED = (
    "Standard errors (SE) and intervals allow for the sampled units, but not for multiple "
    "comparisons."
)


def effect_tables(evidence: Evidence, verdicts: Sequence[Verdict]) -> Iterator[PaperTable]:
    """The tables of one outcome. `verdicts` are those of the evidence's summary."""
    yield _tests(evidence, verdicts)
    yield _rates(evidence, verdicts[0])
    if led := [each for each in verdicts if isinstance(each, FeatureVerdict) and each.leaders]:
        yield _slopes(evidence, led)
    if blocks := [block for each in verdicts for block in _differences_behind(evidence, each)]:
        yield _differences(evidence, pd.concat(blocks))


def _tests(evidence: Evidence, verdicts: Sequence[Verdict]) -> PaperTable:
    data = evidence.rows["effect_summary"]
    correction = "The adjusted p has Holm's correction over a study's contexts, for each question."
    results = [result for result in evidence.main if result.command == EFFECTS.command]
    caption = with_basis(" ".join(verdict_notes(data, verdicts, correction)), results)
    shown = by_context(evidence, data, verdict_columns(data, verdicts))
    return PaperTable("effects", "Tests of effects", caption, data, shown, TEXT_COLUMNS)


def _rates(evidence: Evidence, verdict: Verdict) -> PaperTable:
    """`verdict` is any one of the outcome's."""
    data, scale, tested = (
        evidence.rows["effect_rates"],
        observed_scale(verdict.outcome),
        verdict.scale,
    )
    form = scale.form(data[scale.column])
    columns = {
        "Judgements": counts(data["judgements"]),
        f"{capitalised(scale.header)} (95% interval)": intervals(data, scale.column, form),
        "SE": formatted(data["std_error"], f"{{:{form}}}"),
    }
    if tested != scale:
        form = tested.form(data[tested.column])
        columns[capitalised(tested.header)] = formatted(data[tested.column], f"{{:{form}}}")
    what = f"mean of {verdict.outcome.noun}" if verdict.outcome.is_column else scale.name
    caption = f"Each group's observed {what}. {_UNCORRECTED}"
    shown, title = by_group(evidence, data, columns), capitalised(scale.plural)
    return PaperTable("effect-rates", title, caption, data, shown, is_detail=True)


def _slopes(evidence: Evidence, verdicts: Sequence[FeatureVerdict]) -> PaperTable:
    leaders = [(verdict, slopes) for verdict in verdicts for slopes in verdict.first_leaders]
    rows, scale = pd.concat([slopes for _, slopes in leaders]), verdicts[0].ends_scale
    form = scale.form(rows[f"{scale.column}_high"])
    columns = {
        "Group": rows["group"].mask(rows["context"] == "all", WHOLE_STUDY),
        "Slope (95% interval)": intervals(rows, "slope", "+z.2f"),
        "SE": formatted(rows["std_error"], "{:.2f}"),
    }
    for end in ("low", "high"):
        cells = formatted(rows[f"{scale.column}_{end}"], f"{{:{form}}}")
        columns[f"{capitalised(scale.header)} if {end}"] = cells
    headings = [
        _finding_heading(evidence, verdict, row)
        for verdict, slopes in leaders
        for row in slopes.itertuples()
    ]
    caption = (
        f"{slope_definition(verdicts[0].outcome)} The leading features of up to {FINDINGS_SHOWN} "
        "findings are listed for each context. The p tests whether the groups' slopes differ, or "
        f"for the whole study whether the slope is 0. {ENDS} {_UNCORRECTED} These features were "
        "chosen for their size, which a new study would probably find smaller."
    )
    data = pd.concat([verdict.slopes for verdict in verdicts])
    shown = pd.DataFrame(columns).set_axis(headings)
    return PaperTable("effect-slopes", "Slopes", caption, data, shown, is_detail=True)


def _finding_heading(evidence: Evidence, verdict: FeatureVerdict, row: Any) -> str:
    parts = [heading(evidence, row.study, row.context), explained(row.feature)]
    if followers := verdict.followers(row.feature):
        parts[-1] += f", which cannot be told from {listed(followers, most=_FOLLOWERS_NAMED)}"
    p_value = row.p_adjusted if row.context == "all" else row.p_differs
    parts.append(f"{counted(verdict.row.judgements, 'judgement')}, adjusted {p_text(p_value)}")
    return "; ".join(filter(None, parts))


def _differences_behind(evidence: Evidence, verdict: Verdict) -> Iterator[pd.DataFrame]:
    """The cells of a significant verdict's contrasts, in a block for each thing that differs."""
    if not verdict.is_found:
        return
    place = heading(evidence, verdict.row.study, verdict.row.context)
    within = f", within {verdict.within}" if verdict.within else ""
    if isinstance(verdict, GroupVerdict) and len(verdict.pairs):
        title = f"{place}; {verdict.bound_unit}{verdict.bound_scale.unit_in_words}{within}"
        yield _cells(verdict, verdict.pairs, verdict.bound_scale, title)
    elif isinstance(verdict, FeatureVerdict):
        for slopes in verdict.first_leaders:
            if len(pairs := verdict.pairs_of(slopes).dropna(subset="difference")):
                title = f"{place}; the slope of {explained(slopes['feature'].iloc[0])}{within}"
                yield _cells(verdict, pairs, SLOPE, title)


def _cells(verdict: Verdict, pairs: pd.DataFrame, scale: Scale, title: str) -> pd.DataFrame:
    """All comparisons with a reference, or else the clearest few, in the groups' order."""
    if verdict.reference is None:
        clarity = (pairs["difference"] / pairs["std_error"]).abs()
        ranked = pairs.assign(t=clarity).sort_values(["p_value", "t"], ascending=[True, False])
        pairs = ranked[:_PAIRS_LISTED].sort_index()
    form = scale.form([*pairs["ci_low"], *pairs["ci_high"], *pairs["difference"]])
    columns = {
        "Group": pairs["group"],
        "Versus": pairs["versus"],
        "Difference (95% interval)": intervals(pairs, "difference", f"+{form}"),
        "SE": formatted(pairs["std_error"], f"{{:{form}}}"),
        "Adjusted p": p_values(pairs["p_adjusted"]),
    }
    return pd.DataFrame(columns).set_axis([title] * len(pairs))


def _differences(evidence: Evidence, shown: pd.DataFrame) -> PaperTable:
    caption = (
        "The differences behind each significant result: those from the reference group, or else "
        f"up to {_PAIRS_LISTED} of the clearest. A row of a trend names the last group and the "
        "first, and gives one step. A difference within topics or other levels need not equal that "
        "of the observed values. The adjusted p has Holm's correction over the context's pairs, "
        f"and is never smaller than that of the result itself. {_UNCORRECTED}"
    )
    data, title = evidence.rows["effect_contrasts"], "Differences between groups"
    return PaperTable("effect-contrasts", title, caption, data, shown, ("Versus",), is_detail=True)
