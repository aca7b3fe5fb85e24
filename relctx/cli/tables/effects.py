"""The result of `context_effects`: each verdict, and under it the sizes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
from rich.table import Column
from rich.text import Text

from relctx.cli.tables.layout import heading, indented, paragraph, table_lines
from relctx.contexts.effects.verdicts import verdicts_of
from relctx.contexts.effects.wording.of_features import ENDS, FeatureVerdict, slope_definition
from relctx.contexts.effects.wording.paper import (
    BOUND_DEFINITION,
    TEXT_COLUMNS,
    verdict_columns,
    verdict_notes,
)
from relctx.contexts.effects.wording.scales import rate_scale
from relctx.contexts.effects.wording.verdict import Verdict
from relctx.output.notes import placed
from relctx.output.paper_columns import OVER_THE_RUN, main_columns_as_latex
from relctx.output.text import visible

_GROUPS_SHOWN = 12
_NAME_WIDTH = 26
_P_KEY = "Each p allows for the contexts of this run, and for any features that were searched."
_ERROR_KEY = "SE is the standard error."
_SHOW_KEY = "--show rates, slopes or contrasts gives every number."


def effects_tables(
    tables: Mapping[str, pd.DataFrame], settings: Mapping[str, Any], where: str | None
) -> Iterator[Text]:
    """`where` is the condition that chose the judgements, if any did."""
    verdicts = verdicts_of(tables, lambda row: settings)
    for study, summary in tables["summary"].groupby("study", sort=False):
        yield heading(f"Study {study}")
        if where:
            yield from paragraph(_basis(where))
        of_study = [verdict for verdict in verdicts if verdict.row.study == study]
        tested = [verdict for verdict in of_study if verdict.is_tested]
        yield from _tested(summary.dropna(subset="p_value"), tested)
        yield from _untested([verdict for verdict in of_study if not verdict.is_tested])
    yield from paragraph(" ".join(_key(verdicts)), "dim")


def effects_as_latex(
    tables: Mapping[str, pd.DataFrame], settings: Mapping[str, Any], where: str | None
) -> str:
    summary, verdicts = tables["summary"], verdicts_of(tables, lambda row: settings)
    notes = [*([_basis(where)] if where else []), *verdict_notes(summary, verdicts, OVER_THE_RUN)]
    return main_columns_as_latex(summary, verdict_columns(summary, verdicts), notes, TEXT_COLUMNS)


def _basis(where: str) -> str:
    return f"These results rest on the judgements that satisfy “{where}”."


def _tested(summary: pd.DataFrame, verdicts: Sequence[Verdict]) -> Iterator[Text]:
    """Each verdict with its sizes. The caveats that several share stand once, at the end."""
    caveats = [verdict.caveats(with_advice=True) for verdict in verdicts]
    uses = Counter(text for texts in caveats for text in texts)
    tabulated: set[str] = set()
    for verdict, texts in zip(verdicts, caveats, strict=True):
        yield from paragraph(verdict.headline, "bold green" if verdict.is_found else "bold")
        for detail in verdict.details:
            yield from indented(detail)
        if isinstance(verdict, FeatureVerdict):
            yield from _slopes(verdict)
        elif verdict.row.context not in tabulated:
            tabulated.add(verdict.row.context)
            yield from _groups(verdict)
        if particular := [text for text in texts if uses[text] == 1]:
            yield from indented(" ".join(particular))
        yield Text()
    for caveat in placed(summary, [[text for text in each if uses[text] > 1] for each in caveats]):
        yield from paragraph(caveat)
        yield Text()


def _untested(verdicts: Sequence[Verdict]) -> Iterator[Text]:
    """The questions without an answer. Those that have the same reason stand together."""
    by_reason: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        by_reason.setdefault(" ".join(verdict.caveats(with_advice=True)), []).append(verdict)
    for reason, alike in by_reason.items():
        for verdict in alike:
            yield from paragraph(verdict.headline, "bold")
        yield from indented(reason)
        yield Text()


def _key(verdicts: Sequence[Verdict]) -> Iterator[str]:
    tested = [verdict for verdict in verdicts if verdict.is_tested]
    if of_features := [verdict for verdict in tested if isinstance(verdict, FeatureVerdict)]:
        yield slope_definition(of_features[0].outcome)
    if any(verdict.leaders for verdict in of_features):
        yield ENDS
    if not all(verdict.is_found for verdict in tested):
        yield BOUND_DEFINITION
    if tested:
        yield from (_ERROR_KEY, _P_KEY)
    yield _SHOW_KEY


def _groups(verdict: Verdict) -> Iterator[Text]:
    """Each group's observed outcome."""
    # For a grade, the stored interval is the rate's.
    scale = verdict.scale if verdict.outcome.is_column else rate_scale(verdict.vocabulary)
    rates, shown = verdict.rates, verdict.rates[:_GROUPS_SHOWN]
    columns = {
        "judgements": [f"{count:,}" for count in shown["judgements"]],
        f"{scale.name} (95% CI)": [
            scale.cell(getattr(row, scale.column), row) for row in shown.itertuples()
        ],
        "SE": list(map(scale.number, shown["std_error"])),
    }
    if verdict.scale != scale:
        columns[verdict.scale.name] = list(map(verdict.scale.number, shown[verdict.scale.column]))
    cells = [list(row) for row in zip(shown["group"], *columns.values(), strict=True)]
    yield from _table(["group"], list(columns), cells)
    yield from _further_groups(len(rates))


def _slopes(verdict: FeatureVerdict) -> Iterator[Text]:
    """The slopes of the first leading features."""
    if not (leaders := verdict.first_leaders):
        return
    is_whole, slope = verdict.row.context == "all", verdict.difference_scale
    cells = []
    for slopes in leaders:
        for number, row in enumerate(slopes[:_GROUPS_SHOWN].itertuples()):
            names = ["" if number else row.feature, *([] if is_whole else [row.group])]
            ends = map(verdict.ends_scale.value, verdict.ends(row))
            cells.append([*names, slope.cell(row.slope, row), slope.number(row.std_error), *ends])
    names = ["feature"] if is_whole else ["feature", "group"]
    low = f"{'mean' if verdict.outcome.is_column else 'relevant'} if low"
    yield from _table(names, ["slope (95% CI)", "SE", low, "if high"], cells)
    yield from _further_groups(len(leaders[0]))
    for note in dict.fromkeys(note for slopes in leaders for note in slopes["note"].dropna()):
        yield from indented(f"- {note}")


def _further_groups(total: int) -> Iterator[Text]:
    if total > _GROUPS_SHOWN:
        yield from indented(f"and {total - _GROUPS_SHOWN:,} more groups")


def _table(names: Sequence[str], figures: Sequence[str], cells: list[list[str]]) -> Iterator[Text]:
    columns = [Column(name, max_width=_NAME_WIDTH, overflow="fold") for name in names]
    columns += (Column(name, justify="right") for name in figures)
    rows = ([Text(visible(cell)) for cell in row] for row in cells)
    return table_lines(columns, rows, indent=4)
