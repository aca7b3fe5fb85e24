"""The false alarms and the power of `contexts --model pooled`, on real pages' features.

Each synthetic study has four groups of 60 to 250 pages, with a half or a quarter relevant. It goes
through `import_judgements` and `context_gains`, as a user's would.
"""

import argparse
import logging
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import relctx
from relctx.learning.normal_scores import normal_scores
from scripts.timing import verdict

GROUPS = {60: 0.5, 100: 0.25, 140: 0.25, 250: 0.5}
"""The size of each group, and its share of relevant pages."""
FEATURE = "text_words"


def draw_studies(pages: pd.DataFrame, slope: float, trials: int, seed: int) -> pd.DataFrame:
    """A context for each trial, whose groups all have this slope for `FEATURE`."""
    rng, scores = np.random.default_rng(seed), normal_scores(pages[FEATURE].to_numpy(float))
    parts = []
    for trial in range(trials):
        for size, share in GROUPS.items():
            rows = rng.choice(len(pages), size, replace=False)
            latent = slope * scores[rows] + rng.logistic(size=size)
            columns = {"page": pages["name"].to_numpy()[rows], f"trial_{trial}": size}
            parts.append(
                pd.DataFrame(columns | {"relevant": latent > np.quantile(latent, 1 - share)})
            )
    return pd.concat(parts).convert_dtypes()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", type=Path, help="a warehouse that holds at least 250 pages")
    parser.add_argument(
        "--trials", type=int, default=50, help="of the false alarms; the power gets a fifth"
    )
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        db, table = shutil.copy(arguments.db, scratch), Path(scratch, "trials.csv")
        pages = relctx.query(f"select name, {FEATURE} from features order by name", db=db)

        def simulate(slope: float, trials: int, model: str) -> float:
            draw_studies(pages, slope, trials, seed=1).to_csv(table, index=False)
            relctx.import_judgements(table, db=db)
            contexts = [f"trial_{trial}" for trial in range(trials)]
            gains = relctx.context_gains(
                contexts,
                db=db,
                study="trials",
                model=model,
                repeats=arguments.repeats,
                jobs=arguments.jobs,
            ).query("context != 'all'")
            found = gains.groupby(["context", "group"])["significant"].any()
            by_size = found.groupby("group").mean()
            sizes = ", ".join(f"{by_size[str(size)]:.0%} of {size} pages" for size in GROUPS)
            print(
                f"{model}, slope {slope}: significant in {found.mean():.1%} of {len(found)} groups "
                f"({sizes}); mean gain {gains['gain'].mean():+.2f}",
                flush=True,
            )
            return float(found.mean())

        false_alarms = simulate(0, arguments.trials, "pooled")
        for model in ("pooled", "aode"):
            simulate(1, arguments.trials // 5, model)
    return verdict(false_alarms <= 0.05, "at most 5% false alarms")


if __name__ == "__main__":
    sys.exit(not main())
