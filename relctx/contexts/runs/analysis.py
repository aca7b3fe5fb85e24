"""The declaration of an analysis, which the runner and the report both read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from relctx.contexts.data.loading import ContextGroups

METHOD = "method"
"""The setting under which a run stores `Analysis.method`. A run without it has method 1."""


@dataclass(frozen=True)
class Analysis:
    """What must be known about an analysis to store its runs and to read them back."""

    command: str
    """The name under which its runs are stored."""
    views: tuple[str, ...]
    """The views that its function returns or the report reads, the main one first. Each has the
    columns `run_id`, `study` and `context`.

    A run has one result for each value of `context` in the main view, so nothing else declares
    them. The rows of an interaction have the context "a*b". They are current while the digest of
    the crossed context is, which the runner must have loaded as "a,b" or "b,a"."""
    digest: Callable[[ContextGroups, Mapping[str, Any]], str]
    """A hash of all the data on which one context's result depends, given the context's groups
    and the run's stored settings. A stored result is current while this hash stays the same."""
    method: int = 1
    """The version of its method. It rises when the same data and settings give other results.
    A run of another version stays in the views, and the report leaves it out."""
    is_ordered: bool = False
    """Whether "a,b" and "b,a" are different contexts."""
    includes_whole_study: bool = True
    """Whether the undivided study is analysed too, as the context `all`."""
    needs_pages: bool = True
    """Whether it leaves out the judgements whose pages are not stored, with a warning."""


def method_of(settings: Mapping[str, Any]) -> int:
    """The version of the method that computed a stored run."""
    return int(settings.get(METHOD, 1))
