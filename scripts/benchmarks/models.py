"""Compare each model's CPU time to train and test with Weka's and scikit-bayes's.

Every third row is a test row. Against Weka, each side starts from its own coded form of the data.
Against scikit-bayes, both sides start from the same arrays.
"""

import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from skbn import AnDE, MixedNB

from relctx.classifiers.base import log_probabilities, needs_bins, train
from relctx.experiments.datasets.tables import load_frames
from relctx.learning.frames import NUMERIC, Frame
from relctx.learning.preparation import Preparation
from relctx.model_names import check_model, make_model
from scripts.running import Verdicts, run, verdict
from scripts.weka.bridge import JAR, java_command, write_arff

DATASETS = "iris glass vote diabetes credit-g soybean vehicle segment sick mushroom"
_SELECTION = "weka.attributeSelection"
WEKA = {
    "nb": ("bayes.NaiveBayes", ""),
    "gaussian-nb": ("bayes.NaiveBayes", ""),
    "aode": ("bayes.AODE", ""),
    "waode": ("bayes.WAODE", ""),
    "hnb": ("bayes.HNB", ""),
    "tan-bayes": ("bayes.BayesNet", "-D -Q weka.classifiers.bayes.net.search.local.TAN"),
    "dt": ("rules.DecisionTable", f"-X 1 -E auc -S {_SELECTION}.GreedyStepwise"),
    "dtnb-as": ("rules.DTNB", "-X 1 -E auc"),
    "wrapper-nb": (
        "meta.AttributeSelectedClassifier",
        f'-E "{_SELECTION}.WrapperSubsetEval -B weka.classifiers.bayes.NaiveBayes" '
        "-W weka.classifiers.bayes.NaiveBayes",
    ),
    "id3": ("trees.Id3", ""),
    "c45": ("trees.J48", "-A"),
    "bagging": ("meta.Bagging", "-I 10 -W weka.classifiers.trees.J48"),
    "adaboost": ("meta.AdaBoostM1", "-Q -I 10 -W weka.classifiers.trees.J48"),
    "random-forest": ("trees.RandomForest", "-I 100"),
}
TEN_TIMES_FASTER = ("dtnb-as", "wrapper-nb")

Parts = tuple[Frame, Frame]


def seconds(work: Callable[[], object]) -> float:
    """Return the mean CPU time of `work`, after one run to warm up."""
    work()
    start, rounds = time.process_time(), 0
    while time.process_time() - start < 0.2:
        work()
        rounds += 1
    return (time.process_time() - start) / rounds


def parts(frame: Frame, steps: list[str]) -> Parts:
    """Split a frame into training and test rows, and prepare both by the named steps."""
    is_test = np.arange(len(frame.labels)) % 3 == 0
    preparation, training = Preparation.learn(frame.rows(~is_test), steps)
    test = frame.rows(is_test)
    return training, replace(test, values=preparation(test.values), sizes=training.sizes)


def run_coded(name: str, training: Frame, test: Frame) -> None:
    log_probabilities(train(make_model(name), training), test.values)


def run_arrays(model: Any, training: Frame, test: Frame) -> None:
    model.fit(training.values, training.labels).predict_proba(test.values)


def time_against_weka(frames: dict[str, Frame], jar: Path) -> Iterator[tuple[Any, ...]]:
    command = java_command("WekaModels", jar)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
        assert jvm.stdin
        assert jvm.stdout
        for name, (theirs, options) in WEKA.items():
            check_model(name)
            for dataset, frame in frames.items():
                data = parts(frame, ["impute", "mdl"] if needs_bins(make_model(name)) else [])
                files = [write_arff(part, Path(f"{n}.arff")) for n, part in enumerate(data)]
                print(f"weka.classifiers.{theirs}", options, *files, sep="\t", file=jvm.stdin)
                jvm.stdin.flush()
                rival = float(jvm.stdout.readline())
                yield "Weka", name, dataset, rival, seconds(partial(run_coded, name, *data))


def time_against_skbn(frames: dict[str, Frame]) -> Iterator[tuple[Any, ...]]:
    for dataset, frame in frames.items():
        for name, kind, steps in (
            ("nb", MixedNB, ["impute", "mdl"]),
            ("gaussian-nb", MixedNB, ["impute"]),
            ("aode", AnDE, ["impute", "mdl"]),
        ):
            data = parts(frame, steps)
            sizes = data[0].sizes
            categories = [None if size == NUMERIC else range(size) for size in sizes]
            ours = make_model(name).set_params(categories=categories)
            theirs = kind(categorical_features=np.flatnonzero(sizes != NUMERIC).tolist())
            times = (seconds(partial(run_arrays, model, *data)) for model in (theirs, ours))
            yield "scikit-bayes", name, dataset, *times


def main(data: Path, weka: Path = JAR) -> Verdicts:
    """DATA is a folder of the UCI data sets as ARFF files."""
    paths = [data / f"{name}.arff" for name in DATASETS.split()]
    frames = load_frames(paths, None, [], two_class=False)
    found = [*time_against_skbn(frames), *time_against_weka(frames, weka)]

    times = pd.DataFrame(found, columns=["rival", "model", "dataset", "theirs", "ours"])
    times = times.assign(ratio=times["theirs"] / times["ours"]).set_index("dataset")
    table = times.groupby(["rival", "model"], sort=False).agg(
        theirs=("theirs", "sum"),
        ours=("ours", "sum"),
        least=("ratio", "min"),
        on=("ratio", "idxmin"),
    )
    table.insert(2, "ratio", table["theirs"] / table["ours"])
    print(table.to_string(float_format="{:.3g}".format))
    searches = table.loc["Weka", "ratio"][list(TEN_TIMES_FASTER)]
    yield verdict(table["ratio"].min() >= 1, "no model is slower")
    yield verdict(searches.min() >= 10, "DTNB and wrapper naive Bayes 10 times as fast")


if __name__ == "__main__":
    run(main)
