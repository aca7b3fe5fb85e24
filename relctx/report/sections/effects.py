"""The section on what each context changes, from `relctx effects`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from relctx.contexts.data.corpus import CUSTOM
from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.correction import significant_slopes
from relctx.output import effect_wording as wording
from relctx.output.notes import caveats
from relctx.output.text import counted, listed
from relctx.report import references
from relctx.report.charts import Chart, file_name
from relctx.report.effect_charts import association_chart, ends_chart, rate_chart, slope_chart
from relctx.report.effect_tables import effect_tables
from relctx.report.evidence import Evidence
from relctx.report.meanings import explained
from relctx.report.references import Paragraph
from relctx.report.section import Answer, Content, Finding, Section
from relctx.report.studies import with_basis

_FEATURES_NAMED = 3
_TOPICS = {"rate": "the rate", "preference": "preferences"}


def named_features(evidence: Evidence, row: Any) -> list[pd.DataFrame]:
    """The slopes of each feature behind a row of the summary, the clearest feature first."""
    if row.question == "rate" or not row.significant:
        return []
    named = significant_slopes(evidence.of_context("effect_slopes", row))
    return [slopes.sort_index() for _, slopes in named.groupby("feature", sort=False)]


def _content(evidence: Evidence) -> Content | None:
    summary = evidence.rows["effect_summary"]
    if summary.empty:
        return None
    introduction = (
        "A context can change the rate at which pages are judged relevant, or the preferences: "
        "which kinds of page are. Features go together, so a named one may stand for another."
    )
    if not summary["significant"].any():
        introduction += " No effect is shown, though a small one may exist."
    findings = [_finding(evidence, row) for row in summary[summary["significant"]].itertuples()]
    tables = list(effect_tables(evidence))
    return Content(introduction, findings, tables=tables, file_charts=list(_spare_charts(evidence)))


def _finding(evidence: Evidence, row: Any) -> Finding:
    details, charts = [], []
    if row.question == "rate":
        rates = evidence.of_context("effect_rates", row)
        details.append(wording.rate_sentence(rates, evidence.of_context("effect_contrasts", row)))
        charts.append(rate_chart(evidence, rates))
    if features := named_features(evidence, row):
        first, *others = (explained(slopes["feature"].iloc[0]) for slopes in features)
        if features[0]["category"].iloc[0] != CUSTOM or others:
            category = features[0]["category"].iloc[0]
            details.append(f"The clearest feature is {first}, in the category {category}.")
        details += wording.slope_sentences(features[0])
        if others:
            details.append(f"Also significant: {listed(others, most=_FEATURES_NAMED)}.")
        if row.question == "association":
            charts.append(association_chart(pd.concat(features)))
        else:
            charts.append(slope_chart(evidence, features[0]))
    result = evidence.result(EFFECTS, row.study, row.context)
    return Finding(row.study, with_basis(wording.verdict(row), [result]), details, charts)


def _spare_charts(evidence: Evidence) -> Iterator[Chart]:
    """The rates that are not shown to differ, and the slopes of each second clearest feature."""
    for row in evidence.rows["effect_summary"].dropna(subset="p_value").itertuples():
        if row.question == "rate" and not row.significant:
            yield rate_chart(evidence, evidence.of_context("effect_rates", row))
        elif row.question == "preference":
            yield from (slope_chart(evidence, own) for own in named_features(evidence, row)[1:2])


def _answers(evidence: Evidence, study: str) -> Iterator[Answer]:
    for row in evidence.of_study("effect_summary", study).itertuples():
        if pd.isna(row.p_value):
            topic = _TOPICS.get(row.question, "the features")
            yield Answer(row.context, f"{topic.capitalize()} could not be tested", is_found=False)
            continue
        support = wording.p_text(row.p_adjusted)
        if isinstance(row.adjusted_for, str):
            support += f", within levels of {row.adjusted_for}"
        size = _size(evidence, row) if row.significant else ""
        topic = _TOPICS.get(row.question, "")
        yield Answer(row.context, _claim(row), row.significant, support, size, topic)


def _claim(row: Any) -> str:
    is_graded = row.outcome == "grade"
    if row.question == "rate":
        return "Changes the grades" if is_graded else "Changes how often pages are judged relevant"
    if row.question == "preference":
        return f"Changes which pages {'get high grades' if is_graded else 'are judged relevant'}"
    subject = "Some features go" if row.significant else "No feature is shown to go"
    return f"{subject} with {'the grade' if is_graded else 'relevance'}"


def _size(evidence: Evidence, row: Any) -> str:
    """The size of a significant effect, in one sentence."""
    if row.question == "rate":
        return _range_of_rates(evidence, row)
    if not (features := named_features(evidence, row)):
        return ""
    name = explained(features[0]["feature"].iloc[0])
    ends = features[0].dropna(subset=["slope", "rate_low", "rate_high"]).sort_values("slope")
    if ends.empty:
        return f"The clearest feature is {name}."
    changes = [
        f"from {end.rate_low:.0f}% to {end.rate_high:.0f}%"
        + ("" if row.context == "all" else f" in “{end.group}”")
        for end in ends.iloc[[-1, 0] if len(ends) > 1 else [0]].itertuples()
    ]
    step = (
        "From other pages to those with" if "=" in ends["feature"].iloc[0] else "From low to high"
    )
    return f"{step} {name}, the share judged relevant goes {', and '.join(changes)}."


def _range_of_rates(evidence: Evidence, row: Any) -> str:
    """The lowest and the highest of the groups that the test compared."""
    rates, pairs = (evidence.of_context(f"effect_{name}", row) for name in ("rates", "contrasts"))
    pairs = pairs[pairs["question"] == "rate"]
    rates = rates[rates["group"].isin([*pairs["group"], *pairs["versus"]])].set_index("group")
    if row.outcome == "grade":
        values, name, form = rates["mean_grade"], "mean grade", "{:.2f}"
    else:
        values, name, form = rates["rate"], "rate", "{:.0f}%"
    low, high = (
        f"{form.format(values[at])} in “{at}”" for at in (values.idxmin(), values.idxmax())
    )
    return f"The observed {name} ranges from {low} to {high}."


def _caveats(evidence: Evidence, study: str) -> Iterator[str]:
    return caveats(evidence.of_study("effect_summary", study))


def _leading_chart(evidence: Evidence, study: str) -> Chart | None:
    """The clearest preference, or else the clearest rate or association, or else any rates."""
    summary = evidence.of_study("effect_summary", study)
    order = summary["question"].map({"preference": 0, "rate": 1, "association": 2})
    sizes = [_spread(evidence, row) for row in summary.itertuples()]
    ranked = summary.assign(order=order, size=sizes)
    ranked = ranked.sort_values(["order", "p_value", "size"], ascending=[True, True, False])
    for row in ranked[ranked["significant"]].itertuples():
        if row.question == "rate":
            chart = rate_chart(evidence, evidence.of_context("effect_rates", row))
        elif features := named_features(evidence, row):
            chart = ends_chart(evidence, features[0])
        else:
            continue
        return replace(chart, name=file_name("summary", study))
    for row in ranked.query("question != 'preference'").itertuples():
        if len(rates := evidence.of_context("effect_rates", row)):
            return replace(rate_chart(evidence, rates), name=file_name("summary", study))
    return None


def _spread(evidence: Evidence, row: Any) -> float:
    """How far the groups' slopes of the clearest feature lie apart."""
    features = named_features(evidence, row)
    return float(features[0]["slope"].max() - features[0]["slope"].min()) if features else 0.0


def _method(evidence: Evidence) -> Iterator[Paragraph]:
    settings = [result.settings for result in evidence.results(EFFECTS)]
    if not settings:
        return
    flips = " or ".join(dict.fromkeys(f"{each['resamples']:,}" for each in settings))
    tested = evidence.rows["effect_summary"].dropna(subset="p_value")
    contexts = tested[tested["context"] != "all"].drop_duplicates(["study", "context"])
    family = f" for the {counted(len(contexts), 'context')} reported" if len(contexts) > 1 else ""
    holm: Paragraph = [". Holm's method", references.HOLM, f" corrected each question{family}"]
    is_corrected = tested["question"].duplicated().any()
    yield [
        "What a context changes was tested on single judgements. Three questions were asked: "
        "whether any feature goes with relevance, whether the groups' rates differ, and whether "
        "any feature's slope differs among the groups. Features were turned into normal scores. "
        "Each question was a score test in a logistic model. Its null "
        f"distribution came from {flips} random sign flips",
        references.SIGN_FLIPS,
        " of whole participants, where enough were known, and likewise of whole pages. The largest "
        "of the p-values counted. The maximum statistic over the features corrected for their "
        "number",
        references.MAXIMUM_STATISTIC,
        *(holm if is_corrected else ()),
        ". The level of significance was 5%. Slopes are marginal: each comes from a logistic "
        "regression on one feature in one group. Intervals use the multiway cluster-robust "
        "variance",
        references.CLUSTERING,
        ", and are not corrected for multiple comparisons.",
    ]


SECTION = Section(
    "effects",
    "What changed, and by how much",
    _content,
    answers=_answers,
    caveats=_caveats,
    leading_chart=_leading_chart,
    method=_method,
    analysis=EFFECTS,
    settings=("outcome", "adjust", "cluster", "resamples"),
)
