"""A study in words: its size, its threshold, and the choices that its runs made."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from relctx.contexts.data.folding import CONTENT
from relctx.contexts.effects.outcome import GRADE, outcome_named
from relctx.contexts.effects.wording.of_features import FeatureVerdict
from relctx.contexts.runs.freshness import Result
from relctx.contexts.runs.variants import RELEVANT, choices_for
from relctx.output.text import listed
from relctx.output.vocabulary import Vocabulary, with_article
from relctx.report.evidence.gathering import Evidence
from relctx.report.grouping import grouped
from relctx_studies.grouping.agreement import comparable_grades
from relctx_studies.grouping.groups import document_keys
from relctx_studies.importing.grades.relevance import in_order
from relctx_warehouse.judgements import Study

_GRADES_NAMED = 3
_MADE_ON = ("decision", "answer", "response", "choice", "click", "vote")
"""The judgements that are made on a page, and not of it."""
_CONTEXTS_NAMED = 8
_ANALYSES = {
    "effects": "the effects",
    "contexts": "the gains",
    "impact": "the tests of prediction",
    "judges": "the audit",
}
_DEFAULTS = {
    "where": "all judgements",
    "relevant": "the main threshold",
    "features": "all features",
    "model": "the default model",
    "fold_by": "folds that follow the study's design",
    "adjust": "no adjustment",
    "cluster": "no further clusters",
    "fixed": "no unit held fixed by choice",
    "order": "the groups in their default order",
    "reference": "no reference group",
    "thesis": "the default protocol",
    "derive": "no derived column",
    "outcome": "the threshold in place of the outcome's values",
}


def selections(evidence: Evidence, study: str) -> list[list[Result]]:
    """A study's main results, divided by the judgements and the threshold that they used.

    The summary describes the first, which is that of the study's first main result.
    """
    results = (result for result in evidence.main if result.study == study)
    alike = grouped(results, lambda each: tuple(map(each.settings.get, ("where", "relevant"))))
    return list(alike.values())


def study_line(evidence: Evidence, name: str) -> str:
    """A study's size and threshold, for the top of the page."""
    study, vocabulary = evidence.analysed[name].study, evidence.vocabulary
    results = [result for result in evidence.all_results if result.study == name]
    line = size(study, vocabulary)
    if uses_threshold(evidence, name):
        relevant = grades(study, vocabulary, is_relevant=True)
        line += f"; {rate(study):.1f}% count as {vocabulary.relevant}"
        if not evidence.description or len(grade_names(study)) > 2:
            line += f" ({relevant})"
    if evidence.description or not results[0].kept_judgements:
        return f"{line}."
    return f"{line}. These are {_kept(results[0])}."


def use_grades(results: Iterable[Result]) -> bool:
    """Whether any of the results has relevance or the grade as its outcome."""
    return not all(outcome_named(result.outcome).is_column for result in results)


def uses_threshold(evidence: Evidence, study: str) -> bool:
    """Whether a result counts relevant judgements. A grade's features are shown by that count."""
    results = (result for result in evidence.all_results if result.study == study)
    return any(result.outcome == RELEVANT for result in results) or any(
        test.verdict.outcome == GRADE and isinstance(test.verdict, FeatureVerdict)
        for test in evidence.tests
        if test.planned.study == study
    )


def with_basis(evidence: Evidence, text: str, results: Sequence[Result]) -> str:
    """Add which judgements a text rests on, given its results, if a condition left some out.

    As in "This rests on the 4,809 of 8,478 judgements that satisfy “rank < 5”." A study file gives
    its exclusions in words, so the methods have them once.
    """
    selecting = [] if evidence.description else [each for each in results if each.kept_judgements]
    sentences = (
        f"This rests on {kept}."
        if len(selected) == len(results)
        else f"For {named_results(selected, evidence.vocabulary)}, this rests on {kept}."
        for kept, selected in grouped(selecting, _kept).items()
    )
    return " ".join([text, *sentences]).strip()


def _kept(result: Result) -> str:
    return f"the {result.kept_judgements} that satisfy “{result.settings['where']}”"


def size(study: Study, vocabulary: Vocabulary) -> str:
    """As in "824 judgements of 569 pages by 24 participants"."""
    judged = study.judged
    pages = vocabulary.counted(document_keys(judged).nunique(), "page")
    preposition = "on" if vocabulary.noun("judgement") in _MADE_ON else "of"
    text = f"{vocabulary.counted(len(judged), 'judgement')} {preposition} {pages}"
    if participants := judged["participant"].nunique():
        text += f" by {vocabulary.counted(participants, 'participant')}"
    return text


def rate(study: Study) -> float:
    return 100 * float(study.judged["relevant"].astype(float).mean())


def grade_names(study: Study, *, is_relevant: bool | None = None) -> list[str]:
    """The grades that were given, in order: all, or those on one side of the threshold."""
    judged = study.judged
    if is_relevant is not None:
        judged = judged[judged["relevant"].astype(bool) == is_relevant]
    given = set(judged["grade"].dropna())
    ordered = (grade for grade in in_order(given, study.scale) if grade in given)
    return [re.sub(r"^(-?\d+)\.0$", r"\1", grade) for grade in ordered]


def grades(study: Study, vocabulary: Vocabulary, *, is_relevant: bool) -> str:
    """The grades on one side of the threshold, as in "a grade of 4 or 5"."""
    names, noun = grade_names(study, is_relevant=is_relevant), vocabulary.noun("grade")
    if not names:
        return f"no {noun}"
    labels = [vocabulary.group("grade", name) for name in names]
    scale = grade_names(study)
    is_run = scale.index(names[-1]) - scale.index(names[0]) == len(names) - 1
    if len(names) > _GRADES_NAMED and is_run and comparable_grades(study).dtype == float:
        return f"{with_article(noun)} of {labels[0]} to {labels[-1]}"
    return f"{with_article(noun)} of {listed(labels, most=_CONTEXTS_NAMED, conjunction='or')}"


def options_in_words(evidence: Evidence, result: Result, subset: str = "") -> dict[str, str]:
    """A phrase for each option of a run that is not at its default. Each can follow "with".

    `subset` is a study file's words for the run's condition.
    """
    choices, vocabulary = choices_for(result.settings, result.context), evidence.vocabulary

    def labels(option: str) -> str:
        return listed([vocabulary.context(name) for name in choices[option]])

    words = {}
    if condition := _condition(evidence, result, subset):
        words["where"] = condition
    if "relevant" in choices:
        relevant = grades(result.groups.splitter.study, vocabulary, is_relevant=True)
        words["relevant"] = f"{relevant} counted as {vocabulary.relevant}"
    if "features" in choices:
        names = [_feature_or_category(name, result, vocabulary) for name in choices["features"]]
        words["features"] = f"the features limited to {listed(names)}"
    if choices.get("fold_by") == CONTENT:
        words["fold_by"] = vocabulary.reworded("only identical pages kept in one fold")
    elif "fold_by" in choices:
        unit = vocabulary.label(choices["fold_by"])
        words["fold_by"] = f"the {vocabulary.plural('page')} of each {unit} kept in one fold"
    if "adjust" in choices:
        words["adjust"] = f"groups compared within levels of {labels('adjust')}"
    if "cluster" in choices:
        words["cluster"] = f"{vocabulary.plural('judgement')} also clustered by {labels('cluster')}"
    if "fixed" in choices:
        words["fixed"] = f"{listed(list(map(vocabulary.plural, choices['fixed'])))} held fixed"
    if result.outcome != RELEVANT:
        words["outcome"] = f"{vocabulary.outcome(result.outcome)} as the outcome"
    return words | _group_choices(choices, vocabulary)


def _condition(evidence: Evidence, result: Result, subset: str) -> str:
    """Which judgements a run kept. With a study file, that is relative to the file's exclusions."""
    where, judgements = result.settings.get("where"), evidence.vocabulary.plural("judgement")
    if not evidence.description:
        return f"only the {judgements} that satisfy “{where}”" if where else ""
    kept = result.groups.splitter.study.judged.index
    analysed = evidence.analysed[result.study].study.judged.index
    phrases = [f"the excluded {judgements} kept"] if len(kept.difference(analysed)) else []
    if subset or len(analysed.difference(kept)):
        phrases.append(f"only {subset or f'a subset of the {judgements}'}")
    return " and ".join(phrases)


def _feature_or_category(name: str, result: Result, vocabulary: Vocabulary) -> str:
    categories = result.groups.votes.categories
    if name in categories.values() and name not in categories:
        return f"the “{vocabulary.category(name)}” features"
    return vocabulary.the_feature(name)


def _group_choices(choices: dict[str, Any], vocabulary: Vocabulary) -> dict[str, str]:
    orders = [
        f"{vocabulary.context(name)} ordered as "
        + ", ".join(vocabulary.group(name, group) for group in order)
        for name, order in choices.get("order", {}).items()
    ]
    references = [
        f"“{vocabulary.group(name, group)}” as the reference"
        for name, group in choices.get("reference", {}).items()
    ]
    phrases = {"order": listed(orders), "reference": listed(references)}
    return {option: phrase for option, phrase in phrases.items() if phrase}


def check_in_words(evidence: Evidence, check: Result, main: Result, subset: str = "") -> str:
    """How a check differs from its main result, as a phrase that can follow "with"."""
    checked, unchanged = (_all_choices(evidence, result) for result in (check, main))
    changed = {option: words for option, words in checked.items() if words != unchanged[option]}
    if check.settings.get("where") != main.settings.get("where") and evidence.description:
        changed["where"] = _condition(evidence, check, subset) or checked["where"]
    if "derive" in changed and evidence.description:
        definitions = choices_for(check.settings, check.context).get("derive", ())
        same = choices_for(main.settings, main.context).get("derive", ())
        names = [evidence.vocabulary.label(each[0]) for each in definitions if each not in same]
        changed["derive"] = f"another definition of {listed(names)}" if names else ""
    if check.context != main.context and evidence.description:
        changed["by"] = f"the groups formed by {evidence.vocabulary.context(check.context)}"
    return ", and ".join(filter(None, changed.values())) or "other settings"


def _all_choices(evidence: Evidence, result: Result) -> dict[str, str]:
    """Also the defaults, and the choices that the methods describe in sentences of their own."""
    choices = choices_for(result.settings, result.context)
    words = {option: evidence.vocabulary.reworded(text) for option, text in _DEFAULTS.items()}
    words |= options_in_words(evidence, result)
    if "model" in choices:
        words["model"] = f"the model {choices['model']}"
    if "measure" in result.settings:
        words["measure"] = f"systems scored by {result.settings['measure']}"
    if "thesis" in choices:
        words["thesis"] = "the thesis's protocol"
    if "derive" in choices:
        words["derive"] = listed([f"{name} derived as “{sql}”" for name, sql in choices["derive"]])
    return words


def named_results(results: Iterable[Result], vocabulary: Vocabulary) -> str:
    """As in "the effects (whole study and phase) and the gains (topic)"."""
    phrases = []
    for analysis, alike in grouped(results, lambda result: _analysis(result, vocabulary)).items():
        contexts = dict.fromkeys(vocabulary.context(result.context) for result in alike)
        phrases.append(f"{analysis} ({listed(list(contexts), most=_CONTEXTS_NAMED)})")
    return listed(phrases)


def _analysis(result: Result, vocabulary: Vocabulary) -> str:
    name = _ANALYSES.get(result.command, result.command)
    return name if result.outcome == RELEVANT else f"{name} on {vocabulary.label(result.outcome)}"
