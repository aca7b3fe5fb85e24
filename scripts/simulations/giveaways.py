"""How often a feature is taken to record the judgement: honest predictors, and true records.

All data is synthetic. An honest predictor is normal, and its mean differs between the classes.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from relctx.contexts.data.giveaways import gives_away
from relctx.learning.arrays import Floats, Integers
from scripts.running import run

STUDIES = ((30, 170), (100, 100), (250, 250), (1000, 1000))
"""The numbers of relevant and of other judgements."""

FEATURES: dict[str, Callable[[Integers, Floats], Floats]] = {
    "honest, 2 SD apart (84% right)": lambda labels, noise: noise + 2 * labels,
    "honest, 3 SD apart (93% right)": lambda labels, noise: noise + 3 * labels,
    "honest, 4 SD apart (98% right)": lambda labels, noise: noise + 4 * labels,
    "honest, 5 SD apart (99.4% right)": lambda labels, noise: noise + 5 * labels,
    "honest, yes or no, 95% right": lambda labels, noise: 1.0 * (labels ^ (noise > 1.645)),
    "noise, half of it missing": lambda labels, noise: np.where(noise > 0, noise, np.nan),
    "a time that is 0 unless relevant": lambda labels, noise: labels * np.exp(noise),
    "a time that is missing unless relevant": lambda labels, noise: np.where(labels, noise, np.nan),
    "the same, lost for 16% of those": lambda labels, noise: np.where(
        labels & (noise < 1), noise, np.nan
    ),
    "a record with 1% of errors": lambda labels, noise: 1.0 * (labels ^ (noise > 2.326)),
}


def main(trials: int = 2000) -> None:
    rng = np.random.default_rng(1)
    shares = pd.DataFrame(index=list(FEATURES))
    for sizes in STUDIES:
        labels = np.repeat([1, 0], sizes)
        noises = rng.normal(size=(trials, len(labels)))
        shares[str(sizes)] = [
            np.mean([gives_away(feature(labels, noise), labels) for noise in noises])
            for feature in FEATURES.values()
        ]
    print(shares.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    run(main)
