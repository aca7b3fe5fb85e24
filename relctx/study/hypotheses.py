"""The hypotheses of a study file and their checks, each as one question to `effects`."""

from dataclasses import dataclass

from relctx.contexts.effects.questions import ASSOCIATION, INTERACTION, QUESTIONS, RATE, TREND
from relctx.contexts.effects.term import has_own_order
from relctx.study.lines import Place
from relctx.study.names import groups_of
from relctx.study.specification import Check, Hypothesis, Test
from relctx.study.steps import Planner, Scope, Step, least_resamples
from relctx_studies.grouping.groups import UNDIVIDED

_NEEDED_KEYS = {
    ASSOCIATION.name: "neither `by` nor `interaction`",
    INTERACTION.name: "`interaction`",
}


@dataclass(frozen=True)
class PlannedQuestion:
    """A hypothesis or a check, with the step that answers it."""

    says: Hypothesis | Check
    """A check has the choices of its hypothesis, where it makes none of its own."""
    context: str
    """As the tables of `effects` name it."""
    question: str
    step: Step


def planned_questions(planner: Planner) -> list[PlannedQuestion]:
    file = planner.file
    tests: dict[str, PlannedQuestion] = {}

    def add(place: Place, says: Hypothesis | Check) -> PlannedQuestion:
        # Checks of different hypotheses may share a name, such as "Lower threshold".
        key = f"{says.of}\n{says.name}" if isinstance(says, Check) else says.name
        if key in tests:
            message = f'the name "{says.name}" is used twice.\nGive each its own.'
            raise file.mistake((*place, "name"), message)
        tests[key] = _planned(planner, place, says)
        return tests[key]

    for position, hypothesis in enumerate(file.says.hypothesis):
        add(("hypothesis", position), hypothesis)
    hypotheses = dict(tests)
    for position, check in enumerate(file.says.check):
        place = ("check", position)
        file.require((*place, "of"), "hypothesis", check.of, hypotheses)
        main = hypotheses[check.of]
        inherited = main.says.model_fields_set - check.model_fields_set - {"statement"}
        if "where" in check.model_fields_set:
            inherited.discard("subset")
        test = add(place, check.model_copy(update=main.says.model_dump(include=inherited)))
        if (test.step.arguments, test.question) == (main.step.arguments, main.question):
            message = (
                f"this check makes no other choice than {check.of}.\nAdd one, such as `relevant`."
            )
            raise file.mistake(place, message)
    return list(tests.values())


def _planned(planner: Planner, place: Place, says: Hypothesis | Check) -> PlannedQuestion:
    file, names = planner.file, planner.names
    study, *others = names.studies(place, says.study)
    if others:
        message = f'the file has several studies.\nName one, as in study = "{study}".'
        raise file.mistake(place, message)
    whole = [planner.whole(place, study, says)]
    contexts = [names.context((*place, "by"), says.by, whole)] if says.by else []
    interactions = planner.interactions(place, says.interaction, whole)
    if len(contexts + interactions) > 1:
        message = "a hypothesis tests one context or one interaction.\nWrite one for each."
        raise file.mistake((*place, "interaction"), message)

    scope = Scope(
        place, study, contexts, interactions, isinstance(says, Check) and says.keep_excluded
    )
    question = _question(planner, place, says)
    if QUESTIONS[question].needs.features:
        planner.require_features(scope, f"ask the question {question} about")
        _require_resamples(planner, place, says)
    step = planner.effects(says.name, scope, says)
    if question == TREND.name:
        _require_order(planner, scope, step)
    context = "*".join(*interactions) if interactions else ",".join(*contexts or [(UNDIVIDED,)])
    return PlannedQuestion(says, context, question, step)


def _question(planner: Planner, place: Place, says: Test) -> str:
    """The question that a table asks, which must suit what it tests."""
    usual = (INTERACTION if says.interaction else RATE if says.by else ASSOCIATION).name
    question = says.question or usual
    if (needed := _NEEDED_KEYS.get(question, "`by`")) != _NEEDED_KEYS.get(usual, "`by`"):
        raise planner.file.mistake(
            (*place, "question"),
            f"the question {question} needs {needed}.\nChange those keys, or ask another question.",
        )
    return question


def _require_order(planner: Planner, scope: Scope, step: Step) -> None:
    [context] = scope.contexts
    groups = groups_of(planner.kept(scope, step.arguments), context)
    is_ordered = step.arguments["order"] or (len(context) == 1 and has_own_order(*context, groups))
    if not is_ordered or len(groups) < TREND.needs.groups:
        name = ",".join(context)
        raise planner.file.mistake(
            (*scope.place, "question"),
            f"a trend needs {TREND.needs.groups} or more groups in an order, which {name} lacks.\n"
            f'Give their order as `groups` in [contexts.{name}], or ask the question "rate".',
        )


def _require_resamples(planner: Planner, place: Place, says: Test) -> None:
    needed = least_resamples(len(planner.file.says.hypothesis))
    if says.resamples < needed:
        raise planner.file.mistake(
            (*place, "resamples"),
            f"with {says.resamples} resamples, this hypothesis cannot be significant among the "
            f"file's others.\nGive `resamples` at least {needed}.",
        )
