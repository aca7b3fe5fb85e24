"""Putting draws of a study through `import` and `effects`, as their user would."""

import argparse
import logging
import shutil
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

import relctx
from relctx.parallel import Workers
from scripts.simulations.effects.pages import RealPages
from scripts.simulations.effects.studies import Draw, Study

ALPHA = 0.05
_TRIALS_PER_WAREHOUSE = 20
"""So many trials are studies of one warehouse, and one run of `effects` analyses them all."""

Scores = dict[str, float]
"""What a trial measured: 1 for yes, 0 for no, and NaN where `effects` gave no answer."""


@dataclass(frozen=True)
class Trial:
    """One draw of a study, and what `effects` said of it."""

    study: Study
    draw: Draw
    judgements: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    problems: list[str] = field(default_factory=list)
    """Whatever kept the trial from being scored as it was meant to be."""

    def rows(self, table: str, **values: str) -> pd.DataFrame:
        """The rows of one of the four tables that have these values."""
        rows = self.tables[table]
        for column, value in values.items():
            rows = rows[rows[column].isin([value])]
        return rows

    def answer(self, question: str) -> pd.Series | None:
        """A question's row of the summary, or None if the question was not tested."""
        rows = self.rows("summary", question=question)
        if rows.empty or pd.isna(rows["p_value"].iloc[0]):
            reason = "it was not asked" if rows.empty else rows["note"].iloc[0]
            self.problems.append(f"No test of {question}: {reason}")
            return None
        row = rows.iloc[0]
        if not np.isclose(row["p_adjusted"], row["p_value"]):
            self.problems.append(f"The p of {question} was corrected, for a study's only context.")
        return row


def listed(names: object) -> list[str]:
    """The names in a cell that separates them by commas. An empty cell has none."""
    return [name.strip() for name in names.split(",")] if isinstance(names, str) and names else []


@dataclass(frozen=True)
class Results:
    scores: pd.DataFrame
    """A row for each trial."""
    problems: Counter[str]
    """The number of trials that had each problem."""
    troubled: int
    """The number of trials that had any."""
    seconds: float
    """The CPU time of all the trials."""

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        scores = pd.concat([part.scores for part in parts], ignore_index=True)
        problems = sum((part.problems for part in parts), Counter[str]())
        troubled = sum(part.troubled for part in parts)
        return cls(scores, problems, troubled, sum(part.seconds for part in parts))

    @property
    def is_complete(self) -> bool:
        """Whether at most 5% of the trials had a problem."""
        return 20 * self.troubled <= len(self.scores)

    def print(self, name: str, figures: Iterable[str]) -> None:
        trials = len(self.scores)
        cost = f"{trials} trials, {self.seconds / trials:.2f} s each"
        print(f"{name}: {', '.join(figures) or 'no answer'} ({cost})")
        for problem, count in self.problems.most_common(4):
            print(f"    {count} x {problem}")
        print(end="", flush=True)

    def shares(self) -> list[str]:
        """Each score's percentage among the trials that have it."""
        return [
            f"{name} {column.mean():.1%}" + (f" of {column.count()}" if column.hasnans else "")
            for name, column in self.scores.items()
        ]


@dataclass(frozen=True)
class Batch:
    """Some trials of a study, each with a seed of its own."""

    name: str
    study: Study
    numbers: range
    seed: int = 1
    pages: RealPages | None = None

    def scored(self, score: Callable[[Trial], Scores]) -> Results:
        started = time.process_time()
        trials, scores = self.analysed(), list[Scores]()
        for trial in trials:
            scores.append({})
            with _noting_failure(trial):
                scores[-1] = score(trial) if trial.tables else {}
        problems = Counter(problem for trial in trials for problem in set(trial.problems))
        table = pd.DataFrame(scores, range(len(trials)), dtype=float)
        troubled = sum(bool(trial.problems) for trial in trials)
        return Results(table, problems, troubled, time.process_time() - started)

    def analysed(self) -> list[Trial]:
        """The trials with their tables. One that failed has no tables, and a problem."""
        with tempfile.TemporaryDirectory() as scratch, quiet(), threadpool_limits(1):
            db = Path(scratch, "trials.duckdb")
            trials = self.imported(db)
            stored = {name: trial for name, trial in trials.items() if not trial.problems}
            try:
                self._test(db, stored)
            except Exception:  # One trial's failure must not cost the others their results.
                for name, trial in stored.items():
                    with _noting_failure(trial):
                        self._test(db, {name: trial}, study=name)
        return list(trials.values())

    def imported(self, db: Path) -> dict[str, Trial]:
        """Draw the trials, and import each as a study of the new warehouse `db`."""
        pages = self.pages if self.study.has_real_pages else None
        if pages:
            shutil.copyfile(pages.warehouse, db)
        trials = {}
        for number in self.numbers:
            rng = np.random.default_rng([self.seed, zlib.crc32(self.name.encode()), number])
            draw, name = self.study.draw(pages, rng), f"trial_{number}"
            trials[name] = trial = Trial(self.study, draw, self.study.judgements(draw, rng), {})
            with _noting_failure(trial):
                options = self.study.import_options(draw)
                relctx.import_judgements(trial.judgements, db=db, study=name, **options)
        return trials

    def _test(self, db: Path, trials: dict[str, Trial], study: str | None = None) -> None:
        options = {**self.study.options, "outcome": self.study.outcome}
        tables = {"summary": relctx.context_effects(db=db, study=study, jobs=1, **options)}
        for name in ("rates", "slopes", "contrasts"):
            tables[name] = relctx.query(f"select * from effect_{name}", db=db)
        for name, trial in trials.items():
            trial.tables.update({key: rows[rows["study"] == name] for key, rows in tables.items()})


@contextmanager
def _noting_failure(trial: Trial) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        kind = "Refused" if isinstance(error, relctx.InputError) else type(error).__name__
        trial.problems.append(f"{kind}: {' '.join(str(error).split())[:300]}")


@contextmanager
def quiet() -> Iterator[None]:
    """Keep relctx from logging."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)


@dataclass(frozen=True)
class Simulator:
    """Runs trials with the settings of the command line."""

    seed: int
    jobs: int | None
    pages: RealPages | None

    def run(
        self, name: str, study: Study, score: Callable[[Trial], Scores], numbers: range
    ) -> Results:
        starts = range(0, len(numbers), _TRIALS_PER_WAREHOUSE)
        parts = (numbers[start : start + _TRIALS_PER_WAREHOUSE] for start in starts)
        batches = [Batch(name, study, part, self.seed, self.pages) for part in parts]
        scored = Workers(self.jobs).run(partial(Batch.scored, score=score), batches)
        return Results.joined(list(scored))


def argument_parser(
    description: str | None, names: Iterable[str], trials: int
) -> argparse.ArgumentParser:
    choices = list(names)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "db",
        type=Path,
        nargs="?",
        help="a warehouse with at least 900 real pages and their URLs; it is not changed. "
        "Without it, every study has synthetic features",
    )
    parser.add_argument("--only", nargs="+", choices=choices, default=choices)
    parser.add_argument("--trials", type=int, default=trials)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    return parser


@contextmanager
def simulator(arguments: argparse.Namespace) -> Iterator[Simulator]:
    """The simulator for the arguments of `argument_parser`."""
    with tempfile.TemporaryDirectory() as scratch, quiet():
        pages = None
        if arguments.db:
            pages = RealPages.copied_from(arguments.db, Path(scratch, "pages.duckdb"))
        yield Simulator(arguments.seed, arguments.jobs, pages)
