"""The section on the held-out gain of each group."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import scipy  # It loads `stats` on first use.

from relctx.contexts.gains.analysis import GAINS
from relctx.contexts.gains.averaging import AVERAGING_NOTE
from relctx.contexts.protocol.results import COMBINED
from relctx.output.charts import Chart
from relctx.output.notes import caveats
from relctx.output.numbers import intervals, p_cell, p_values, points
from relctx.output.paper_columns import AVERAGING_CAVEAT
from relctx.output.text import capitalised, counted, listed
from relctx.output.units import units_sentence, units_sentences
from relctx.output.vocabulary import Vocabulary
from relctx.report.evidence.gathering import GROUP, Evidence
from relctx.report.evidence.studies import with_basis
from relctx.report.parts.section import Answer, Content, Finding, Section
from relctx.report.parts.tables import PaperTable, heading
from relctx.report.sections.gains.charts import gain_charts, summary_chart
from relctx.report.sections.gains.method import gain_method
from relctx.report.sections.gains.rows import (
    MARKS,
    best_categories,
    count_groups,
    feature_values,
    leading_features,
    marks,
)

_GROUPS_NAMED = 8
_CLEAR_AUC = 0.1
"""How far from 0.5 a feature's AUC must be for a finding to state its direction."""


def _content(evidence: Evidence) -> Content:
    studies, gains = evidence.rows["context_gains"]["study"].unique(), evidence.gains
    findings = [_finding(evidence, study, gains[gains["study"] == study]) for study in studies]
    if gains.empty:
        return Content(findings=findings)
    introduction = (
        "A model learned each group's judgements from the features, and was tested on pages that "
        "it had not seen. Its gain is its accuracy in percentage points above chance."
    )
    if gains["category"].nunique() > 1:
        introduction += (
            " A group's best category is the best of several, so its interval can miss zero by "
            "chance. The test of significance allows for that."
        )
    charts = list(gain_charts(evidence, gains))
    best = [summary_chart(evidence, rows, "best-gains") for _, rows in gains.groupby("study")]
    introduction, tables = evidence.vocabulary.reworded(introduction), [_table(evidence, gains)]
    return Content(introduction, findings, charts=charts, tables=tables, paper_charts=best)


def _finding(evidence: Evidence, study: str, gains: pd.DataFrame) -> Finding:
    all_gains = evidence.of_study("context_gains", study)
    if gains.empty:
        reasons = caveats(all_gains[:1], with_advice=False)
        return Finding(study, "No group could be modelled.", list(reasons))
    best = best_categories(gains)
    found = best[best["holds"]]
    named = found.nlargest(_GROUPS_NAMED, "gain").sort_index()
    details = list(_gain_sentences(evidence, named))
    if len(found) > len(named):
        details.append(f"The table gives {counted(len(found) - len(named), 'more such group')}.")
    details += _doubts(gains, best, evidence.vocabulary)
    details += units_sentences(gains, "The gains hold", evidence.vocabulary)
    if unmodelled := count_groups(all_gains) - len(best):
        details.append(f"{counted(unmodelled, 'group')} could not be modelled.")
    noise = evidence.noise_rows["context_gains"].query("study == @study").dropna(subset="gain")
    if len(noise):
        alarms = count_groups(noise[noise["significant"]])
        details.append(
            f"As a control, we shuffled the {evidence.vocabulary.plural('judgement')}. A gain was "
            f"then significant in {alarms} of {counted(count_groups(noise), 'group')}."
        )
    results = [result for result in evidence.results(GAINS) if result.study == study]
    return Finding(study, with_basis(evidence, f"{_headline(evidence, best)}.", results), details)


def _headline(evidence: Evidence, best: pd.DataFrame) -> str:
    relevance = capitalised(evidence.vocabulary.relevance)
    if not best["holds"].any():
        return f"{relevance} is not shown to be predictable in any group"
    return f"{relevance} can be predicted in {best['holds'].sum()} of {counted(len(best), 'group')}"


def _doubts(gains: pd.DataFrame, best: pd.DataFrame, vocabulary: Vocabulary) -> Iterator[str]:
    """Sentences on the gains that fail a control or a correction, or that may be missed."""
    is_doubted = gains["note"].astype("string").str.startswith(AVERAGING_NOTE, na=False)
    averaged = gains[is_doubted & gains["averaging_gain"].notna()]
    for row in averaged[:_GROUPS_NAMED].itertuples():
        yield (
            f"{_where(row, vocabulary)}, a gain of {row.gain:.1f} points "
            f"({vocabulary.category(row.category)}) is not significant, "
            "since it may only show how often a page was judged. With these features shuffled "
            f"among the judgements, their averages still gain {row.averaging_gain:.1f} points."
        )
    for row in best[best["significant"] & ~best["holds"]][:_GROUPS_NAMED].itertuples():
        yield (
            f"{_where(row, vocabulary)}, a gain of {row.gain:.1f} points "
            f"({vocabulary.category(row.category)}) does not survive the "
            f"correction over all of the study's groups (q = {p_cell(row.q_value)})."
        )
    others = best[~best["significant"]]
    if detectable := list(others["detectable_gain"].dropna().round(1)):
        low, high = min(detectable), max(detectable)
        size = f"{low:.1f} points"
        if low < high:
            size = f"{low:.1f} to {high:.1f} points, depending on the group,"
        where = "each group"
        if len(others) < len(best):
            where = f"the other {counted(len(others), 'group')}".replace(" 1 ", " ")
        yield (
            f"In {where}, no gain is significant. Only a gain of about {size} was likely to be "
            "detected, so a smaller one may exist."
        )


def _where(row: Any, vocabulary: Vocabulary) -> str:
    return capitalised(vocabulary.place(row.context, row.group))


def _source(row: Any, vocabulary: Vocabulary) -> str:
    if row.category == COMBINED:
        return "all features together"
    return f"the “{vocabulary.category(row.category)}” features"


def _gain_sentences(evidence: Evidence, gains: pd.DataFrame) -> Iterator[str]:
    """Each gain with its leading feature."""
    keys, vocabulary = [*GROUP, "category"], evidence.vocabulary
    leading = leading_features(evidence).drop_duplicates(keys)[[*keys, "feature"]]
    rows = gains.merge(leading, "left", keys)
    for row in rows.itertuples():
        sentence = (
            f"{_where(row, vocabulary)}, {_source(row, vocabulary)} are {row.gain:.1f} points "
            "more accurate than chance "
            f"(95% CI {row.ci_low:.1f} to {row.ci_high:.1f})."
        )
        if isinstance(row.feature, str):
            name = vocabulary.the_feature(row.feature)
            sentence += f" The feature most often selected is {name}"
            if direction := _direction(evidence, row, row.feature):
                sentence += f", which tends to be {direction} for {vocabulary.relevant} "
                sentence += vocabulary.plural("page")
            sentence += "."
        yield sentence


def _direction(evidence: Evidence, row: Any, feature: str) -> str | None:
    """Whether a feature is clearly "higher" or "lower" for the group's relevant documents."""
    context = evidence.result(GAINS, row.study, row.context).groups
    values, labels, is_nominal = feature_values(context, row.group, feature)
    relevant, others = values[labels == 1], values[labels == 0]
    if is_nominal or not len(relevant) or not len(others):
        return None
    wins = scipy.stats.mannwhitneyu(relevant, others, method="asymptotic").statistic
    auc = wins / len(relevant) / len(others)
    if abs(auc - 0.5) < _CLEAR_AUC:
        return None
    return "higher" if auc > 0.5 else "lower"


def _answers(evidence: Evidence, study: str) -> Iterator[Answer]:
    """One answer for the whole study. A gain in a group says nothing of its context's effect."""
    best = best_categories(evidence.gains[evidence.gains["study"] == study])
    if best.empty:
        yield Answer("all", "No group could be modelled", is_found=False)
        return
    size = ""
    for row in best[best["holds"]].nlargest(1, "gain").itertuples():
        where = evidence.vocabulary.place(row.context, row.group)
        size = f"The best category is {row.gain:.1f} points more accurate than chance, {where}. "
        size += units_sentence(
            "It holds", row.generalises_over, row.held_fixed, evidence.vocabulary
        )
    yield Answer("all", _headline(evidence, best), bool(best["holds"].any()), size=size)


def _leading_chart(evidence: Evidence, study: str) -> Chart | None:
    gains = evidence.gains[evidence.gains["study"] == study]
    return summary_chart(evidence, gains, "summary") if len(gains) else None


def _table(evidence: Evidence, gains: pd.DataFrame) -> PaperTable:
    is_combined = gains["category"] == COMBINED
    best = best_categories(gains[~is_combined])
    rows = gains[gains.index.isin(best.index) | gains["significant"] | is_combined]
    columns = {
        "Category": rows["category"].map(evidence.vocabulary.category) + marks(rows),
        "Gain (95% CI)": intervals(rows, "gain", "+z.1f"),
        "Adj. p": p_values(rows["p_adjusted"]),
        "q": p_values(rows["q_value"]),
    }
    detectable = points(rows["detectable_gain"], signed=False).groupby([rows[key] for key in GROUP])
    headings = []
    for row, gain in zip(rows.itertuples(), detectable.transform("first"), strict=True):
        group = evidence.vocabulary.group(row.context, row.group)
        name = ": ".join(filter(None, [heading(evidence, row.study, row.context), group]))
        headings.append(f"{name} (n = {row.documents:,}; detectable gain {gain})")
    definition = "Balanced accuracy on held-out pages, in points above 50%. n counts the pages."
    notes = [evidence.vocabulary.reworded(definition)]
    if len(rows) < len(gains):
        notes.append(
            "Each group has its best category, any other significant ones, and all features."
        )
    notes += [MARKS, "Intervals are not corrected. The detectable gain is found with 80% power."]
    if gains["averaging_gain"].notna().any():
        notes.append(AVERAGING_CAVEAT)
    if gains["study"].nunique() == 1:
        notes += units_sentences(gains, "The gains hold", evidence.vocabulary)
    data = evidence.rows["context_gains"]
    lacking = data[data["gain"].isna()].drop_duplicates(GROUP)
    if unmodelled := list(map(evidence.vocabulary.group, lacking["context"], lacking["group"])):
        notes.append(f"These groups could not be modelled: {listed(unmodelled, most=5)}.")
    shown, caption = pd.DataFrame(columns).set_axis(headings), " ".join(notes)
    title = "Held-out gains"
    return PaperTable("held-out-gains", title, caption, data, shown, ("Category",), is_detail=True)


SECTION = Section(
    "gains",
    "Prediction from the features",
    _content,
    answers=_answers,
    leading_chart=_leading_chart,
    method=gain_method,
    analysis=GAINS,
    settings=("model", "folds", "repeats", "inner_repeats", "fold_by", "thesis", "shuffle_labels"),
)
