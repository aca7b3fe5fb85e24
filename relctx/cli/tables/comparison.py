"""The result of `compare_models`: its figures, each model's wins and losses, and the mean ranks."""

import math
from collections import Counter
from collections.abc import Iterator

import pandas as pd
from rich.text import Text

from relctx.cli.tables.layout import heading, paragraph, plain_table
from relctx.experiments.compare.ranks import rank_models

_DECIMALS = {"accuracy": 2, "log_likelihood": 3, "auc": 4, "parameters": 0, "seconds": 3}
_DECOMPOSED = {"accuracy": 2, "log_likelihood": 3, "auc": 4, "bias": 4, "variance": 4, "seconds": 3}
"""The columns to show with `--bias-variance`, and their decimals."""
_KEY = (
    "Means over the splits. Accuracy is in percent, log likelihood in nats, and seconds are "
    "the CPU time to train once."
)


def comparison_table(rows: pd.DataFrame) -> Iterator[Text]:
    columns = _DECOMPOSED if "bias" in rows else _DECIMALS
    shown = rows[["dataset", "model", *columns, "verdict"]].copy()
    shown["dataset"] = shown["dataset"].mask(shown["dataset"].duplicated(), "")
    for column, decimals in columns.items():
        shown[column] = [_figure(value, decimals) for value in rows[column]]
    yield from plain_table(shown, right_aligned=columns)
    for row in rows.dropna(subset="note").itertuples():
        yield from paragraph(f"{row.dataset}, {row.model}: {row.note}")

    reference, *others = rows["model"].unique()
    if others:
        measure = rows["measure"].iloc[0]
        title = f"Wins/ties/losses against {reference} in {measure}, by the corrected t-test at 5%"
        yield Text()
        yield from paragraph(title, "bold")
    for model in others:
        verdicts = Counter(rows.loc[rows["model"] == model, "verdict"])
        yield Text(f"  {model}: {verdicts['win']}/{verdicts['tie']}/{verdicts['loss']}")
    yield from _ranks(rows)
    yield Text()
    yield from paragraph(_KEY, "dim")


def _figure(value: float, decimals: int) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:.{decimals}f}" if abs(value) < 1e12 else f"{value:.2g}"


def _ranks(rows: pd.DataFrame) -> Iterator[Text]:
    """The mean ranks, if several models ran on several data sets."""
    if (ranked := rank_models(rows)) is None:
        return
    ranking, datasets = ranked
    models, critical = rows["model"].unique(), ranking.critical_difference
    yield Text()
    yield heading(f"Mean ranks over {datasets} data sets: Friedman's p = {ranking.p_value:.2g}")
    for model, rank in zip(models, ranking.mean_ranks, strict=True):
        line = Text(f"  {model}: {rank:.2f}")
        difference = rank - ranking.mean_ranks[0]
        if ranking.p_value <= 0.05 and abs(difference) >= critical:
            line.append(f", {'worse' if difference > 0 else 'better'} than {models[0]}")
        yield line
    yield Text(f"Bonferroni and Dunn's critical difference from {models[0]} is {critical:.2f}.")
