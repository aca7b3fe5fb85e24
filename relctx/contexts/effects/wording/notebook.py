"""Showing verdicts in a notebook, above the table that holds their numbers."""

from collections.abc import Callable, Sequence
from html import escape

import pandas as pd

from relctx.contexts.effects.wording.verdict import Verdict

NamedVerdicts = Sequence[tuple[str, Verdict]]
"""Each verdict with the name of its hypothesis, or ""."""


def with_findings(table: pd.DataFrame, verdicts: Callable[[], NamedVerdicts]) -> pd.DataFrame:
    """Make a notebook show the verdicts and a figure with this very table.

    It stays a plain DataFrame, so a selection or a copy of it shows only its rows.
    """

    def as_html() -> str:
        named = verdicts()
        sentences = "".join(_paragraph(name, verdict) for name, verdict in named)
        return f"{sentences}{_figure(named)}{pd.DataFrame._repr_html_(table) or ''}"

    object.__setattr__(table, "_repr_html_", as_html)
    return table


def _paragraph(name: str, verdict: Verdict) -> str:
    claim, rest = escape(verdict.claim), escape(verdict.sentence.removeprefix(verdict.claim))
    start = f"{escape(name)}. " if name else ""
    text = start + (f"<strong>{claim}</strong>" if verdict.is_found else claim) + rest
    # These classes keep Jupyter from reading a user's dollar signs as mathematics.
    return f'<p class="tex2jax_ignore mathjax_ignore">{text}</p>'


def _figure(named: NamedVerdicts) -> str:
    """The figure of the first hypothesis, or else of the most prominent finding."""
    from relctx.contexts.effects.wording.figures import figure_of  # It loads matplotlib.
    from relctx.output.charts import chart_style, inline_svg

    def rank(entry: tuple[str, Verdict]) -> tuple[bool, int]:
        name, verdict = entry
        return (False, 0) if name else (not verdict.is_found, -verdict.prominence)

    with chart_style():
        for _, verdict in sorted(named, key=rank):
            if verdict.is_tested and (chart := figure_of(verdict)):
                caption = f"<figcaption>{escape(chart.description)}</figcaption>"
                return f"<figure>{inline_svg(chart, 0)}{caption}</figure>"
    return ""
