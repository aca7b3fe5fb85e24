"""Telling the user which stored results are left out, why, and how to get them back."""

from collections.abc import Iterator
from dataclasses import dataclass

from relctx.contexts.runs.commands import quoted

OTHER_METHOD = "another version of relctx computed it, by a method whose results can differ"
OTHER_DATA = "the data has changed since it was analysed"


@dataclass(frozen=True)
class Outdated:
    """The results of one run that are not current, and that no later run has replaced."""

    run_id: int
    analysis: str
    contexts: dict[str, list[str]]
    """The contexts of those results, by their study."""
    cause: str
    command: str
    """The command line that repeats the run."""
    is_partly_used: bool
    """Whether other results of the run are current."""

    @property
    def statement(self) -> str:
        """A sentence that says what is left out, and why."""
        results = " and ".join(
            f"of {study} by {'; '.join(contexts)}" for study, contexts in self.contexts.items()
        )
        return f"Left out, because {self.cause}: {self.analysis} {results} (run {self.run_id})."

    def advice(self, db: str | None = None) -> Iterator[tuple[str, str]]:
        """Each thing that the user can do, with its command for the warehouse `db`."""
        warehouse = f" --db {quoted(db)}" if db else ""
        yield "To repeat it", self.command + warehouse
        if not self.is_partly_used:
            yield "To drop it", f"relctx remove --run {self.run_id}{warehouse}"

    def message(self, db: str | None) -> str:
        """The statement and the advice as lines for a terminal."""
        return "\n".join([self.statement, *(f"{aim}: {line}" for aim, line in self.advice(db))])
