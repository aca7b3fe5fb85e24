"""Compare two workers with one, in the wall time of whole commands, including start-up."""

import argparse
import sys
import tempfile
from pathlib import Path

from scripts.benchmarks.scale import write_warcs
from scripts.timing import RELCTX, machine, measure, verdict


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of the UCI data sets as ARFF files")
    files = [parser.parse_args().data / f"{name}.arff" for name in ("segment", "sick", "soybean")]
    print(machine())
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        measure([*RELCTX, "demo", folder / "demo"])
        write_warcs(folder / "pages", 30_000)
        demo = ["--db", str(folder / "demo" / "relctx.duckdb")]
        for command in (
            lambda n: ["extract", folder / "pages", "--db", folder / f"{n}.duckdb"],
            lambda _: ["contexts", "--all", "--repeats", "30", *demo],
            lambda _: ["impact", "--by", "topic", "--by", "interface", *demo],
            lambda _: ["compare", *files, "--models", "dtnb,snbg,c45,random-forest"],
        ):
            one, two = (measure([*RELCTX, *command(n), "--jobs", str(n)]).wall for n in (1, 2))
            ratios.append(one / two)
            print(f"{command(1)[0]}: {one:.1f} s with one, {two:.1f} s with two: {one / two:.2f}x")
    return verdict(min(ratios) >= 1.7, "two workers 1.7 times as fast as one")


if __name__ == "__main__":
    sys.exit(not main())
