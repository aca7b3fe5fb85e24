"""The methods on a study's data: who judged what, how it was read, and what was left out."""

from collections.abc import Iterator, Sequence

import pandas as pd

from relctx.contexts.runs.freshness import Result
from relctx.output.numbers import short_number
from relctx.output.text import capitalised, counted, listed
from relctx.output.vocabulary import Vocabulary, in_sentence
from relctx.report.description import Account, Exclusion
from relctx.report.evidence import studies
from relctx.report.evidence.gathering import Evidence
from relctx.report.references import Paragraph, with_citations
from relctx_studies.grouping.groups import document_keys
from relctx_studies.values import natural_order, parse_numbers
from relctx_warehouse.judgements import Study

_VALUES_NAMED = 6
_USUAL_ATTRIBUTES = ("age", "gender", "sex")


def data_paragraphs(evidence: Evidence, name: str) -> Iterator[Paragraph]:
    study = evidence.analysed[name].study
    if evidence.description:
        account = evidence.description.account(name)
        if account.about:
            yield with_citations(account.about, evidence.description.references)
        sentences = [*_origin(evidence, account), *_exclusions(evidence, account)]
        other_selections = []
    else:
        first, *other_selections = studies.selections(evidence, name)
        sentences = list(_selection(evidence, first, is_only=not other_selections))
    sentences += [*_design(study, evidence.vocabulary), *_gaps(study, evidence.vocabulary)]
    yield [" ".join([*sentences, *_attributes(evidence, study)])]
    for results in other_selections:
        yield [" ".join(_selection(evidence, results, is_only=False))]


def _origin(evidence: Evidence, account: Account) -> Iterator[str]:
    """How the rows of a table, or the events of a log, became judgements."""
    vocabulary, totals = evidence.vocabulary, evidence.totals(account.study)
    if log := account.log:
        yield f"The log held {counted(log.events, 'event')}."
        if dropped := _counted_reasons(log.dropped):
            yield f"Of these, we dropped {dropped}."
        if log.rule:
            yield log.rule
    if account.stacked:
        contexts = listed([vocabulary.context(name) for name in account.stacked])
        judgement = vocabulary.noun("judgement")
        yield f"Each record could give one {judgement} for each {contexts}."
    yield from _unused(totals, vocabulary)


def _unused(totals: dict[str, int], vocabulary: Vocabulary) -> Iterator[str]:
    unused = {
        f"had no {vocabulary.noun('grade')}": totals["unjudged"],
        "could not be read": totals["rejected"],
    }
    if parts := [f"{number:,} {why}" for why, number in unused.items() if number]:
        yield f"Of the {totals['rows']:,} entries, {listed(parts)}."


def _exclusions(evidence: Evidence, account: Account) -> Iterator[str]:
    vocabulary, totals = evidence.vocabulary, evidence.totals(account.study)
    size = studies.size(evidence.analysed[account.study].study, vocabulary)
    judgement, judgements = vocabulary.noun("judgement"), vocabulary.plural("judgement")
    if excluded := _counted_reasons(account.exclusions):
        yield f"Of the {totals['judgements']:,} {judgements}, we excluded {excluded}."
        yield f"This left {size}."
    elif totals["unjudged"] or totals["rejected"]:
        yield f"We analysed all the others: {size}."
    else:
        yield f"We analysed {size}, and excluded none."
    if unmet := [f"({each.reason})" for each in account.exclusions if not each.count]:
        criteria = "criterion" if len(unmet) == 1 else "criteria"
        further = "further " if excluded else ""
        yield f"No {further}{judgement} met the planned {criteria} for exclusion {listed(unmet)}."


def _counted_reasons(exclusions: Sequence[Exclusion]) -> str:
    """As in "12 (the item was not opened) and 1 (practice)"."""
    return listed([f"{each.count:,} ({each.reason})" for each in exclusions if each.count])


def _selection(evidence: Evidence, results: Sequence[Result], *, is_only: bool) -> Iterator[str]:
    """The judgements that some runs chose. Without a study file, only the condition says why."""
    result, vocabulary = results[0], evidence.vocabulary
    study = result.groups.splitter.study
    unused = list(_unused(evidence.totals(study.name), vocabulary))
    scope = "We" if is_only else f"For {studies.named_results(results, vocabulary)}, we"
    source = f" from {study.name}" if len(evidence.studies) > 1 else ""
    yield f"{scope} analysed {studies.size(study, vocabulary)}{source}."
    if result.exclusions:
        condition = result.settings["where"]
        yield f"Only judgements that satisfy “{condition}” were kept. {result.exclusions}"
    elif not unused:
        yield "No judgement was excluded."
    yield from unused
    if not is_only and studies.use_grades(results):
        relevant = studies.grades(study, vocabulary, is_relevant=True)
        yield f"These analyses counted {relevant} as relevant."


def _design(study: Study, vocabulary: Vocabulary) -> Iterator[str]:
    """The units that the results name besides the participants, and how often a page was judged."""
    judged = study.judged
    units = [
        vocabulary.counted(study.contexts[column][judged.index].nunique(), role)
        for role, column in study.roles.items()
    ]
    if units:
        yield f"These cover {listed(list(dict.fromkeys(units)))}."
    sizes = document_keys(judged).value_counts()
    if sizes.median() > 1:
        start = f"Each {vocabulary.noun('page')} had"
        judgements = f"{short_number(sizes.median())} {vocabulary.plural('judgement')}"
        if sizes.min() == sizes.max():
            yield f"{start} {judgements}."
        else:
            yield f"{start} a median of {judgements} (range {sizes.min():,} to {sizes.max():,})."


def _gaps(study: Study, vocabulary: Vocabulary) -> Iterator[str]:
    judged = study.judged
    if unknown := int(judged["participant"].isna().sum()):
        share = "the" if unknown == len(judged) else f"{unknown:,} of the"
        yield vocabulary.reworded(f"It was not recorded who made {share} judgements.")
    if study.has_pages and (unmatched := int(judged["page_id"].isna().sum())):
        yield vocabulary.reworded(
            f"For {counted(unmatched, 'judgement')}, the page was not saved. Those count in the "
            "comparisons of outcomes, but not in any analysis of features."
        )


def _attributes(evidence: Evidence, study: Study) -> Iterator[str]:
    """What a joined table says of the participants, as far as the report has a use or a label."""
    vocabulary, people = evidence.vocabulary, study.judged["participant"]
    tested = {
        name.partition(":")[0] for each in evidence.all_results for name in each.groups.context
    }
    for name in study.origins:
        if name in tested or name in vocabulary.labels or name in _USUAL_ATTRIBUTES:
            values = study.contexts[name][people.index].astype(object).groupby(people)
            if values.ngroups and (values.nunique() <= 1).all():
                yield from _attribute(name, values.first(), vocabulary)


def _attribute(name: str, of_people: pd.Series, vocabulary: Vocabulary) -> Iterator[str]:
    known, label = of_people.dropna(), vocabulary.label(name)
    if known.empty:
        return
    people = vocabulary.plural("participant")
    unknown = len(of_people) - len(known)
    lacking = f"; it was unknown for {unknown:,}" if unknown else ""
    numbers, others = parse_numbers(known.unique())
    if not others and len(numbers) > _VALUES_NAMED:
        values = known.map(numbers).astype(float)
        low, high, median = map(short_number, (values.min(), values.max(), values.median()))
        yield f"The {people}' {label} ranged from {low} to {high} (median {median}){lacking}."
        return
    sizes = known.value_counts()
    commonest = sorted(sizes.index, key=lambda value: (-sizes[value], natural_order(value)))
    groups = [f"{vocabulary.group(name, value)} ({sizes[value]:,})" for value in commonest]
    if len(groups) > _VALUES_NAMED + 1:
        groups[_VALUES_NAMED:] = [f"others ({sizes[commonest[_VALUES_NAMED:]].sum():,})"]
    yield capitalised(
        f"by {in_sentence(label)}, the {people} divided into {listed(groups)}{lacking}."
    )
