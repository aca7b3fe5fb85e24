"""The methods on what a study measured: its scale, outcomes, contexts and features."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from relctx.contexts.data.corpus import CUSTOM
from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.outcome import GRADE, outcome_named
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.judges.analysis import JUDGES
from relctx.contexts.runs.freshness import Result
from relctx.contexts.runs.variants import choices_for
from relctx.output.numbers import decimals_for, number_text, short_number
from relctx.output.text import capitalised, counted, listed
from relctx.output.vocabulary import Vocabulary, in_sentence, with_article
from relctx.report import references
from relctx.report.evidence import studies
from relctx.report.evidence.gathering import Evidence
from relctx.report.methods.match import match_method
from relctx.report.parts.meanings import meaning
from relctx.report.references import Paragraph, Reference
from relctx_studies.grouping.agreement import comparable_grades
from relctx_studies.grouping.groups import Splitter
from relctx_studies.values import natural_order, parse_numbers

_GROUPS_NAMED = 6
_FEATURES_NAMED = 12


def measure_paragraphs(evidence: Evidence, study: str) -> Iterator[Paragraph]:
    results = [result for result in evidence.all_results if result.study == study]
    splitter, vocabulary = evidence.analysed[study], evidence.vocabulary
    checks = [test.result for test in evidence.tests_of("check") if test.planned.study == study]
    outcomes: list[str | Reference] = []
    if studies.use_grades(results):
        # Figures that pool an audit's judges with its reference would describe nobody.
        is_pooled = any(result.command != JUDGES.command for result in results)
        outcomes += _scale(evidence, splitter, with_share=is_pooled)
        outcomes += _agreement(splitter, vocabulary) if is_pooled else ()
    outcomes += (f"{text} " for text in _other_outcomes(evidence, [*results, *checks]))
    if outcomes:
        yield outcomes
    features = [*_features(evidence, study), *_meanings(evidence, study)]
    for sentences in (_contexts(evidence, results), features):
        if text := " ".join(sentences):
            yield [text]


def _definition(evidence: Evidence, name: str) -> list[str]:
    definitions = evidence.description.definitions if evidence.description else {}
    return [definitions[name]] if name in definitions else []


def _scale(evidence: Evidence, splitter: Splitter, *, with_share: bool) -> Iterator[str]:
    study, vocabulary = splitter.study, evidence.vocabulary
    yield from (f"{text} " for text in _definition(evidence, "grade"))
    names, relevant = studies.grade_names(study), studies.grade_names(study, is_relevant=True)
    share = f"{studies.rate(study):.1f}% of the {vocabulary.plural('judgement')}"
    if len(names) == 2 and [name.lower() for name in relevant] in (["1"], ["true"], ["yes"]):
        pages = capitalised(vocabulary.plural("page"))
        if with_share:
            yield f"{pages} were {vocabulary.judged_relevant} in {share}. "
        return
    if comparable_grades(study).dtype == float and len(names) > 2:
        ends = (vocabulary.group("grade", name) for name in (names[0], names[-1]))
        yield f"{capitalised(vocabulary.plural('grade'))} ranged from {' to '.join(ends)}. "
    is_tested = any(result.outcome == GRADE.name for result in evidence.all_results)
    if is_tested and comparable_grades(study).dtype == float and len(study.judged) > 1:
        values = pd.Series(GRADE.values(splitter))
        mean, spread = (number_text(each, 2) for each in (values.mean(), values.std()))
        yield f"The mean {vocabulary.label('grade')} was {mean} (SD {spread}). "
    if studies.uses_threshold(evidence, study.name):
        page = with_article(vocabulary.noun("page"))
        grades = studies.grades(study, vocabulary, is_relevant=True)
        yield f"We counted {page} as {vocabulary.relevant} if it got {grades}"
        yield f" ({share}). " if with_share else ". "


def _agreement(splitter: Splitter, vocabulary: Vocabulary) -> Iterator[str | Reference]:
    [whole] = splitter.split(())
    alpha = splitter.describe(whole)["agreement"]
    if not np.isnan(alpha) and splitter.study.judged["participant"].notna().all():
        level = "ordinal" if comparable_grades(splitter.study).dtype == float else "nominal"
        yield vocabulary.reworded("Where several participants judged the same page, their ")
        yield f"agreement was {number_text(alpha, 2)} by Krippendorff's {level} alpha"
        yield references.KRIPPENDORFF
        yield ". "


def _other_outcomes(evidence: Evidence, results: Sequence[Result]) -> Iterator[str]:
    firsts = {result.outcome: result for result in reversed(results)}
    for name in dict.fromkeys(result.outcome for result in results):
        if not (outcome := outcome_named(name)).is_column:
            continue
        yield from _definition(evidence, name)
        splitter = evidence.analysed[firsts[name].study]
        if name not in splitter.contexts:
            splitter = firsts[name].groups.splitter
        values = pd.Series(outcome.values(splitter)).dropna()
        if len(values) > 1:
            label = evidence.vocabulary.label(name).removeprefix("the ")
            decimals = decimals_for([values.mean()])
            mean, spread = (number_text(each, decimals) for each in (values.mean(), values.std()))
            low, high = short_number(values.min()), short_number(values.max())
            is_binary = values.isin([0, 1]).all()
            facts = "each value was 0 or 1" if is_binary else f"SD {spread}; range {low} to {high}"
            yield f"The mean {label} was {mean} ({facts})."


def _contexts(evidence: Evidence, results: Sequence[Result]) -> Iterator[str]:
    """Each column that formed groups, with its values and any derivation."""
    columns: dict[str, Result] = {}
    for result in results:
        for name in result.groups.context:
            columns.setdefault(name, result)
    for name, result in columns.items():
        column, splitter = name.partition(":")[0], result.groups.splitter
        if column in evidence.analysed[result.study].columns and evidence.description:
            splitter = evidence.analysed[result.study]
        # An audit's methods say what makes a judge.
        if result.command != JUDGES.command and not _is_attribute(name, splitter):
            yield _groups(name, splitter, evidence.vocabulary)
            yield from _variation(name, splitter, evidence.vocabulary)
        yield from _definition(evidence, column)
        if column == "search_stage" and splitter.study.stage_derived:
            yield evidence.vocabulary.reworded(
                "A judgement's stage was the third of its session's time in which it was made."
            )
    derivations = {
        (name, sql): result
        for result in results
        for name, sql in choices_for(result.settings, result.context).get("derive", ())
    }
    for (name, sql), result in derivations.items():
        if not evidence.description:
            yield f"The column {name} was derived as “{sql}”."
        elif not _definition(evidence, name):
            yield _derivation(name, sql, result.groups.splitter, evidence.vocabulary)


def _is_attribute(name: str, splitter: Splitter) -> bool:
    """Whether a context is a joined attribute of the participants, which the data's part gives."""
    if name not in splitter.study.origins or "participant" not in splitter.columns:
        return False
    values = splitter.columns[name].astype(object).groupby(splitter.columns["participant"])
    return bool((values.nunique() <= 1).all())


def _groups(name: str, splitter: Splitter, vocabulary: Vocabulary) -> str:
    values, label = splitter.values(name).dropna(), in_sentence(vocabulary.context(name))
    order = list(vocabulary.groups.get(name, ()))
    present = dict.fromkeys(values.unique())
    groups = [group for group in order if group in present]
    groups += sorted((group for group in present if group not in order), key=natural_order)
    numbers, others = parse_numbers(groups)
    if numbers and not others and not order and len(groups) > 2:
        low, high = min(numbers, key=numbers.__getitem__), max(numbers, key=numbers.__getitem__)
        return capitalised(f"{label} took {len(numbers):,} values, from {low} to {high}.")
    start = f"{label} {'was cut into' if ':' in name else 'had'} "
    start += counted(len(groups), "range" if ":" in name else "level")
    if len(groups) > _GROUPS_NAMED:
        return capitalised(f"{start}.")
    people = splitter.study.judged["participant"][values.index]
    names = [vocabulary.group(name, group) for group in groups]
    if people.notna().all() and (values.groupby(people).nunique() == 1).all():
        sizes = people.groupby(values.astype(object)).nunique()
        names = [
            f"{text} ({vocabulary.counted(sizes[group], 'participant')})"
            for text, group in zip(names, groups, strict=True)
        ]
    return capitalised(f"{start}: {listed(names)}.")


def _variation(name: str, splitter: Splitter, vocabulary: Vocabulary) -> Iterator[str]:
    """Whether a context varied within the participants or between them."""
    values = splitter.values(name).dropna().astype(object)
    people = splitter.study.judged["participant"][values.index]
    if people.isna().any() or people.nunique() < 2 or values.nunique() < 2:
        return
    levels = values.groupby(people.astype(object)).nunique()
    participants = vocabulary.plural("participant")
    if (levels == 1).all():
        yield f"It varied between {participants}."
    elif (levels == values.nunique()).all():
        yield f"It varied within {participants}, each of whom met every level."
    elif (levels > 1).all():
        yield f"It varied within {participants}, but not all met every level."
    else:
        yield f"It varied within {(levels > 1).sum():,} of the {len(levels):,} {participants}."


def _derivation(name: str, sql: str, splitter: Splitter, vocabulary: Vocabulary) -> str:
    """Name a derived column's sources. If it cuts one column of numbers, give its ranges."""
    words = re.findall(r"\w+", re.sub(r"'[^']*'", "", sql.lower()))
    sources = [word for word in dict.fromkeys(words) if word in splitter.columns and word != name]
    origin = listed([in_sentence(vocabulary.label(source)) for source in sources]) or "the data"
    start = capitalised(f"{in_sentence(vocabulary.label(name))} was derived from {origin}")
    columns = splitter.columns
    if len(sources) == 1 and (ranges := _ranges(columns[name], columns[sources[0]])):
        parts = [f"{span} as “{vocabulary.group(name, group)}”" for group, span in ranges.items()]
        return f"{start}: {listed(parts)}."
    return f"{start}, as the study file defines."


def _ranges(groups: pd.Series, source: pd.Series) -> dict[str, str]:
    """The numbers of `source` that each group covers, if the groups divide them into ranges."""
    numbers, others = parse_numbers(source.dropna().unique())
    if others or source[groups.notna()].isna().any() or groups.nunique() > _GROUPS_NAMED:
        return {}
    values = source.astype(object).map(numbers).astype(float)
    spans = values.groupby(groups.astype(object)).agg(["min", "max"]).sort_values("min")
    if not (spans["min"].to_numpy()[1:] > spans["max"].to_numpy()[:-1]).all():
        return {}
    return {
        group: " to ".join(dict.fromkeys(map(short_number, span)))
        for group, span in spans.iterrows()
    }


def _meanings(evidence: Evidence, study: str) -> Iterator[str]:
    """What the catalogue's features mean, as far as a finding's sentences describe them."""
    verdicts = (test.verdict for test in evidence.tests if test.planned.study == study)
    leaders = (each.first_leaders for each in verdicts if isinstance(each, FeatureVerdict))
    features = (rows["feature"].iloc[0].partition("=")[0] for each in leaders for rows in each)
    for name in dict.fromkeys(features):
        if _definition(evidence, name) or not meaning(name):
            continue
        feature = capitalised(evidence.vocabulary.the_feature(name))
        if name.endswith("pagerank"):
            yield f"{feature} came from the links among the saved pages alone, with a mean of 1."
        else:
            yield f"{feature} is defined as “{meaning(name)}”."


def _features(evidence: Evidence, study: str) -> Iterator[str]:
    """The features that any test or model of the study could use."""
    vocabulary = evidence.vocabulary
    results = [result for result in evidence.main if result.command != EFFECTS.command]
    results += (test.result for test in evidence.tests if isinstance(test.verdict, FeatureVerdict))
    usable = [each.groups.votes for each in results if each.study == study]
    if not (usable := [votes for votes in usable if len(votes.pages)]):
        return
    categories = {
        name: category
        for votes in usable
        for name, category in zip(votes.corpus.names, votes.corpus.categories, strict=True)
    }
    if computed := Counter(category for category in categories.values() if category != CUSTOM):
        sizes = listed([f"{vocabulary.category(name)} ({size})" for name, size in computed.items()])
        features = counted(computed.total(), "query-independent feature")
        page = vocabulary.noun("page")
        yield f"From each saved {page} we computed {features}, by category: {sizes}."
        layouts = usable[0].corpus.pages["layout"].dropna()
        if len(layouts) and "visual" in computed:
            yield (
                "Sizes were measured in a browser."
                if (layouts == "rendered").all()
                else "Sizes were estimated from the markup and its styles, without a browser."
            )
    yield from match_method([votes.item_features for votes in usable], vocabulary)
    supplied = {
        "page": [name for name, category in categories.items() if category == CUSTOM],
        "judgement": list(dict.fromkeys(name for votes in usable for name in votes.measure_names)),
    }
    for unit, names in supplied.items():
        if names:
            labels = listed(list(map(vocabulary.the_feature, names)), most=_FEATURES_NAMED)
            features = "a feature" if len(names) == 1 else "features"
            yield f"As {features} of each {vocabulary.noun(unit)}, we used {labels}."
    if left_out := sorted({name for votes in usable for name in votes.left_out}):
        yield (
            f"We left out {listed(list(map(vocabulary.the_feature, left_out)))}, which gave the "
            f"{vocabulary.noun('judgement')} without one exception and may only record it."
        )
    for name in [*categories, *supplied["judgement"]]:
        yield from _definition(evidence, name)
