"""The models' mean ranks over several data sets."""

import pandas as pd

from relctx.evaluation.ranking import Ranking, friedman


def rank_models(rows: pd.DataFrame) -> tuple[Ranking, int] | None:
    """Rank over the data sets on which every model has a score. Also returns their number."""
    scores = rows.pivot(index="dataset", columns="model", values=rows["measure"].iloc[0])
    scores = scores[rows["model"].unique()].dropna()
    return (friedman(scores), len(scores)) if min(scores.shape) > 1 else None
