"""The findings of `relctx run`, on one screen. The report has the rest."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from rich.text import Text

from relctx.cli.tables.layout import WIDTH, heading, paragraph, wrap
from relctx.output.formats import as_latex
from relctx.output.numbers import p_text
from relctx.output.text import visible

_SCREEN_LINES = 22


def findings_table(findings: pd.DataFrame, audits: Sequence[str] = ()) -> Iterator[Text]:
    """A line for each hypothesis, check and exploratory finding, or its sentence if there is room.

    The hypotheses get their sentences first. Exploratory findings past the screen are only counted.
    """
    rows = list(findings.itertuples())
    hypotheses = [row for row in rows if row.kind == "hypothesis"]
    checks = [row for row in rows if row.kind == "check"]
    explored = [row for row in rows if row.kind == "exploratory"]
    found = sorted((row for row in explored if row.significant), key=lambda row: row.p_adjusted)
    room = _SCREEN_LINES - len(hypotheses) - len(checks) - bool(explored)
    shown = found[: max(room, 0)]
    room -= len(shown)

    lines = {row.Index: [_brief(row)] for row in (*hypotheses, *shown)}
    for row in (*hypotheses, *shown):
        first, *rest = wrap(f"{row.name}: {row.sentence}", WIDTH - 2)
        if len(rest) <= room:
            lines[row.Index] = [first, *(f"  {line}" for line in rest)]
            room -= len(rest)

    for row in hypotheses:
        yield from map(Text, lines[row.Index])
        for check in (each for each in checks if each.of == row.name):
            yield Text(f"  Check “{visible(check.name)}”: {_verdict(check)}.")
    if explored:
        rest_is = " The report has them all." if len(shown) < len(found) else ""
        yield heading(f"Exploratory tests: {len(found)} of {len(explored)} significant.{rest_is}")
        yield from (Text(line) for row in shown for line in lines[row.Index])
    for text in audits:
        yield from paragraph(text)
    if not (rows or audits):
        yield Text("The study file has no hypothesis and no exploratory test.")


def findings_as_latex(findings: pd.DataFrame) -> str:
    return as_latex(findings.drop(columns=["sentence", "study", "of"]))


def _brief(row: Any) -> str:
    return visible(f"{row.name}: {row.question} by {row.context}: {_verdict(row)}.")


def _verdict(row: Any) -> str:
    if math.isnan(row.p_adjusted):
        return "could not be tested"
    verdict = "significant" if row.significant else "not significant"
    return f"{verdict} ({p_text(row.p_adjusted)}, n = {row.judgements:,})"
