"""The cost of the optional categories, and how well `appearance` predicts people's ratings."""

import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import relctx
from scripts.running import Verdicts, run, verdict
from scripts.timing import cpu_seconds

_ROUNDS = 5
_REPEATS = 10


def extract(*paths: Path, **options: Any) -> None:
    """Extract into a new warehouse, with one worker."""
    with tempfile.TemporaryDirectory() as folder:
        relctx.extract_pages(paths, db=Path(folder, "db"), jobs=1, **options)


def cost(work: Callable[[], None], reference: Callable[[], None]) -> float:
    """The median ratio of their CPU times, once both have loaded their libraries."""
    work()
    reference()
    return median(cpu_seconds(work) / cpu_seconds(reference) for _ in range(_ROUNDS))


def rank_correlation(screenshots: Path) -> float:
    """Ridge regression's held-out rank correlation with the ratings, in 10 x 10 folds."""
    relctx.extract_pages(screenshots=screenshots / "images")
    features = relctx.query("select * exclude (page_id) from appearance_features")
    ratings = pd.read_csv(screenshots / "ratings.csv", index_col="file")["rating"]
    values = features.set_index("name").loc[ratings.index]
    model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 3, 11)))
    folds = (KFold(10, shuffle=True, random_state=seed) for seed in range(_REPEATS))
    predictions = (cross_val_predict(model, values, ratings, cv=splits) for splits in folds)
    return float(np.mean([spearmanr(predicted, ratings).statistic for predicted in predictions]))


def main(data: Path) -> Verdicts:
    """DATA is a folder laid out as docs/performance.md says."""
    pages, images = data / "pages", data / "screenshots" / "images"
    files = [path.read_bytes() for path in images.iterdir()]

    def decode() -> None:
        for file in files:
            Image.open(io.BytesIO(file)).load()

    appearance = cost(lambda: extract(screenshots=images), decode)
    reading = cost(lambda: extract(pages, with_categories="reading"), lambda: extract(pages))
    correlation = rank_correlation(data / "screenshots")
    yield verdict(appearance <= 5, f"appearance at most 5 times the decoding ({appearance:.1f})")
    yield verdict(reading <= 3, f"reading at most 3 times the default ({reading:.1f})")
    yield verdict(correlation >= 0.55, f"a rank correlation of 0.55 ({correlation:.3f})")


if __name__ == "__main__":
    run(main)
