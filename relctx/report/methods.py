"""The methods of a report: the studies, the features, each section's tests, and the software."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from relctx.contexts.data.corpus import CUSTOM
from relctx.contexts.effects.outcome import outcome_named
from relctx.contexts.runs.freshness import Result
from relctx.output.text import column_in_words, counted, listed
from relctx.report.evidence import studies
from relctx.report.evidence.gathering import Evidence
from relctx.report.parts import references
from relctx.report.parts.references import Paragraph, Reference
from relctx.report.sections import SECTIONS
from relctx_studies.grouping.agreement import comparable_grades

_GROUPS_NAMED = 6
_FEATURES_NAMED = 12


def methods(evidence: Evidence) -> Iterator[Paragraph]:
    """Paragraphs that a paper can print as they are."""
    for study in evidence.studies:
        first, *others = selections = studies.selections(evidence, study)
        agreement = _agreement(first[0]) if _use_grades(first) else ()
        yield [*_judgements(evidence, first, is_only=not others), *agreement]
        for results in others:
            yield list(_judgements(evidence, results, is_only=False))
        results = [result for selection in selections for result in selection]
        if sentences := [*_contexts(results), *_features(results), *_options(results)]:
            yield [" ".join(sentences)]
    for section in SECTIONS:
        yield from section.method(evidence)
    yield [_software(evidence)]


def _judgements(evidence: Evidence, results: Sequence[Result], *, is_only: bool) -> Iterator[str]:
    """The judgements that some results rest on, and what was left out."""
    result = results[0]
    study, exclusions = result.groups.splitter.study, result.exclusions
    scope = "The analysis" if is_only else f"For {studies.named_results(results)}, the analysis"
    yield f"{scope} of {study.name} used {studies.size(study)}."
    if unknown := int(study.judged["participant"].isna().sum()):
        share = (
            "the judgements" if unknown == len(study.judged) else f"{unknown:,} of the judgements"
        )
        yield f" It was not recorded who made {share}."
    if exclusions:
        yield f" Only judgements that satisfy “{result.settings['where']}” were kept. {exclusions}"
    totals = evidence.totals(study.name)
    unused = {"without a grade": totals["unjudged"], "that could not be read": totals["rejected"]}
    if rows := [f"{counted(number, 'row')} {why}" for why, number in unused.items() if number]:
        yield f" The import had left out {listed(rows)}."
    if not exclusions and not rows:
        yield " No judgement was excluded."
    if _use_grades(results):
        yield (
            f" A judgement counted as relevant if it gave "
            f"{studies.grades(study, is_relevant=True)} ({studies.rate(study):.1f}% of them), and "
            f"as not relevant if it gave {studies.grades(study, is_relevant=False)}."
        )
    if study.has_pages and (unmatched := int(study.judged["page_id"].isna().sum())):
        yield (
            f" For {counted(unmatched, 'judgement')}, the page was not saved. Those count in the "
            "comparisons of outcomes, but not in any analysis of features."
        )


def _use_grades(results: Sequence[Result]) -> bool:
    """Whether any of the results has relevance or the grade as its outcome."""
    return not all(outcome_named(result.outcome).is_column for result in results)


def _agreement(result: Result) -> Iterator[str | Reference]:
    splitter = result.groups.splitter
    [whole] = splitter.split(())
    alpha = splitter.describe(whole)["agreement"]
    judged = splitter.study.judged
    if not np.isnan(alpha) and judged["participant"].notna().all():
        level = "ordinal" if comparable_grades(splitter.study).dtype == float else "nominal"
        yield f" Over the pages with several raters, Krippendorff's {level} alpha"
        yield references.KRIPPENDORFF
        yield f" of the grades was {alpha:z.2f}.".replace("-", "\N{MINUS SIGN}")


def _contexts(results: Sequence[Result]) -> Iterator[str]:
    """The contexts with their groups, and how the derived ones were made."""
    divided = {result.context: result for result in results if result.context != "all"}
    described = []
    for name, result in divided.items():
        groups = [group.label["group"] for group in result.groups.groups]
        is_short = len(groups) <= _GROUPS_NAMED and len(result.groups.context) == 1
        shown = " crossed with ".join(map(column_in_words, re.split("[,*]", name)))
        members = listed(groups) if is_short else counted(len(groups), "group")
        described.append(f"{shown} ({members})")
    if described:
        subject = "The context was" if len(described) == 1 else "The contexts were"
        yield f"{subject} {listed(described)}."
    columns = {name.partition(":")[0] for result in results for name in result.groups.context}
    if "search_stage" in columns and results[0].groups.splitter.study.stage_derived:
        yield "A judgement's search stage was the third of its session's time in which it was made."
    if any(":" in name for name in divided):
        yield "A name such as age:3 means that the numbers were cut into so many ranges."
    derived = (tuple(each) for result in results for each in result.settings.get("derive", ()))
    for name, sql in dict.fromkeys(derived):
        yield f"The column {name} was derived as “{sql}”."


def _features(results: Sequence[Result]) -> Iterator[str]:
    """The features that any of the results could use."""
    if not (
        usable := [result.groups.votes for result in results if len(result.groups.votes.pages)]
    ):
        return
    categories = {
        name: category
        for votes in usable
        for name, category in zip(votes.corpus.names, votes.corpus.categories, strict=True)
    }
    if computed := Counter(category for category in categories.values() if category != CUSTOM):
        sizes = listed([f"{name} ({number})" for name, number in computed.items()])
        yield (
            f"From each saved page, relctx computed {counted(computed.total(), 'feature')} "
            f"independent of the query, by category: {sizes}."
        )
        layouts = usable[0].corpus.pages["layout"].dropna()
        rendered = int((layouts == "rendered").sum())
        if rendered and rendered == len(layouts):
            yield "Sizes were measured in a browser."
        elif len(layouts):
            yield "Sizes were estimated from the markup and its styles, without a browser."
    supplied = {
        "page": [name for name, category in categories.items() if category == CUSTOM],
        "judgement": list(dict.fromkeys(name for votes in usable for name in votes.measure_names)),
    }
    for unit, names in supplied.items():
        if names:
            features = f"{counted(len(names), 'feature')} of each {unit}"
            yield f"The study supplied {features}: {listed(names, most=_FEATURES_NAMED)}."


def _options(results: Sequence[Result]) -> Iterator[str]:
    """The options of the main results, other than those that choose the judgements."""
    using: dict[str, list[Result]] = {}
    for result in results:
        for option, words in studies.options_in_words(result).items():
            if option not in ("where", "relevant"):
                using.setdefault(words, []).append(result)
    for words, concerned in using.items():
        scope = (
            "all results" if len(concerned) == len(results) else studies.named_results(concerned)
        )
        yield f"We computed {scope} with {words}."


def _software(evidence: Evidence) -> str:
    found: dict[str, dict[str, None]] = {}
    for versions in evidence.runs["versions"]:
        for name, number in versions.items():
            found.setdefault("Python" if name == "python" else name, {})[number] = None
    named = {name: f"{name} {' and '.join(numbers)}" for name, numbers in found.items()}
    seeds = [str(seed) for seed in evidence.runs["seed"].unique()]
    return (
        f"The analyses used {named.pop('relctx')}, with {listed(list(named.values()))}. The random "
        f"{'seed was' if len(seeds) == 1 else 'seeds were'} {listed(seeds)}."
    )
