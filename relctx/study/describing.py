"""Telling the report what a study file says, and which stored runs answer it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

from relctx.arguments import as_choices
from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.questions import QUESTIONS
from relctx.output.vocabulary import Vocabulary
from relctx.report.description import Description, Exclusion, Log, PlannedTest
from relctx.study.hypotheses import PlannedQuestion
from relctx.study.inputs import JudgementInput
from relctx.study.plan import Plan
from relctx.study.specification import Check
from relctx.study.steps import Step
from relctx_files.tables import snake_case
from relctx_studies.grouping.groups import UNDIVIDED
from relctx_studies.importing.tally import Tally
from relctx_warehouse.connection import reading
from relctx_warehouse.runs import load_results

_OF_A_QUESTION = ("study", "outcome", "where", "relevant", "adjust")
"""The arguments in which an exploratory test must differ from a hypothesis, to be another."""


def describe(plan: Plan, run_ids: Mapping[str, int], db: Path) -> list[Description]:
    """A description of each study. `run_ids` has the run of each step, by the step's digest."""
    with reading(db) as connection:
        summary = load_results(connection, EFFECTS.views[0], list(run_ids.values()))
    answered = {
        run_id: list(zip(rows["context"], rows["question"], strict=True))
        for run_id, rows in summary.groupby("run_id")
    }
    tests = [(each.step.study, _test(each, run_ids)) for each in plan.questions]
    for question in plan.questions:
        if (question.context, question.question) not in answered[run_ids[question.step.digest]]:
            raise plan.file.mistake(
                (*question.step.place, "question"),
                f"the question {question.question} cannot be asked of {question.context}.\n"
                "Give the order of its `groups`, or ask another question.",
            )
    tests += _exploratory_tests(plan, run_ids, answered)
    return [
        _description(plan, read, [test for study, test in tests if study == read.study.name], run_ids)
        for read in plan.judgements
    ]


def _description(
    plan: Plan, read: JudgementInput, tests: list[PlannedTest], run_ids: Mapping[str, int]
) -> Description:
    says, declared, study = plan.file.says, plan.declared, read.study.name
    exclusions = [each for each in declared.exclusions if each.study == study]
    others = (step for step in plan.further_steps if step.analysis is not EFFECTS)
    about = [says.about if read is plan.judgements[0] else None, read.says.about]
    groups = {
        ",".join(context.columns): {name: label for name, label in context.groups.items() if label}
        for context in declared.contexts.values()
    }
    return Description(
        title=says.title,
        study=study,
        checksum=plan.file.checksum,
        tests=tests,
        other_runs=[run_ids[step.digest] for step in others if step.study == study],
        vocabulary=Vocabulary(says.words, declared.labels, groups),
        about=" ".join(" ".join(filter(None, about)).split()),
        choices=as_choices([each.condition for each in exclusions], plan.names.definitions),
        exclusions=[Exclusion(each.reason, each.judgements) for each in exclusions],
        stacked=list(map(snake_case, read.says.stack or ())),
        log=_log(read.notes),
        definitions=declared.definitions,
    )


def _test(question: PlannedQuestion, run_ids: Mapping[str, int]) -> PlannedTest:
    says = question.says
    return PlannedTest(
        says.name,
        "check" if isinstance(says, Check) else "hypothesis",
        run_ids[question.step.digest],
        question.context,
        question.question,
        statement=says.statement or "",
        subset=question.step.subset,
        of=says.of if isinstance(says, Check) else "",
    )


def _exploratory_tests(
    plan: Plan, run_ids: Mapping[str, int], answered: Mapping[int, Sequence[tuple[str, str]]]
) -> Iterator[tuple[str, PlannedTest]]:
    """Each question that `[explore]` answers and no hypothesis asks, after its study."""

    def identity(step: Step, context: str, question: str) -> list[object]:
        features = step.arguments["features"] if QUESTIONS[question].needs.features else None
        return [context, question, features, *(step.arguments[name] for name in _OF_A_QUESTION)]

    hypotheses = (each for each in plan.questions if not isinstance(each.says, Check))
    asked = [identity(each.step, each.context, each.question) for each in hypotheses]
    taken = {each.says.name for each in plan.questions}
    names = (name for number in count(1) if (name := f"E{number}") not in taken)
    for step in (each for each in plan.further_steps if each.analysis is EFFECTS):
        run_id = run_ids[step.digest]
        has_contexts = bool(step.arguments["by"] or step.arguments["interaction"])
        for context, question in answered[run_id]:
            if (
                (context != UNDIVIDED or not has_contexts)
                and (plan.names.features(step.study) or not QUESTIONS[question].needs.features)
                and identity(step, context, question) not in asked
            ):
                asked.append(identity(step, context, question))
                test = PlannedTest(
                    next(names), "exploratory", run_id, context, question, subset=step.subset
                )
                yield step.study, test


def _log(notes: Sequence[str]) -> Log | None:
    if not (tallies := [note for note in notes if isinstance(note, Tally)]):
        return None
    dropped = (each for tally in tallies for each in tally.dropped.items())
    return Log(
        tallies[0].read,
        " ".join(tally.rule for tally in tallies if tally.rule),
        [Exclusion(reason, number) for reason, number in dropped if number],
    )
