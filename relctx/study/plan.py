"""All that a study file asks for. Making the plan finds its mistakes, and changes nothing."""

from dataclasses import dataclass
from typing import Self

from relctx.study.auditing import judges_steps
from relctx.study.declarations import Declarations, declarations_of
from relctx.study.hypotheses import PlannedQuestion, planned_questions
from relctx.study.inputs import JudgementInput, PageInput, find_pages, read_judgements
from relctx.study.names import Names
from relctx.study.steps import Planner, Step
from relctx.study.study_file import StudyFile


@dataclass(frozen=True)
class Plan:
    file: StudyFile
    judgements: list[JudgementInput]
    pages: PageInput | None
    names: Names
    declared: Declarations
    questions: list[PlannedQuestion]
    """The hypotheses, and then the checks."""
    further_steps: list[Step]
    """The exploratory tests, and the other analyses."""

    @classmethod
    def of(cls, file: StudyFile) -> Self:
        judgements, pages = read_judgements(file), find_pages(file)
        names = Names(file, judgements, pages)
        declared = declarations_of(names)
        planner = Planner(names, declared)
        questions = planned_questions(planner)
        steps = list(planner.steps())
        if file.says.judges:
            steps += judges_steps(planner, file.says.judges)
        return cls(file, judgements, pages, names, declared, questions, steps)

    @property
    def steps(self) -> list[Step]:
        return [*(question.step for question in self.questions), *self.further_steps]
