"""The section on whether a context's groups are predicted better than random groups."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator

from relctx.contexts.impact.analysis import IMPACT, least_shuffles
from relctx.output.chart_style import BLUE
from relctx.output.charts import Chart, file_name, panel
from relctx.output.notes import caveats, table_notes
from relctx.output.numbers import p_text
from relctx.output.paper_columns import IMPACT_NOTES, impact_columns
from relctx.output.text import capitalised, counted, listed
from relctx.output.units import plurals, units_sentence
from relctx.output.vocabulary import in_sentence
from relctx.report import references
from relctx.report.evidence.gathering import Evidence
from relctx.report.evidence.studies import with_basis
from relctx.report.parts.section import Answer, Content, Finding, Section
from relctx.report.parts.tables import SIGNIFICANT, PaperTable, heading, of_study
from relctx.report.references import Paragraph


def _content(evidence: Evidence) -> Content:
    impact = evidence.rows["context_impact"]
    ranked = impact.sort_values(["study", "significant"], ascending=[True, False], kind="stable")
    return Content(
        "A context matters for prediction if its groups are modelled better than random groups of "
        "the same make-up. This is no test of whether their rates differ.",
        [_finding(evidence, row) for row in ranked.itertuples()],
        tables=[_table(evidence, impact)],
    )


def _finding(evidence: Evidence, row: Any) -> Finding:
    vocabulary = evidence.vocabulary
    if not row.permutations:
        reasons = caveats(evidence.of_context("context_impact", row), with_advice=False)
        headline = f"Whether {_context(evidence, row.context)} matters could not be tested."
        return Finding(row.study, headline, list(reasons))
    as_good = round(row.p_value * (row.permutations + 1)) - 1
    details = [
        f"Its groups gain {row.gain:+z.1f} points, against {row.shuffled_gain:+z.1f} when it is "
        f"shuffled among {plurals(row.unit, vocabulary)}. Of "
        f"{counted(row.permutations, 'shuffle')}, {as_good or 'none'} did at least as well "
        f"(adjusted {p_text(row.p_adjusted)}).",
        units_sentence("The test holds", row.generalises_over, row.held_fixed, vocabulary),
    ]
    verdict = "matters" if row.significant else "is not shown to matter"
    name = row.context.split(",")[-1]
    context = capitalised(_context(evidence, name))
    if name not in vocabulary.labels:  # A column's name takes no capital.
        context = f"The context {_context(evidence, name)}"
    headline = f"{context} {verdict} for prediction{_given(evidence, row)}."
    headline = with_basis(evidence, headline, [evidence.result(IMPACT, row.study, row.context)])
    return Finding(row.study, headline, details, [_chart(evidence, row)])


def _context(evidence: Evidence, name: str) -> str:
    return in_sentence(evidence.vocabulary.context(name))


def _given(evidence: Evidence, row: Any) -> str:
    """The context "a,b" asks what b adds to a."""
    held = [_context(evidence, name) for name in row.context.split(",")[:-1]]
    return f", once {' and '.join(held)} is known" if held else ""


def _answers(evidence: Evidence, study: str) -> Iterator[Answer]:
    for row in evidence.of_study("context_impact", study).itertuples():
        if not row.permutations:
            yield Answer(row.context, "Prediction could not be tested", is_found=False)
            continue
        support, claim = p_text(row.p_adjusted) + _given(evidence, row), "Matters for prediction"
        yield Answer(row.context, claim, row.significant, support, topic="prediction")


def _caveats(evidence: Evidence, study: str) -> Iterator[str]:
    impact = evidence.of_study("context_impact", study)
    yield from caveats(impact)
    needed = least_shuffles(impact["p_value"].count())
    too_few = impact[impact["permutations"].between(1, needed - 1) & ~impact["significant"]]
    if len(too_few):
        yield (
            f"Whether {listed(list(too_few['context']))} can matter for prediction is open. The "
            f"shuffles were too few to show it: that needs {needed} or more."
        )


def _chart(evidence: Evidence, row: Any) -> Chart:
    """A histogram of the shuffles' gains, with a line at the context's own."""
    gains = evidence.of_context("impact_shuffles", row)["gain"]
    figure, axes = panel(1.9)
    bins = min(20, len(gains) // 4 + 1)
    axes.hist(gains, bins, color="#b8b8b8", edgecolor="white", linewidth=0.5, label="shuffles")
    axes.axvline(row.gain, color=BLUE, linewidth=2, label="the real groups")
    axes.set(xlabel="Held-out gain, in points", ylabel="Shuffles")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    figure.legend(loc="outside lower center", ncols=2, fontsize=8)
    description = (
        f"The held-out gain of the groups by {evidence.vocabulary.context(row.context)}"
        f"{of_study(evidence, row.study)}, against the gains of shuffled groups."
    )
    name = evidence.vocabulary.context(row.context) if evidence.description else row.context
    return Chart(file_name("impact", row.study, name), description, figure)


def _table(evidence: Evidence, data: pd.DataFrame) -> PaperTable:
    notes = [IMPACT_NOTES, "The adjusted p has Holm's correction over each study's contexts."]
    if data["significant"].any():
        notes.append(SIGNIFICANT)
    vocabulary = evidence.vocabulary
    labelled = data.assign(context=data["context"].map(vocabulary.context))
    tested = labelled.dropna(subset="unit")
    units = (plurals(unit, vocabulary) for unit in tested["unit"])
    shuffled = [f"Values were shuffled among {among}." for among in units]
    caption = " ".join([*notes, *table_notes(tested.assign(note=shuffled)), *table_notes(labelled)])
    columns = impact_columns(data)
    stars = columns.pop("Significant").map(lambda verdict: "*" * (verdict == "yes"))
    adjusted = columns.pop("Adjusted p") + stars
    names = {"Context": labelled["context"], "n": columns.pop("Documents")}
    shown = pd.DataFrame(names | columns | {"Adj. p": adjusted})
    shown = shown.set_axis([heading(evidence, study) for study in data["study"]])
    return PaperTable("impact", "Tests of prediction", caption, data, shown)


def _method(evidence: Evidence) -> Iterator[Paragraph]:
    settings = [result.settings for result in evidence.results(IMPACT)]
    if not settings:
        return
    shuffles = " or ".join(dict.fromkeys(f"{each['permutations']:,}" for each in settings))
    repeats = " or ".join(dict.fromkeys(counted(each["repeats"], "repeat") for each in settings))
    yield [
        "Whether a context matters for prediction was tested by permutation. The statistic is the "
        "groups' held-out gain from all features, in a 10-fold cross-validation of AODE on binned "
        f"features, weighted by size. Its median over {repeats} was compared with {shuffles} "
        "shuffles. Each shuffle moved the context's values among the units to which the study "
        "assigned them, and repeated the voting, selection and testing. Where a study had enough "
        "topics, queries or hosts, a second set of shuffles kept those whole, and the larger "
        "p-value was reported. The p-values have Holm's correction",
        references.HOLM,
        " over each study's contexts.",
    ]


SECTION = Section(
    "impact",
    "Does the context matter for prediction?",
    _content,
    answers=_answers,
    caveats=_caveats,
    method=_method,
    analysis=IMPACT,
    settings=("permutations", "repeats"),
)
