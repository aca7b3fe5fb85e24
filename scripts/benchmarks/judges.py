"""Time `judges` on TREC 2021 Deep Learning against ir_measures, and measure a million labels."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from scripts.simulations.judges.collection import JUDGES, REFERENCE, Collection, run_lines
from scripts.timing import RELCTX, machine, measure, verdict

Command = list[str | Path]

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


def is_fast(data: Path, scratch: Path) -> bool:
    """ir_measures gets the runs unpacked, and reads each judge's qrels only once."""
    shutil.unpack_archive(data / "runs.tar.xz", scratch, filter="data")
    db = ["--db", str(scratch / "dl21.duckdb")]
    labels = [str(data / "qrels"), "--name-pattern", "{judge}.txt", "--relevant", ">=2"]
    imported = measure([*RELCTX, "import", *labels, "--queries", data / "queries.tsv", *db])
    audit: Command = [
        *RELCTX,
        "judges",
        "--reference",
        "judge=nist",
        "--runs",
        data / "runs.tar.xz",
        *db,
    ]
    plain: Command = [sys.executable, "-c", _IR_MEASURES, data / "qrels", scratch / "runs"]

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
    print(f"extract: {measure([*RELCTX, 'extract', *passages, *db])}")
    return verdict(ratio("With the passages' features") <= 3, "at most 3 times ir_measures")


def is_small(scratch: Path) -> bool:
    """Five judges of 200,000 synthetic items with four features, and 20 runs."""
    rng = np.random.default_rng(1)
    collection = Collection.draw(_TOPICS, 1 + _LABELS // len(JUDGES) // _TOPICS * 103 // 100, rng)
    labels = collection.judgements(list(JUDGES))
    labels.to_csv(scratch / "labels.csv", index=False)
    collection.page_features().set_index("page").to_csv(scratch / "features.csv")
    (scratch / "runs.txt").write_text(run_lines(collection.rankings(rng)))
    db = ["--db", str(scratch / "million.duckdb")]
    files: Command = [scratch / "labels.csv", "--page-features", scratch / "features.csv"]
    imported = measure([*RELCTX, "import", *files, "--relevant", ">=2", *db])
    options = ["--reference", f"judge={REFERENCE}", "--runs", str(scratch / "runs.txt")]
    audited = measure([*RELCTX, "judges", *options, "--jobs", "1", *db])
    print(f"{len(labels):,} labels. import: {imported}. judges: {audited}")
    peak = max(imported.peak_mb, audited.peak_mb)
    return verdict(len(labels) >= _LABELS and peak <= 2000, "a million labels in 2 GB")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="a folder with qrels/, queries.tsv, passages.tsv.gz and runs.tar.xz"
    )
    data = parser.parse_args().data
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        return all([is_fast(data, Path(scratch)), is_small(Path(scratch))])


if __name__ == "__main__":
    sys.exit(not main())
