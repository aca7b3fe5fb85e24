"""Measure the time and peak memory of `relctx demo`, on its first run and once it is compiled."""

import argparse
import sys
import tempfile

from scripts.timing import RELCTX, machine, measure, verdict


def main() -> bool:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print(machine())
    peaks = []
    with tempfile.TemporaryDirectory() as scratch:
        for run in ("first", "compiled"):
            usage = measure([*RELCTX, "demo", f"{scratch}/{run}"], {"NUMBA_CACHE_DIR": scratch})
            print(f"{run.capitalize()} run: {usage}")
            peaks.append(usage.peak_mb)
    return verdict(max(peaks) < 1000, "under 1 GB a process")


if __name__ == "__main__":
    sys.exit(not main())
