"""The pages of a synthetic study: real ones from a warehouse, or ones with synthetic features."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri
from scipy.stats import rankdata

import relctx
from scripts.simulations.effects.designs import Floats, Rng

FEATURES = [f"x{number}" for number in range(8)]
"""The names of the synthetic features."""
_COMMONEST_LABELS = 20
_LEAST_VARYING_PAGES = 10


def synthetic_features(pages: int, rng: Rng) -> pd.DataFrame:
    """Independent standard normal features, with a row for each page."""
    return pd.DataFrame(rng.normal(size=(pages, len(FEATURES))).round(3), columns=FEATURES)


def normal_scores(values: Floats) -> Floats:
    """The normal quantiles of the midranks, with mean 0 and SD 1. A missing value scores 0."""
    is_known = ~np.isnan(values)
    quantiles = ndtri((rankdata(values[is_known]) - 0.5) / is_known.sum())
    scores = np.zeros(len(values))
    scores[is_known] = (quantiles - quantiles.mean()) / quantiles.std()
    return scores


def scores_among_judged(feature: pd.Series, rows: NDArray[np.intp]) -> Floats:
    """The normal score of each of a feature's `rows`. A row that recurs is ranked once."""
    judged, positions = np.unique(rows, return_inverse=True)
    return normal_scores(feature.to_numpy()[judged])[positions]


@dataclass(frozen=True)
class RealPages:
    """The pages of a warehouse that holds no study."""

    warehouse: Path
    names: NDArray[np.object_]
    hosts: NDArray[np.intp]
    features: pd.DataFrame
    """A column for each numeric feature, and for each common label of a nominal one."""

    @classmethod
    def copied_from(cls, source: Path, warehouse: Path) -> Self:
        """Copy the warehouse `source`, remove the copy's studies, and read its pages."""
        shutil.copyfile(source, warehouse)
        for study in relctx.query("select distinct study from judgements", db=warehouse)["study"]:
            relctx.remove_data(study=study, db=warehouse)
        table = relctx.query("select * exclude (page_id) from features order by name", db=warehouse)
        hosts = [
            (urlsplit(url).hostname or name).removeprefix("www.")
            for name, url in zip(table["name"], table["url"].fillna(""), strict=True)
        ]
        features = _as_numbers(table.drop(columns=["name", "url"]))
        host_numbers = np.unique(hosts, return_inverse=True)[1]
        return cls(warehouse, table["name"].to_numpy(object), host_numbers, features)

    def scores(self, feature: str, names: NDArray[np.object_]) -> Floats:
        """Each named page's normal score of a feature, among the pages that are named."""
        rows = pd.Index(self.names).get_indexer(pd.Index(names))
        return scores_among_judged(self.features[feature], rows)

    def random_feature(
        self, rows: NDArray[np.intp], rng: Rng, *, widely_varying: bool = False
    ) -> tuple[str, Floats]:
        """The name of a feature that varies among the pages `rows`, and each row's score of it.

        No one value of a `widely_varying` feature covers half of the rows.
        """
        judged, positions = np.unique(rows, return_inverse=True)
        for name in rng.permutation(self.features.columns):
            values = self.features[name].to_numpy()[judged]
            counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
            if counts.sum() - counts.max(initial=0) < _LEAST_VARYING_PAGES:
                continue
            scores = normal_scores(values)[positions]
            if not widely_varying or np.mean(scores == np.median(scores)) < 0.5:
                return name, scores
        raise ValueError(f"No feature varies enough among the pages of {self.warehouse}.")


def _as_numbers(features: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name, column in features.items():
        if pd.api.types.is_numeric_dtype(column):
            columns[str(name)] = column.to_numpy(float, na_value=np.nan)
            continue
        for label in column.value_counts().index[:_COMMONEST_LABELS]:
            columns[f"{name}={label}"] = np.where(column.isna(), np.nan, column.isin([label]))
    return pd.DataFrame(columns)
