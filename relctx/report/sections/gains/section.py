"""The section on the held-out gain of each group."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy.stats import mannwhitneyu

from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.gains.averaging import AVERAGING_NOTE
from relctx.contexts.protocol.results import COMBINED
from relctx.output.numbers import counts, intervals, p_values, points
from relctx.output.paper_columns import AVERAGING_CAVEAT
from relctx.output.text import counted, listed
from relctx.output.units import units_sentence, units_sentences
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.evidence.studies import with_basis
from relctx.report.parts.charts import Chart
from relctx.report.parts.meanings import explained
from relctx.report.parts.section import Answer, Content, Finding, Section
from relctx.report.parts.tables import PaperTable, by_group
from relctx.report.sections.gains.charts import gain_charts, summary_chart
from relctx.report.sections.gains.method import gain_method
from relctx.report.sections.gains.rows import (
    MARKS,
    best_categories,
    count_groups,
    feature_values,
    leading_features,
    marks,
    shown_gains,
)

_GROUPS_NAMED = 8
_CLEAR_AUC = 0.1
"""How far from 0.5 a feature's AUC must be for a finding to state its direction."""


def _content(evidence: Evidence) -> Content | None:
    studies = evidence.rows["context_gains"]["study"].unique()
    if not len(studies):
        return None
    gains = shown_gains(evidence)
    findings = [_finding(evidence, study, gains[gains["study"] == study]) for study in studies]
    if gains.empty:
        return Content(findings=findings)
    introduction = (
        "A model learns each group's judgements from the features, and is tested on pages that it "
        "has not seen. Its gain is its accuracy in percentage points above chance."
    )
    if gains["category"].nunique() > 1:
        introduction += (
            " A group's best category is the best of several, so its interval can miss zero by "
            "chance. The test of significance allows for that."
        )
    charts = list(gain_charts(evidence, gains))
    return Content(introduction, findings, charts=charts, tables=[_table(evidence, gains)])


def _finding(evidence: Evidence, study: str, gains: pd.DataFrame) -> Finding:
    all_gains = evidence.of_study("context_gains", study)
    if gains.empty:
        return Finding(study, "No group could be modelled.", [all_gains["note"].iloc[0]])
    best = best_categories(gains)
    found = best[best["holds"]]
    named = found.nlargest(_GROUPS_NAMED, "gain").sort_index()
    details = list(_gain_sentences(evidence, named))
    if len(found) > len(named):
        details.append(f"The table gives {counted(len(found) - len(named), 'more such group')}.")
    details += units_sentences(gains, "The gains hold")
    details += _doubts(gains, best)
    if unmodelled := count_groups(all_gains) - len(best):
        details.append(f"{counted(unmodelled, 'group')} could not be modelled.")
    results = [result for result in evidence.results(GAINS) if result.study == study]
    return Finding(study, with_basis(f"{_headline(best)}.", results), details)


def _headline(best: pd.DataFrame) -> str:
    if not best["holds"].any():
        return "Relevance is not shown to be predictable in any group"
    return f"Relevance can be predicted in {best['holds'].sum()} of {counted(len(best), 'group')}"


def _doubts(gains: pd.DataFrame, best: pd.DataFrame) -> Iterator[str]:
    """Sentences on the gains that fail a control or a correction, or that may be missed."""
    is_doubted = gains["note"].astype("string").str.startswith(AVERAGING_NOTE, na=False)
    averaged = gains[is_doubted & gains["averaging_gain"].notna()]
    for row in averaged[:_GROUPS_NAMED].itertuples():
        yield (
            f"{_where(row)}, a gain of {row.gain:.1f} points ({row.category}) is not significant, "
            "since it may only show how often a page was judged. With these features shuffled "
            f"among the judgements, their averages still gain {row.averaging_gain:.1f} points."
        )
    for row in best[best["significant"] & ~best["holds"]][:_GROUPS_NAMED].itertuples():
        yield (
            f"{_where(row)}, a gain of {row.gain:.1f} points ({row.category}) does not survive the "
            f"correction over all of the study's groups (q = {row.q_value:.2g})."
        )
    others = best[~best["significant"]]
    if detectable := list(others["detectable_gain"].dropna().round()):
        low, high = min(detectable), max(detectable)
        size = f"{low:.0f} points"
        if low < high:
            size = f"{low:.0f} to {high:.0f} points, depending on the group,"
        where = "each group"
        if len(others) < len(best):
            where = f"the other {counted(len(others), 'group')}".replace(" 1 ", " ")
        yield (
            f"In {where}, no gain is significant. Only a gain of about {size} was likely to be "
            "detected, so a smaller one may exist."
        )


def _where(row: Any) -> str:
    return "In the whole study" if row.context == "all" else f"Where {row.context} is “{row.group}”"


def _source(row: Any) -> str:
    return (
        "all categories together" if row.category == COMBINED else f"the “{row.category}” features"
    )


def _gain_sentences(evidence: Evidence, gains: pd.DataFrame) -> Iterator[str]:
    """Each gain with its leading feature, whose meaning is given the first time."""
    keys = [*GROUP, "category"]
    leading = leading_features(evidence).drop_duplicates(keys)[[*keys, "feature"]]
    rows = gains.merge(leading, "left", keys)
    for row, is_known in zip(rows.itertuples(), rows["feature"].duplicated(), strict=True):
        sentence = (
            f"{_where(row)}, {_source(row)} are {row.gain:.1f} points more accurate than chance "
            f"(95% interval {row.ci_low:.1f} to {row.ci_high:.1f})."
        )
        if isinstance(row.feature, str):
            name = row.feature if is_known else explained(row.feature)
            sentence += f" The feature most often selected is {name}"
            if direction := _direction(evidence, row, row.feature):
                sentence += f", which tends to be {direction} for relevant pages"
            sentence += "."
        yield sentence


def _direction(evidence: Evidence, row: Any, feature: str) -> str | None:
    """Whether a feature is clearly "higher" or "lower" for the group's relevant documents."""
    context = evidence.groups(GAINS, row.study, row.context)
    values, labels, is_nominal = feature_values(context, row.group, feature)
    relevant, others = values[labels == 1], values[labels == 0]
    if is_nominal or not len(relevant) or not len(others):
        return None
    auc = (
        mannwhitneyu(relevant, others, method="asymptotic").statistic / len(relevant) / len(others)
    )
    if abs(auc - 0.5) < _CLEAR_AUC:
        return None
    return "higher" if auc > 0.5 else "lower"


def _answers(evidence: Evidence, study: str) -> Iterator[Answer]:
    """One answer for the whole study. A gain in a group says nothing of its context's effect."""
    if evidence.of_study("context_gains", study).empty:
        return
    best = best_categories(shown_gains(evidence).query("study == @study"))
    if best.empty:
        yield Answer("all", "No group could be modelled", is_found=False)
        return
    size = ""
    for row in best[best["holds"]].nlargest(1, "gain").itertuples():
        where = "in the whole study" if row.context == "all" else f"in “{row.group}”"
        size = (
            f"The best category has an accuracy of {50 + row.gain:.0f}%, {where}, "
            "against 50% by chance. "
        )
        size += units_sentence("It holds", row.generalises_over, row.held_fixed)
    yield Answer("all", _headline(best), bool(best["holds"].any()), size=size)


def _leading_chart(evidence: Evidence, study: str) -> Chart | None:
    gains = shown_gains(evidence).query("study == @study")
    return summary_chart(evidence, gains) if len(gains) else None


def _table(evidence: Evidence, gains: pd.DataFrame) -> PaperTable:
    best = best_categories(gains[gains["category"] != COMBINED])
    rows = gains[
        gains.index.isin(best.index) | gains["significant"] | (gains["category"] == COMBINED)
    ]
    is_first = ~rows.duplicated(GROUP)
    columns = {
        "n": counts(rows["documents"]).where(is_first, ""),
        "Category": rows["category"] + marks(rows),
        "Gain (95% interval)": intervals(rows, "gain", "+z.1f"),
        "Adjusted p": p_values(rows["p_adjusted"]),
        "q": p_values(rows["q_value"]),
        "Detectable gain": points(rows["detectable_gain"], signed=False).where(is_first, ""),
    }
    notes = ["Balanced accuracy on held-out pages, in points above 50%. n counts the documents."]
    if len(rows) < len(gains):
        notes.append("Each group has its best category, any other significant ones, and combined.")
    notes += [MARKS, "Intervals are not corrected. The detectable gain is found with 80% power."]
    if gains["averaging_gain"].notna().any():
        notes.append(AVERAGING_CAVEAT)
    if gains["study"].nunique() == 1:
        notes += units_sentences(gains, "The gains hold")
    data = evidence.rows["context_gains"]
    if unmodelled := list(data[data["gain"].isna()].drop_duplicates(GROUP)["group"]):
        notes.append(f"These groups could not be modelled: {listed(unmodelled, most=5)}.")
    shown, caption = by_group(evidence, rows, columns), " ".join(notes)
    return PaperTable(
        "held-out-gains", "Held-out gains", caption, data, shown, ("Category",), is_detail=True
    )


SECTION = Section(
    "gains",
    "How predictable relevance is",
    _content,
    answers=_answers,
    leading_chart=_leading_chart,
    method=gain_method,
    analysis=GAINS,
    settings=("model", "folds", "repeats", "inner_repeats", "fold_by", "thesis", "shuffle_labels"),
)
