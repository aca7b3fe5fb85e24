"""The terminal's view of `plan`: the answer in words, and the power at each size."""

from collections.abc import Iterator

import pandas as pd
from rich.text import Text

from relctx.cli.tables.layout import paragraph, plain_table
from relctx.output.text import counted

_ENOUGH_POWER = 0.8
_SHARES = ["power", "ci_low", "ci_high"]


def plan_table(rows: pd.DataFrame) -> Iterator[Text]:
    """Name the smallest size that has enough power, or else the best one, above the table."""
    enough = rows[rows["power"] >= _ENOUGH_POWER].sort_values("participants")
    ranked = enough if len(enough) else rows.sort_values(["power", "participants"], ascending=False)
    chosen = ranked.iloc[0]
    yield from paragraph(" ".join([*_answer(chosen), *_scope(chosen)]))
    yield Text()
    table = rows.drop(columns=["generalises_over", "held_fixed"])
    shares = {name: table[name].map("{:.2f}".format) for name in _SHARES}
    yield from plain_table(table.assign(**shares), right_aligned=_SHARES)


def _answer(row: pd.Series) -> Iterator[str]:
    people = counted(row["participants"], "participant")
    found = f"the effect is found in {row['power']:.0%} of simulated studies"
    if row["power"] >= _ENOUGH_POWER:
        yield f"With {people}, {found}. No smaller size that was tried reaches {_ENOUGH_POWER:.0%}."
    else:
        yield f"No size that was tried has a power of {_ENOUGH_POWER:.0%}. With {people}, {found}."
    if row["ci_low"] < _ENOUGH_POWER < row["ci_high"]:
        yield f"More --trials would tell on which side of {_ENOUGH_POWER:.0%} its power lies."


def _scope(row: pd.Series) -> Iterator[str]:
    if isinstance(row["generalises_over"], str):
        yield f"The result would generalise over {row['generalises_over']}."
    if isinstance(row["held_fixed"], str):
        yield f"It would say nothing of any other {row['held_fixed'].replace(', ', ' or ')}."
