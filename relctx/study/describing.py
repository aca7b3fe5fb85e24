"""Telling the report what a study file says, and which stored runs answer it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from duckdb import DuckDBPyConnection

from relctx.arguments import as_choices
from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.effects.questions import QUESTIONS
from relctx.output.vocabulary import Vocabulary
from relctx.report.description import Account, Description, Exclusion, Log, PlannedTest
from relctx.report.references import Reference
from relctx.study.hypotheses import PlannedQuestion
from relctx.study.inputs import JudgementInput
from relctx.study.plan import Plan
from relctx.study.specification import Check, Work
from relctx.study.steps import Step
from relctx_files.tables import snake_case
from relctx_studies.grouping.groups import UNDIVIDED
from relctx_studies.importing.tally import Tally
from relctx_warehouse.runs import load_results

_OF_A_QUESTION = ("study", "outcome", "where", "relevant", "adjust")
"""The arguments in which an exploratory test must differ from a hypothesis, to be another."""


def describe(plan: Plan, run_ids: Mapping[str, int], connection: DuckDBPyConnection) -> Description:
    """`run_ids` has the run of each step, by the step's digest."""
    summary = load_results(connection, EFFECTS.views[0], list(run_ids.values()))
    answered = {
        run_id: list(zip(rows["context"], rows["question"], strict=True))
        for run_id, rows in summary.groupby("run_id")
    }
    for question in plan.questions:
        if (question.context, question.question) not in answered[run_ids[question.step.digest]]:
            raise plan.file.mistake(
                (*question.step.place, "question"),
                f"the question {question.question} cannot be asked of {question.context}.\n"
                "Give the order of its `groups`, or ask another question.",
            )
    says, declared = plan.file.says, plan.declared
    planned = [_test(question, run_ids) for question in plan.questions]
    others = (step for step in plan.further_steps if step.analysis is not EFFECTS)
    groups = {",".join(context.columns): context.labels for context in declared.contexts.values()}
    units = {name: each.says.unit for name, each in declared.contexts.items() if each.says.unit}
    return Description(
        title=says.title,
        checksum=plan.file.checksum,
        accounts=[_account(plan, read) for read in plan.judgements],
        tests=[*planned, *_exploratory_tests(plan, run_ids, answered)],
        other_runs=[run_ids[step.digest] for step in others],
        vocabulary=Vocabulary(says.words, declared.labels, groups, units),
        definitions={name: _joined(text) for name, text in declared.definitions.items()},
        authors=says.authors,
        abstract=_joined(says.abstract),
        references={key: _reference(key, work) for key, work in says.references.items()},
    )


def _reference(key: str, work: Work) -> Reference:
    authors, title = tuple(map(_joined, work.authors)), _joined(work.title)
    return Reference("misc", authors, work.year, title, {"howpublished": _joined(work.venue)}, key)


def _account(plan: Plan, read: JudgementInput) -> Account:
    exclusions = [each for each in plan.declared.exclusions if each.study == read.study.name]
    return Account(
        read.study.name,
        about=_joined(
            plan.file.says.about if read is plan.judgements[0] else None, read.says.about
        ),
        choices=as_choices([each.condition for each in exclusions], plan.names.definitions),
        exclusions=[Exclusion(each.reason, each.judgements) for each in exclusions],
        stacked=list(map(snake_case, read.says.stack or ())),
        log=_log(read.notes),
    )


def _joined(*texts: str | None) -> str:
    """Texts of several lines as one paragraph."""
    return " ".join(word for text in texts if text for word in text.split())


def _test(question: PlannedQuestion, run_ids: Mapping[str, int]) -> PlannedTest:
    says = question.says
    return PlannedTest(
        says.name,
        "check" if isinstance(says, Check) else "hypothesis",
        run_id=run_ids[question.step.digest],
        study=question.step.study,
        context=question.context,
        question=question.question,
        statement=says.statement or "",
        subset=question.step.subset,
        of=says.of if isinstance(says, Check) else "",
    )


def _exploratory_tests(
    plan: Plan, run_ids: Mapping[str, int], answered: Mapping[int, Sequence[tuple[str, str]]]
) -> Iterator[PlannedTest]:
    """Each question that `[explore]` answers and no hypothesis asks."""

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
                yield PlannedTest(
                    next(names),
                    "exploratory",
                    run_id=run_id,
                    study=step.study,
                    context=context,
                    question=question,
                    subset=step.subset,
                )


def _log(notes: Sequence[str]) -> Log | None:
    if not (tallies := [note for note in notes if isinstance(note, Tally)]):
        return None
    dropped = (each for tally in tallies for each in tally.dropped.items())
    return Log(
        tallies[0].read,
        " ".join(tally.rule for tally in tallies if tally.rule),
        [Exclusion(reason, number) for reason, number in dropped if number],
    )
