"""Compare the CPU time of analysing 250 documents with that of Weka's wrapper selection alone.

The group is drawn from real pages and given random, balanced labels. Weka is given the same 700
binned training sets (100 splits, 7 categories) that relctx selects from. Needs Weka 3.6 and a JDK.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

import relctx
from relctx.contexts.data.documents import Documents
from relctx.contexts.data.loading import load_contexts
from relctx.contexts.protocol.folds import Settings, make_splits
from relctx.contexts.protocol.group_gains import analyse
from relctx.contexts.protocol.start_up import compile_kernels
from relctx.learning.arrays import MISSING, Codes, Integers
from relctx.learning.frames import Frame
from relctx.learning.search.aode_scorer import select_features
from relctx_warehouse.connection import locate, reading
from scripts.running import Verdicts, run, verdict
from scripts.timing import cpu_seconds, measure, python_cpu_seconds
from scripts.weka.bridge import JAR, java_command, write_arff

SIZE = 250
SEED = [1]


class TrainingSet(NamedTuple):
    columns: Codes
    sizes: Integers
    labels: Integers

    def frame(self) -> Frame:
        return Frame(np.where(self.columns == MISSING, np.nan, self.columns).T, *self[1:], 2, [])


def draw_group(pages: Path, urls: Path | None) -> Documents:
    relctx.extract_pages(pages, urls=urls)
    names = relctx.query("select name from pages order by name")["name"]
    drawn = np.random.default_rng(SEED).choice(names, SIZE, replace=False)
    relctx.import_judgements(pd.DataFrame({"page": drawn, "relevant": np.arange(SIZE) % 2}))
    with reading(locate(None)) as connection:
        [whole] = load_contexts(connection, [], False, None, "content")
    return whole.votes.of_group(whole.groups[0])[0]


def training_sets(documents: Documents) -> Iterator[TrainingSet]:
    for split in make_splits(documents, SEED, Settings()) or []:
        labels = documents.labels[split.train]
        for columns in map(split.candidates, documents.categories.values()):
            if len(columns):
                yield TrainingSet(split.codes(columns), split.sizes[columns], labels)


def run_weka(sets: list[TrainingSet], jar: Path) -> tuple[float, float, int]:
    """Return Weka's selection time, its start-up time, and the number of subsets that agree.

    To compare the subsets, relctx selects again on Weka's inner folds.
    """
    java = java_command("WekaSelection", jar)
    files = [write_arff(each.frame(), Path(f"{n}.arff")) for n, each in enumerate(sets)]
    output = subprocess.run([*java, *files], check=True, capture_output=True, text=True).stdout

    total, agreeing = 0.0, 0
    for line, training in zip(output.splitlines(), sets, strict=True):
        seconds, subset, folds = map(json.loads, line.split("\t"))
        total += seconds
        selected = select_features(*training, np.array([folds]), [np.arange(len(training[1]))])
        agreeing += list(np.flatnonzero(selected)) == subset
    return total, measure(java).cpu, agreeing


def main(pages: Path, urls: Path | None = None, weka: Path = JAR) -> Verdicts:
    """PAGES is a folder of 250 or more pages. --urls is a table with the columns file and url."""
    documents = draw_group(pages, urls)
    compile_kernels()

    def rounds() -> list[float]:
        return [cpu_seconds(lambda: analyse(documents, SEED, Settings())) for _ in range(5)]

    before = rounds()
    sets = list(training_sets(documents))
    theirs, jvm, agreeing = run_weka(sets, weka)
    ours = before + rounds()
    start = f"from {compile_kernels.__module__} import compile_kernels; compile_kernels()"
    cold, warm = (python_cpu_seconds(start, {"NUMBA_CACHE_DIR": os.getcwd()}) for _ in range(2))

    print(f"Weka, selection alone   {theirs:6.1f} s   start-up {jvm:.1f} s")
    print(
        f"relctx, whole analysis  {median(ours):6.2f} s   start-up {warm:.1f} s, "
        f"first compilation {cold - warm:.1f} s"
    )
    ratio = theirs / median(ours)
    print(f"Ratio {ratio:.0f}x ({theirs / max(ours):.0f} to {theirs / min(ours):.0f})")
    print(f"On Weka's inner folds, {agreeing} of {len(sets)} selected subsets are identical.")
    yield verdict(ratio >= 150, "150 times as fast")


if __name__ == "__main__":
    run(main)
