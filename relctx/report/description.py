"""What a study file tells the report: the study's words, its data's history, and its tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from relctx.output.vocabulary import Vocabulary
from relctx.report.references import Reference
from relctx_studies.choosing.choices import NO_CHOICES, Choices

Kind = Literal["hypothesis", "check", "exploratory"]


@dataclass(frozen=True)
class Exclusion:
    reason: str
    """A few words that stand in brackets, as in "the item was not opened"."""
    count: int
    """How many it left out, of those that the exclusions before it had kept."""


@dataclass(frozen=True)
class Log:
    """How the events of a log became judgements."""

    events: int
    rule: str
    """A whole sentence, as in "A result counted as relevant if it was clicked."."""
    dropped: Sequence[Exclusion] = ()


@dataclass(frozen=True)
class PlannedTest:
    """One question of one stored run of `effects`."""

    name: str
    kind: Kind
    run_id: int
    study: str
    context: str
    """As in the view `effect_summary`: "all", "phase", "a,b", "a*b" or "age:3"."""
    question: str
    statement: str = ""
    """What a hypothesis asks or predicts, in the author's words. It heads the result."""
    subset: str = ""
    """Which judgements a further condition keeps, as in "first visits". It follows "only"."""
    of: str = ""
    """The name of the hypothesis that a check repeats."""


@dataclass(frozen=True)
class Account:
    """How one study's judgements came about, beyond what the warehouse holds."""

    study: str
    """Its name in the warehouse. A label of that name replaces it in the text."""
    about: str = ""
    """Sentences that open its methods: what was done, and where the data comes from."""
    choices: Choices = NO_CHOICES
    """What its runs share: the condition that makes the exclusions, and the derived contexts."""
    exclusions: Sequence[Exclusion] = ()
    stacked: Sequence[str] = ()
    """The contexts whose groups were columns of the imported table."""
    log: Log | None = None


@dataclass(frozen=True)
class Description:
    """All that a study file adds to the stored results."""

    title: str
    checksum: str
    """The SHA-256 of the study file."""
    accounts: Sequence[Account]
    tests: Sequence[PlannedTest] = ()
    other_runs: Sequence[int] = ()
    """The runs of other analyses than `effects`. Each analysis gets its section."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    definitions: Mapping[str, str] = field(default_factory=dict)
    """Sentences that define a context, a feature or an outcome, by its name."""
    authors: Sequence[str] = ()
    abstract: str = ""
    references: Mapping[str, Reference] = field(default_factory=dict)
    """The works that the accounts cite, by their keys in the study file."""

    def account(self, study: str) -> Account:
        return next(account for account in self.accounts if account.study == study)
