"""Finding a sample that occurs twice, whose copy would be tested on a model that has seen it."""

import logging

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import radius_neighbors_graph

from relctx.experiments.datasets.matrix import Matrix
from relctx.learning.arrays import Floats, Integers
from relctx_files.errors import InputError

DUPLICATES = ("refuse", "first", "keep")

_MANY_GENES = 20
"""With fewer genes, different samples can be alike by chance, so only equal ones count."""
_CLOSE = 0.1
"""A copy is at most this share of the usual distance between two samples of a class away."""
_SAMPLES_MEASURED = 500
_RARE = 0.01
_FEW = 6
"""Fewer names or rows of values than this are kinds of sample, such as tissues or genotypes."""


def without_duplicates(data: Matrix, duplicates: str) -> Matrix:
    """Refuse a repeated sample, keep only the first of each, or keep all, as `duplicates` says."""
    if duplicates == "keep":
        return data
    every = np.arange(len(data.samples))
    by_name, by_values = _first_by_name(data), _first_by_values(data)
    is_first = (by_name == every) & (by_values == every)
    if is_first.all():
        return data
    if duplicates == "first":
        logging.getLogger("relctx").info("Repeated samples left out: %d.", (~is_first).sum())
        return data.take(np.flatnonzero(is_first))
    copy = int(is_first.argmin())
    first, shared = (by_name[copy], "name") if by_name[copy] < copy else (by_values[copy], "values")
    raise InputError(
        f'{data.places[copy]}: the sample "{data.samples[copy]}" repeats the {shared} of '
        f'"{data.samples[first]}" ({data.places[first]}). A model that is tested on a sample which '
        f"it has seen looks better than it is. Repeated samples: {(~is_first).sum()}.\n"
        "Give --duplicates first to keep the first of each, or --duplicates keep if they come from "
        "different subjects."
    )


def _first_by_name(data: Matrix) -> Integers:
    """The first sample of each one's name in its file. Two files may both number their samples."""
    table = pd.DataFrame({"file": [place.file for place in data.places], "name": data.samples})
    table["row"] = table.index
    names = table.groupby("file")["name"]
    has_ids = names.transform("nunique") >= np.minimum(_FEW, names.transform("size") / 2)
    firsts = table.groupby(["file", "name"])["row"].transform("first")
    return np.asarray(firsts.where(has_ids & (table["name"] != ""), table["row"]))


def _first_by_values(data: Matrix) -> Integers:
    """The first sample that has each one's values, even if rounded, rescaled or partly missing."""
    values = data.values[:, np.fmax.reduce(data.values) > np.fmin.reduce(data.values)]
    if values.shape[1] < _MANY_GENES:
        return _first_equal(values)
    profiles = np.nan_to_num(_standardised(_standardised(values.T).T))
    some = slice(None, None, 1 + len(values) // _SAMPLES_MEASURED)
    classes = pd.factorize(data.labels[some])[0]
    distances = cosine_distances(profiles[some])[np.triu(classes[:, None] == classes, 1)]
    radius = _CLOSE * np.median(distances) + 1e-9
    later, earlier = radius_neighbors_graph(profiles, radius, metric="cosine").nonzero()
    firsts = np.arange(len(values))
    np.minimum.at(firsts, later, earlier)
    return firsts


def _first_equal(values: Floats) -> Integers:
    """The first sample that equals each one, unless the genes take so few values that some must."""
    distinct, firsts, positions = np.unique(
        np.nan_to_num(values, nan=np.inf), axis=0, return_index=True, return_inverse=True
    )
    counts = (np.unique(gene, return_counts=True)[1] for gene in distinct.T)
    pairs = max(1, len(distinct) * (len(distinct) - 1))
    chance_of_equal = np.prod([(each * (each - 1)).sum() / pairs for each in counts])
    is_chance = len(distinct) < _FEW or chance_of_equal * len(values) ** 2 / 2 > _RARE
    return np.arange(len(values)) if is_chance else np.asarray(firsts[positions.ravel()])


def _standardised(values: Floats) -> Floats:
    """Each column with a mean of 0 and a standard deviation of 1. A constant one becomes NaN."""
    table = pd.DataFrame(values)
    return np.asarray((table - table.mean()) / table.std())
