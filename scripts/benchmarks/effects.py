"""The speed and memory of `relctx effects`: beside lme4, beside another installation, and at scale.

The synthetic studies have participants, sessions, topics, pages and hosts, and 100 page features.
"""

import argparse
import logging
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import relctx
from scripts.simulations.effects.designs import Truth, random_effect, search_design, with_pages
from scripts.simulations.effects.pages import normal_scores
from scripts.timing import RELCTX, Usage, cpu_seconds, machine, measure, verdict

_FEATURES, _FAMILIES = 100, 10
_JUDGEMENTS_EACH, _TOPICS, _PAGES = 40, 12, 900


def draw_study(judgements: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The judgements, and a row of features for each page.

    Every 1,000 judgements bring about 560 further pages, and every 10,000 bring 12 further topics.
    A few hosts hold many of the pages. The features are counts, in families that go together.
    """
    rng = np.random.default_rng(1)
    sizes = {"participants": judgements // _JUDGEMENTS_EACH, "judgements": _JUDGEMENTS_EACH}
    design = search_design("session", rng, topics=_TOPICS, pages=_PAGES, **sizes)
    design = with_pages(design, design["page"] + _PAGES * (design["participant"] // 25))
    design["topic"] += _TOPICS * (design["participant"] // 250)
    pages = design["page"].max() + 1
    design["host"] = (pages / 2 * rng.random(pages) ** 3).astype(int)[design["page"]]

    families = rng.normal(size=(_FAMILIES, pages))
    features = pd.DataFrame(
        {
            f"x{number}": rng.poisson(
                np.exp(size + families[number % _FAMILIES] + rng.normal(size=pages))
            )
            for number, size in enumerate(np.linspace(4, -2, _FEATURES))
        }
    )
    scores = normal_scores(features["x0"].to_numpy(float))[design["page"]]
    log_odds = Truth(slope_difference=1).log_odds(design, scores, rng)
    log_odds += random_effect(design["topic"], 0.5, rng) + random_effect(design["host"], 0.5, rng)
    design["grade"] = (log_odds + rng.logistic(size=len(design)) > 0).astype(int)
    return design, features


def write_tables(judgements: int, folder: Path) -> None:
    """Write a study as its user would. Its hosts are known only from the pages' URLs."""
    design, features = draw_study(judgements)
    hosts = design.groupby("page")["host"].first()
    urls = np.array([f"https://site{host}.org/{page}" for page, host in hosts.items()], object)
    features.assign(page=urls).to_csv(folder / "pages.csv", index=False)
    table = design.drop(columns="host").assign(page=urls[design["page"]])
    table.to_csv(folder / "study.csv", index=False)


@dataclass(frozen=True)
class Benchmark:
    folder: Path
    """Where the studies' tables and warehouses are, or are made."""
    against: Path | None
    judgements: int
    lme4_fits: int

    def warehouse(self, judgements: int, name: str, command: list[str]) -> Path:
        """A study's warehouse for the installation `name`, which `command` starts."""
        folder = self.folder / str(judgements)
        db, unfinished = folder / f"{name}.duckdb", folder / "unfinished"
        if not db.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            write_tables(judgements, unfinished)
            tables = [unfinished / "study.csv", "--page-features", unfinished / "pages.csv"]
            usage = measure([*command, "import", *map(str, tables), "--db", unfinished / db.name])
            print(f"Importing {judgements:,} judgements, {name} installation: {usage}", flush=True)
            (unfinished / db.name).rename(db)
            shutil.rmtree(unfinished)
        return db

    def usage(self, judgements: int, name: str = "this", command: list[str] = RELCTX) -> Usage:
        db = self.warehouse(judgements, name, command)
        usage = measure([*command, "effects", "--by", "group", "--jobs", "1", "--db", db])
        print(f"{judgements:,} judgements, {name} installation: {usage}", flush=True)
        return usage

    @cached_property
    def large_usage(self) -> Usage:
        return self.usage(self.judgements)

    def lme4(self) -> bool:
        db = self.warehouse(1000, "this", RELCTX)
        ours = median(
            cpu_seconds(lambda: relctx.context_effects("group", db=db, jobs=1)) for _ in range(5)
        )
        design, features = draw_study(1000)
        for name in np.random.default_rng(1).choice(
            features.columns, self.lme4_fits, replace=False
        ):
            design[name] = normal_scores(features[name].to_numpy(float))[design["page"]]
        command = ["Rscript", str(Path(__file__).with_name("lme4.R"))]
        printed = subprocess.check_output(command, input=design.to_csv(index=False), text=True)
        theirs = _FEATURES * float(printed)
        print(f"1,000 judgements: {ours:.2f} s, against {theirs:.0f} s for lme4")
        return verdict(theirs >= 200 * ours, f"200 times lme4's speed ({theirs / ours:.0f})")

    def large(self) -> bool:
        ours = self.large_usage
        is_met = verdict(ours.peak_mb < 800, f"{self.judgements:,} judgements in under 800 MB")
        if self.against:
            factor = self.usage(self.judgements, "other", [str(self.against)]).cpu / ours.cpu
            is_met &= verdict(factor >= 3, f"3 times the other installation's speed ({factor:.1f})")
        return is_met

    def growth(self) -> bool:
        smaller, larger = self.large_usage, self.usage(10 * self.judgements)
        growth = larger.cpu / smaller.cpu
        is_met = verdict(
            growth <= 12, f"10 times the judgements in 12 times the time ({growth:.1f})"
        )
        return verdict(larger.peak_mb < 3000, f"{10 * self.judgements:,} in under 3 GB") and is_met


PARTS = {"lme4": Benchmark.lme4, "large": Benchmark.large, "growth": Benchmark.growth}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--against", type=Path, help="another installation's relctx executable")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse warehouses")
    parser.add_argument("--judgements", type=int, default=100_000, help="the large study's size")
    parser.add_argument("--lme4-fits", type=int, default=10, help="how many features lme4 fits")
    arguments = parser.parse_args()
    logging.disable()
    print(machine(), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        benchmark = Benchmark(folder, arguments.against, arguments.judgements, arguments.lme4_fits)
        results = [PARTS[name](benchmark) for name in arguments.only]
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
