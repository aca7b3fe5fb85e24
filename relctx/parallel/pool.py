"""Streaming tasks through a pool. A task that kills its worker does not lose other tasks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


class Pool(Protocol):
    """Worker processes that run batches of tasks, on this machine or on a cluster."""

    @property
    def max_pending(self) -> int:
        """How many batches may be unfinished at once, which limits the tasks held in memory."""

    def submit(self, function: Callable[[Task], Result], batch: list[Task]) -> Any:
        """Start a batch, and return its future."""

    def collect(self, future: Any) -> list[Any] | None:
        """Wait for a batch, and return its results, or None if its worker died."""

    def abandon(self) -> None:
        """Stop the unfinished batches, whose results are no longer wanted."""


def run_batch(function: Callable[[Task], Result], batch: list[Task]) -> list[Result]:
    return [function(task) for task in batch]


def stream(
    pool: Pool,
    function: Callable[[Task], Result],
    batches: Iterable[list[Task]],
    on_crash: Callable[[Task], Result],
) -> Iterator[Result]:
    """Yield the result of each task, in order.

    If a task kills its worker even when it runs alone, `on_crash` supplies its result.
    """
    pending: deque[tuple[list[Task], Any]] = deque()

    def run_alone(task: Task) -> Result:
        results: list[Result] | None = pool.collect(pool.submit(function, [task]))
        if results is None and pool.collect(pool.submit(bool, [True])) is None:
            raise RuntimeError("The worker processes die even on a trivial task.")
        return on_crash(task) if results is None else results[0]

    def collect_oldest() -> list[Result]:
        if (results := pool.collect(pending[0][1])) is not None:
            pending.popleft()
            return results
        # A crash can fail every pending batch. Running their tasks one by one finds the cause.
        done = [(batch, pool.collect(future)) for batch, future in pending]
        pending.clear()
        return [result for batch, results in done for result in results or map(run_alone, batch)]

    try:
        for batch in batches:
            pending.append((batch, pool.submit(function, batch)))
            while len(pending) > pool.max_pending:
                yield from collect_oldest()
        while pending:
            yield from collect_oldest()
    finally:
        if pending:
            pool.abandon()
