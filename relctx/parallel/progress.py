"""A progress bar on standard error, shown only in a terminal."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        counter = bar.add_task(label, total=total)
        for item in items:
            yield item
            bar.advance(counter)
