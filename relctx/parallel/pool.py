"""Streaming tasks through a pool. A task that kills its worker takes no other with it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


class Pool(Protocol):
    @property
    def ahead(self) -> int:
        """How many batches may be under way. Tasks are drawn no faster than they are done."""

    def submit(self, function: Callable[[Task], Result], batch: list[Task]) -> Any:
        """A future."""

    def collect(self, future: Any) -> list[Any] | None:
        """Wait for a batch's results. None if its worker died."""

    def abandon(self, futures: list[Any]) -> None: ...


def run_batch(function: Callable[[Task], Result], batch: list[Task]) -> list[Result]:
    return [function(task) for task in batch]


def stream(
    pool: Pool,
    function: Callable[[Task], Result],
    batches: Iterable[list[Task]],
    on_crash: Callable[[Task], Result],
) -> Iterator[Result]:
    """Results in order. `on_crash` gives that of a task which kills a worker all by itself."""
    pending: deque[tuple[list[Task], Any]] = deque()

    def alone(task: Task) -> Result:
        results: list[Result] | None = pool.collect(pool.submit(function, [task]))
        if results is None and pool.collect(pool.submit(bool, [True])) is None:
            raise RuntimeError("Worker processes die whatever they are given.")
        return on_crash(task) if results is None else results[0]

    def oldest() -> list[Result]:
        if (results := pool.collect(pending[0][1])) is not None:
            pending.popleft()
            return results
        # A crash can fail every batch under way. Doing their tasks one by one finds the culprit.
        done = [(batch, pool.collect(future)) for batch, future in pending]
        pending.clear()
        return [result for batch, results in done for result in results or map(alone, batch)]

    try:
        for batch in batches:
            pending.append((batch, pool.submit(function, batch)))
            while len(pending) > pool.ahead:
                yield from oldest()
        while pending:
            yield from oldest()
    finally:
        if pending:
            pool.abandon([future for _, future in pending])
