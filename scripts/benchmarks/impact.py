"""Compare the CPU time of `impact`, with 199 shuffles, and `contexts` on the demo's stages."""

from pathlib import Path
from statistics import median

import relctx
from relctx.demo import write_studies
from scripts.running import Verdicts, run, verdict
from scripts.timing import cpu_seconds


def contexts() -> float:
    return cpu_seconds(lambda: relctx.context_gains("search_stage", jobs=1))


def main() -> Verdicts:
    write_studies(Path.cwd(), 1)
    relctx.extract_pages("pages")
    relctx.import_judgements("study-2.csv")
    contexts()  # The first run also loads the compiled code.
    before = [contexts() for _ in range(2)]
    impact = cpu_seconds(lambda: relctx.context_impact("search_stage", jobs=1))
    once = median(before + [contexts() for _ in range(3)])
    print(f"contexts {once:.1f} s, impact {impact:.1f} s: {impact / once:.1f} times")
    yield verdict(impact <= 30 * once, "at most 30 times")


if __name__ == "__main__":
    run(main)
