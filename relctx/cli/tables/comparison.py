"""The result of `compare_models` at a glance."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.text import Text

from relctx.cli.tables.layout import plain_table, wrapped
from relctx.output.text import visible

if TYPE_CHECKING:
    import pandas as pd

    from relctx.evaluation.ranking import Ranking

_DECIMALS = {"accuracy": 2, "log_likelihood": 3, "auc": 4, "parameters": 0, "seconds": 3}
_DECOMPOSED = {"accuracy": 2, "log_likelihood": 3, "auc": 4, "bias": 4, "variance": 4, "seconds": 3}


def comparison_table(rows: pd.DataFrame) -> Iterator[Text]:
    from relctx.experiments.compare.ranks import rank_models  # It loads pandas and scipy.

    columns = _DECOMPOSED if "bias" in rows else _DECIMALS
    shown = rows[["dataset", "model", *columns, "verdict"]].copy()
    shown["dataset"] = shown["dataset"].mask(shown["dataset"].duplicated(), "")
    for column, decimals in columns.items():
        texts = [
            f"{value:.{decimals}f}" if abs(value) < 1e12 else f"{value:.2g}"
            for value in rows[column]
        ]
        width = max(map(len, [*texts, column]))
        shown[column] = [text.replace("nan", "-").rjust(width) for text in texts]
    yield from plain_table(shown)
    for row in rows.dropna(subset="note").itertuples():
        yield from wrapped(visible(f"{row.dataset}, {row.model}: {row.note}"))

    reference, *others = rows["model"].unique()
    measure = rows["measure"].iloc[0]
    if others:
        yield Text()
        yield from wrapped(
            f"Wins/ties/losses against {reference} in {measure}, by the corrected t-test at 5%",
            style="bold",
        )
    for model in others:
        verdicts = list(rows.loc[rows["model"] == model, "verdict"])
        yield Text(
            f"  {model}: " + "/".join(str(verdicts.count(v)) for v in ("win", "tie", "loss"))
        )
    if ranked := rank_models(rows):
        yield from _ranks(*ranked, list(rows["model"].unique()))
    yield Text()
    yield from wrapped(
        "Means over the splits. Accuracy is in percent, log likelihood in nats, and seconds are "
        "the CPU time to train once.",
        style="dim",
    )


def _ranks(ranking: Ranking, datasets: int, models: list[str]) -> Iterator[Text]:
    yield Text()
    yield Text(
        f"Mean ranks over {datasets} data sets: Friedman's p = {ranking.p_value:.2g}", "bold"
    )
    for model, rank in zip(models, ranking.mean_ranks, strict=True):
        gap = rank - ranking.mean_ranks[0]
        differs = ranking.p_value <= 0.05 and abs(gap) >= ranking.critical_difference
        yield Text(
            f"  {model}: {rank:.2f}"
            + f", {'worse' if gap > 0 else 'better'} than {models[0]}" * bool(differs)
        )
    yield Text(
        f"Bonferroni and Dunn's critical difference from {models[0]} is "
        f"{ranking.critical_difference:.2f}."
    )
