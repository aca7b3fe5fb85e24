"""Running independent tasks on every core, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    jobs: int | None,
    label: str,
    worth_a_process: int = 1,
) -> Iterator[Result]:
    """Results in the order of `tasks`. No process starts for under `worth_a_process` tasks."""
    workers = max(1, min(jobs or joblib.cpu_count(), len(tasks) // worth_a_process))
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
        joblib.parallel_config("loky", inner_max_num_threads=1),
    ):
        parallel = joblib.Parallel(workers, return_as="generator", max_nbytes=None)
        counter = bar.add_task(label, total=len(tasks))
        for result in parallel(map(joblib.delayed(function), tasks)):
            bar.advance(counter)
            yield result
