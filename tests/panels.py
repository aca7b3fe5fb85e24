"""Synthetic studies with several judges."""

import numpy as np
import pandas as pd

import relctx

FEATURES = ["meaning", "clarity", "words"]


def draw(seed=0, topics=20, size=60):
    """Items whose true relevance goes with meaning and clarity, and not with words."""
    rng = np.random.default_rng(seed)
    items = pd.DataFrame(rng.normal(size=(topics * size, 3)).round(3), columns=FEATURES)
    items["page"] = [f"d{number}" for number in items.index]
    items["topic"] = [f"t{number // size}" for number in items.index]
    items["truth"] = items["meaning"] + 0.8 * items["clarity"] + rng.normal(size=len(items))
    return items


def graded(items, judge, noise=0.7, shift=0, seed=0):
    """One judge's grades from 0 to 3. `shift` may have a value for each item."""
    rng = np.random.default_rng([seed, *judge.encode()])
    seen = items["truth"] + shift + rng.normal(0, noise, len(items))
    return items[["page", "topic"]].assign(judge=judge, grade=np.searchsorted([-1, 0.3, 1.5], seen))


def store(*labels, items=None, **options):
    if items is not None:
        options["page_features"] = items[["page", *FEATURES]]
    options = {"relevant": ">=2", "study": "labels"} | options
    relctx.import_judgements(pd.concat(labels, ignore_index=True), **options)


def write_runs(items, folder, systems=5, depth=10):
    """A file for each system. A higher number follows true relevance more closely."""
    folder.mkdir()
    rng = np.random.default_rng(1)
    for system in range(systems):
        scored = items.assign(score=system * items["truth"] + rng.normal(0, 3, len(items)))
        top = scored.sort_values("score", ascending=False).groupby("topic").head(depth)
        lines = (f"{row.topic} Q0 {row.page} 1 {row.score} s{system}\n" for row in top.itertuples())
        (folder / f"s{system}.txt").write_text("".join(lines))
    return folder


def audit(reference="judge=people", **options):
    """The table of a run, indexed by the judge and by what else makes a row."""
    key = {"agreement": "measure", "bias": "feature", "systems": "system"}
    table = relctx.audit_judges(reference, **{"resamples": 999, "jobs": 1} | options)
    return table.set_index(["judge", key[options.get("show", "agreement")]]).sort_index()


def stored(view):
    """The latest run's rows of a view."""
    return relctx.query(f"from {view} where run_id = (select max(run_id) from runs)")
