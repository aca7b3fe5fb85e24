"""Compare the CPU time of `impact`, with 199 shuffles, and `contexts` on the demo's stages."""

import argparse
import logging
import sys
import tempfile
from pathlib import Path
from statistics import median

import relctx
from relctx_studies.example.folder import write_example
from scripts.timing import cpu_seconds, machine, verdict


def main() -> bool:
    argparse.ArgumentParser(description=__doc__).parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        pages, tables = write_example(Path(scratch), 1)
        db = Path(scratch, "benchmark.duckdb")
        relctx.extract_pages(pages, db=db)
        relctx.import_judgements(tables[1], db=db)

        def contexts() -> list[float]:
            return [
                cpu_seconds(lambda: relctx.context_gains("search_stage", db=db, jobs=1))
                for _ in range(3)
            ]

        before = contexts()[1:]  # The first run also loads the compiled code.
        impact = cpu_seconds(lambda: relctx.context_impact("search_stage", db=db, jobs=1))
        once = median(before + contexts())
    print(machine())
    print(f"contexts {once:.1f} s, impact {impact:.1f} s: {impact / once:.1f} times")
    return verdict(impact <= 30 * once, "at most 30 times")


if __name__ == "__main__":
    sys.exit(not main())
