"""A study in words: its size, its threshold, and the choices that its runs made."""

from collections.abc import Iterable, Sequence

from relctx.contexts.data.folding import CONTENT
from relctx.contexts.effects.outcome import outcome_named
from relctx.contexts.runs.freshness import Check, Result
from relctx.contexts.runs.variants import RELEVANT, choices_for
from relctx.output.text import column_in_words, counted, listed
from relctx.report.evidence.gathering import Evidence
from relctx_studies.grouping.groups import document_keys
from relctx_studies.values import natural_order
from relctx_warehouse.judgements import Study

_GRADES_NAMED = 8
_CONTEXTS_NAMED = 8
_ANALYSES = {"effects": "the effects", "contexts": "the gains", "impact": "the tests of prediction"}
_DEFAULTS = {
    "where": "all judgements",
    "relevant": "the study's own threshold",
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
}


def selections(evidence: Evidence, study: str) -> list[list[Result]]:
    """A study's main results, divided by the judgements and the threshold that they used.

    The summary describes the first, which is that of the study's first main result.
    """
    found: dict[tuple[object, object], list[Result]] = {}
    for result in evidence.main:
        if result.study == study:
            key = result.settings.get("where"), result.settings.get("relevant")
            found.setdefault(key, []).append(result)
    return list(found.values())


def study_line(evidence: Evidence, name: str) -> str:
    result = selections(evidence, name)[0][0]
    study = result.groups.splitter.study
    line = f"{size(study)}; {rate(study):.0f}% are “relevant” ({grades(study, is_relevant=True)})."
    if outcome_named(result.outcome).is_column:
        line = f"{size(study)}."
    return f"{line} These are {_kept(result)}." if result.kept_judgements else line


def basis(results: Sequence[Result]) -> str:
    """Say which judgements a headline rests on, given its results, if a condition left some out.

    As in "This rests on the 4,809 of 8,478 judgements that satisfy “rank < 5”." Otherwise the text
    is empty.
    """
    by_selection: dict[str, list[Result]] = {}
    for result in results:
        if result.kept_judgements:
            by_selection.setdefault(_kept(result), []).append(result)
    return " ".join(
        f"This rests on {kept}."
        if len(selected) == len(results)
        else f"For {named_results(selected)}, this rests on {kept}."
        for kept, selected in by_selection.items()
    )


def with_basis(headline: str, results: Sequence[Result]) -> str:
    """A headline, followed by any `basis` of its results."""
    return f"{headline} {basis(results)}".rstrip()


def _kept(result: Result) -> str:
    return f"the {result.kept_judgements} that satisfy “{result.settings['where']}”"


def size(study: Study) -> str:
    """As in "824 judgements of 569 pages by 24 participants"."""
    judged = study.judged
    pages = counted(document_keys(judged).nunique(), "page")
    text = f"{counted(len(judged), 'judgement')} of {pages}"
    if participants := judged["participant"].nunique():
        text += f" by {counted(participants, 'participant')}"
    return text


def rate(study: Study) -> float:
    return 100 * float(study.judged["relevant"].astype(float).mean())


def grades(study: Study, *, is_relevant: bool) -> str:
    """The grades on one side of the threshold, as in "grade 4 or 5"."""
    judged = study.judged
    found = judged["grade"][judged["relevant"].astype(bool) == is_relevant].dropna().unique()
    names = sorted(found, key=natural_order)
    if len(names) > _GRADES_NAMED:
        return f"{len(names):,} grades, from {names[0]} to {names[-1]}"
    if len(names) < 2:
        return f"grade {names[0]}" if names else "no grade"
    return f"grade {', '.join(names[:-1])} or {names[-1]}"


def options_in_words(result: Result) -> dict[str, str]:
    """A phrase for each option of a run that is not at its default. Each can follow "with"."""
    choices, words = choices_for(result.settings, result.context), {}
    if "where" in choices:
        words["where"] = f"only the judgements that satisfy “{choices['where']}”"
    if "relevant" in choices:
        relevant = grades(result.groups.splitter.study, is_relevant=True)
        words["relevant"] = f"{relevant} counted as relevant"
    if "features" in choices:
        words["features"] = f"only the features {listed(choices['features'])}"
    if choices.get("fold_by") == CONTENT:
        words["fold_by"] = "only identical pages kept in one fold"
    elif "fold_by" in choices:
        words["fold_by"] = f"the pages of each {choices['fold_by']} kept in one fold"
    if "adjust" in choices:
        words["adjust"] = f"groups compared within levels of {listed(choices['adjust'])}"
    if "cluster" in choices:
        words["cluster"] = f"judgements also clustered by {listed(choices['cluster'])}"
    if "fixed" in choices:
        words["fixed"] = f"{listed(choices['fixed'])} held fixed"
    if "order" in choices:
        orders = choices["order"].items()
        words["order"] = listed([f"{name} ordered as {', '.join(order)}" for name, order in orders])
    if "reference" in choices:
        references = choices["reference"].items()
        words["reference"] = listed(
            [f"“{group}” as the reference group of {name}" for name, group in references]
        )
    if result.outcome != RELEVANT:
        outcome = "the ordered grade" if result.outcome == "grade" else result.outcome
        outcome = column_in_words(outcome)
        words["outcome"] = f"{outcome} as the outcome"
    return words


def check_in_words(check: Check) -> str:
    """How a check differs from its main result, as a phrase that can follow "with"."""
    checked, main = _all_choices_in_words(check.result), _all_choices_in_words(check.main)
    differences = [words for option, words in checked.items() if words != main[option]]
    return ", and ".join(differences) or " ".join(check.result.variant)


def _all_choices_in_words(result: Result) -> dict[str, str]:
    """Also the defaults, and the choices that the methods describe in sentences of their own."""
    choices, words = choices_for(result.settings, result.context), options_in_words(result)
    if "model" in choices:
        words["model"] = f"the model {choices['model']}"
    if "thesis" in choices:
        words["thesis"] = "the thesis's protocol"
    if "derive" in choices:
        words["derive"] = listed([f"{name} derived as “{sql}”" for name, sql in choices["derive"]])
    return _DEFAULTS | words


def named_results(results: Iterable[Result]) -> str:
    """As in "the effects (whole study and phase) and the gains (topic)"."""

    contexts: dict[str, dict[str, None]] = {}
    for result in results:
        name = "whole study" if result.context == "all" else column_in_words(result.context)
        analysis = _ANALYSES.get(result.command, result.command)
        if result.outcome != RELEVANT:
            analysis += f" on {column_in_words(result.outcome)}"
        contexts.setdefault(analysis, {})[name] = None
    return listed(
        [
            f"{analysis} ({listed(list(names), most=_CONTEXTS_NAMED)})"
            for analysis, names in contexts.items()
        ]
    )
