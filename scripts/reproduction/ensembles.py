"""The thesis's Tables 4.6 to 4.13, from ten unstratified splits of each data set into halves."""

from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd

from relctx.classifiers import BayesianRandomSplit, RandomForest
from relctx.classifiers.base import train
from relctx.classifiers.trees.forests import staged_votes
from relctx.evaluation.decomposition import decompose
from relctx.experiments.schemes import make_splits, make_splitter
from relctx.learning.decisions import most_probable
from relctx.learning.frames import Frame
from relctx.learning.preparation import Preparation
from relctx.parallel import Workers
from relctx.parallel.progress import with_progress
from scripts.reproduction.experiment import Reproduction, advantage, ranks
from scripts.reproduction.trees import DROPPED

KINDS = {"BRS": BayesianRandomSplit, "RF": RandomForest}
DRAWS = {"1": 1, "3": 3, "5": 5, "log": None}
TREES = (10, 50, 100, 200)
FILES = ("A7_brs", "A8_brs", "A13_rf", "A14_rf")

# For each table: its measure, its reference (where {} stands for the row's number of trees), the
# kind of its other columns, and its printed ranks.
RANKS = {
    "4.7": (
        "error",
        "BRS_M1_T10",
        "RF",
        [
            [2.0, 3.9, 3.1, 2.9, 3.1],
            [3.4, 3.5, 2.6, 2.9, 2.7],
            [3.7, 3.2, 2.3, 2.8, 2.9],
            [3.8, 3.1, 2.7, 2.8, 2.6],
        ],
    ),
    "4.9": (
        "error",
        "RF_Mlog_T10",
        "BRS",
        [
            [4.3, 3.2, 2.1, 2.6, 2.8],
            [4.9, 2.7, 2.3, 2.5, 2.6],
            [5.0, 2.3, 2.5, 2.7, 2.6],
            [5.0, 2.4, 2.4, 2.7, 2.5],
        ],
    ),
    "4.11": (
        "error",
        "BRS_M1_T{}",
        "RF",
        [
            [2.0, 3.9, 3.1, 2.9, 3.1],
            [2.4, 3.7, 2.9, 3.1, 2.9],
            [2.5, 3.6, 2.7, 3.1, 3.2],
            [2.4, 3.5, 3.1, 3.1, 2.9],
        ],
    ),
    "4.12": (
        "bias",
        "BRS_M1_T{}",
        "RF",
        [
            [2.5, 3.8, 2.9, 3.0, 2.9],
            [2.2, 3.8, 3.0, 3.1, 2.9],
            [2.1, 3.8, 2.8, 3.0, 3.2],
            [2.3, 3.9, 3.0, 3.0, 2.7],
        ],
    ),
    "4.13": (
        "variance",
        "BRS_M1_T{}",
        "RF",
        [
            [2.3, 3.5, 3.2, 3.0, 3.0],
            [2.8, 2.9, 3.0, 3.2, 3.0],
            [2.9, 3.0, 2.9, 3.3, 2.8],
            [2.8, 2.4, 3.0, 3.5, 3.2],
        ],
    ),
}
TABLE_4_10 = pd.DataFrame(
    {
        "error": [0.132, 0.141, 0.138, 0.140, 0.139],
        "bias": [0.088, 0.097, 0.093, 0.093, 0.092],
        "variance": [0.044, 0.044, 0.045, 0.048, 0.047],
    },
    ["BRS_M1_T200", *(f"RF_M{draw}_T200" for draw in DRAWS)],
)


def ensembles(work: Reproduction) -> None:
    printed = pd.concat([work.printed(f"thesis_{file}_error") for file in FILES], axis=1)
    frames = work.frames(printed.index, DROPPED)
    tasks = [(frames[name], name, kind, draw) for name, kind, draw in product(frames, KINDS, DRAWS)]
    results = with_progress(Workers().run(_decompose, tasks), "Growing", len(tasks))
    found = pd.DataFrame([row for rows in results for row in rows])
    ours = {name: found.pivot(index="dataset", columns="model", values=name) for name in TABLE_4_10}

    for (number, kind), trees in product({"4.6": "RF", "4.8": "BRS"}.items(), TREES):
        names = [f"{kind}_M{draw}_T{trees}" for draw in DRAWS]
        work.show(f"Table {number}, error", ours["error"], printed[names], 3, _allowed)
    means = pd.DataFrame({name: errors.mean() for name, errors in ours.items()}).loc[
        TABLE_4_10.index
    ]
    cells = means.map("{:.3f}".format) + TABLE_4_10.map(" ({:.3f})".format)
    print(f"\nTable 4.10\n{cells.to_string()}\n")
    for number, (measure, reference, kind, given) in RANKS.items():
        for trees, theirs in zip(TREES, given, strict=True):
            names = [reference.format(trees), *(f"{kind}_M{draw}_T{trees}" for draw in DRAWS)]
            ranks(f"Table {number}, {measure}", -ours[measure][names], theirs)

    print("\nAt 10 trees, does the random split with M = 1 beat a random forest?")
    for draw in DRAWS:
        advantage(f"M = {draw}", ours["error"][f"RF_M{draw}_T10"] - ours["error"]["BRS_M1_T10"])


def _decompose(task: tuple[Frame, str, str, str]) -> list[dict[str, object]]:
    """Return the bias and variance of one kind of forest, at each number of trees.

    Only the largest forest is grown. A smaller forest consists of its first trees.
    """
    frame, dataset, kind, draw = task
    votes = np.zeros((len(TREES), len(frame.labels), frame.n_classes), np.int64)
    for seed, (rows, tested) in enumerate(
        make_splits(make_splitter("halves:10", 1), frame, dataset)
    ):
        preparation, training = Preparation.learn(frame.rows(rows), ["impute", "bins5"])
        forest = KINDS[kind](trees=max(TREES), features=DRAWS[draw], random_state=seed)
        train(forest, training)
        staged = staged_votes(forest, preparation(frame.values[tested]))
        for tally, trees in zip(votes, TREES, strict=True):
            tally[tested, most_probable(staged[trees - 1])] += 1
    return [
        {
            "dataset": dataset,
            "model": f"{kind}_M{draw}_T{trees}",
            **asdict(decompose(frame.labels, tally)),
        }
        for tally, trees in zip(votes, TREES, strict=True)
    ]


def _allowed(name: str, _: str) -> float | None:
    if not name.startswith("BRS"):
        return None
    return {"10": 0.04, "50": 0.025}.get(name.partition("_T")[2])
