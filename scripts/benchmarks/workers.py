"""Compare two workers with one, in the wall time of whole commands, including start-up."""

from pathlib import Path

from scripts.benchmarks.scale import write_warcs
from scripts.running import Verdicts, run, verdict
from scripts.timing import RELCTX, measure


def main(data: Path) -> Verdicts:
    """DATA is a folder of the UCI data sets as ARFF files."""
    files = [data / f"{name}.arff" for name in ("segment", "sick", "soybean")]
    measure([*RELCTX, "demo", "demo"])
    write_warcs(Path("pages"), 30_000)
    demo, ratios = ["--db", "demo/relctx.duckdb"], []
    for command in (
        lambda n: ["extract", "pages", "--db", f"{n}.duckdb"],
        lambda _: ["contexts", "--all", "--repeats", "30", *demo],
        lambda _: ["impact", "--by", "topic", "--by", "interface", *demo],
        lambda _: ["compare", *files, "--models", "dtnb,snbg,c45,random-forest"],
    ):
        one, two = (measure([*RELCTX, *command(n), "--jobs", str(n)]).wall for n in (1, 2))
        ratios.append(one / two)
        print(f"{command(1)[0]}: {one:.1f} s with one, {two:.1f} s with two: {one / two:.2f}x")
    yield verdict(min(ratios) >= 1.7, "two workers 1.7 times as fast as one")


if __name__ == "__main__":
    run(main)
