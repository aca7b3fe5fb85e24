"""The findings of `relctx run`, on one screen. The report has the rest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rich.text import Text

from relctx.cli.tables.layout import WIDTH, heading, wrap
from relctx.output.formats import as_latex
from relctx.output.text import counted

if TYPE_CHECKING:
    import pandas as pd

_SCREEN_LINES = 22
_HEADINGS = {"hypothesis": "Hypotheses", "check": "Checks", "exploratory": "Exploratory tests"}


def findings_table(findings: pd.DataFrame) -> Iterator[Text]:
    """Every hypothesis, and then as many checks and exploratory findings as there is room for."""
    lines: list[Text] = []
    left_out = 0
    for kind, title in _HEADINGS.items():
        rows = findings[findings["kind"] == kind]
        if kind == "exploratory" and len(rows):
            title += f": {rows['significant'].sum()} of {len(rows)} significant"
            rows = rows[rows["significant"]].sort_values("p_adjusted", kind="stable")
        elif rows.empty:
            continue
        lines.append(heading(title))
        for row in rows.itertuples():
            finding = list(_finding(row))
            # The lines of a further heading and of the count below must fit too.
            if kind == "hypothesis" or len(lines) + len(finding) + 2 <= _SCREEN_LINES:
                lines += finding
            else:
                left_out += 1
    if left_out:
        lines.append(Text(f"The report has {counted(left_out, 'further result')}."))
    return iter(lines or [Text("The study file has no hypothesis and no exploratory test.")])


def findings_as_latex(findings: pd.DataFrame) -> str:
    return as_latex(findings.drop(columns="sentence"))


def _finding(row: Any) -> Iterator[Text]:
    first, *rest = wrap(f"{row.name}: {row.sentence}", WIDTH - 4)
    yield Text(f"  {first}")
    yield from (Text(f"    {line}") for line in rest)
