"""Time `judges` on TREC 2021 Deep Learning against ir_measures, and measure a million labels."""

import shutil
import sys
from pathlib import Path

import numpy as np

from scripts.running import Verdicts, run, verdict
from scripts.simulations.judges.collection import JUDGES, REFERENCE, Collection, run_lines
from scripts.timing import RELCTX, Command, measure

_ROUNDS = 3
_LABELS, _TOPICS = 1_000_000, 1_000

_IR_MEASURES = """
import pathlib, sys
import ir_measures
for qrels in pathlib.Path(sys.argv[1]).iterdir():
    labels = ir_measures.read_trec_qrels(str(qrels))
    evaluator = ir_measures.evaluator([ir_measures.nDCG @ 10], labels)
    for run in pathlib.Path(sys.argv[2]).iterdir():
        evaluator.calc_aggregate(ir_measures.read_trec_run(str(run)))
"""


def is_fast(data: Path) -> bool:
    """ir_measures gets the runs unpacked, and reads each judge's qrels only once."""
    runs = data / "runs.tar.xz"
    shutil.unpack_archive(runs, filter="data")
    labels: Command = [data / "qrels", "--name-pattern", "{judge}.txt", "--relevant", ">=2"]
    imported = measure([*RELCTX, "import", *labels, "--queries", data / "queries.tsv"])
    audit: Command = [*RELCTX, "judges", "--reference", "judge=nist", "--runs", runs]
    plain: Command = [sys.executable, "-c", _IR_MEASURES, data / "qrels", "runs"]

    def ratio(title: str) -> float:
        rounds = [(measure(audit).cpu, measure(plain).cpu) for _ in range(_ROUNDS)]
        ours, theirs = np.median(rounds, axis=0)
        print(
            f"{title}: judges {ours:.2f} s, ir_measures {theirs:.2f} s: {ours / theirs:.1f} times"
        )
        return float(ours / theirs)

    print(f"import: {imported}")
    ratio("Labels and runs")
    passages: Command = [data / "passages.tsv.gz", "--include", "text", "--with", "text"]
    print(f"extract: {measure([*RELCTX, 'extract', *passages])}")
    return verdict(ratio("With the passages' features") <= 3, "at most 3 times ir_measures")


def is_small() -> bool:
    """Five judges of 200,000 synthetic items with four features, and 20 runs."""
    rng = np.random.default_rng(1)
    collection = Collection.draw(_TOPICS, 1 + _LABELS // len(JUDGES) // _TOPICS * 103 // 100, rng)
    labels = collection.judgements(list(JUDGES))
    labels.to_csv("labels.csv", index=False)
    collection.page_features().set_index("page").to_csv("features.csv")
    Path("runs.txt").write_text(run_lines(collection.rankings(rng)))
    db = ["--db", "million.duckdb"]
    files = ["labels.csv", "--page-features", "features.csv"]
    imported = measure([*RELCTX, "import", *files, "--relevant", ">=2", *db])
    options = ["--reference", f"judge={REFERENCE}", "--runs", "runs.txt"]
    audited = measure([*RELCTX, "judges", *options, "--jobs", "1", *db])
    print(f"{len(labels):,} labels. import: {imported}. judges: {audited}")
    peak = max(imported.peak_mb, audited.peak_mb)
    return verdict(len(labels) >= _LABELS and peak <= 2000, "a million labels in 2 GB")


def main(data: Path) -> Verdicts:
    """DATA is a folder with qrels/, queries.tsv, passages.tsv.gz and runs.tar.xz."""
    yield is_fast(data)
    yield is_small()


if __name__ == "__main__":
    run(main)
