"""A progress bar on standard error, shown only in a terminal."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield the items, and advance the bar after each."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield from items
        return
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True)
    with bar:
        yield from bar.track(items, total, description=label)
