"""The models' mean ranks over several data sets."""

import pandas as pd

from relctx.evaluation.ranking import Ranking, friedman


def rank_models(rows: pd.DataFrame) -> tuple[Ranking, int] | None:
    """Rank the models over the data sets on which all of them have a score.

    Returns the ranking and the number of those data sets, or None if there are fewer than two
    models or data sets.
    """
    scores = rows.pivot(index="dataset", columns="model", values=rows["measure"].iloc[0])
    scores = scores[rows["model"].unique()].dropna()
    return (friedman(scores), len(scores)) if min(scores.shape) > 1 else None
