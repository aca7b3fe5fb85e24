"""Pages that are analysed together get their sizes and colours by one method.

A browser's measures and the estimates differ so much that a mixture would show as an effect.
"""

import json
import logging
from collections.abc import Mapping

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx_extractors.catalogue import Value

log = logging.getLogger("relctx")

RENDERED_FEATURES = (
    *("page_width", "page_height", "page_area_pct"),
    *("image_area_pct", "image_mean_width", "image_mean_height", "bg_image_area_pct"),
    *("color_foreground", "color_background"),
)
"""The features that a browser measures otherwise than the estimate does."""


def estimates_json(features: Mapping[str, Value] | None) -> str | None:
    """What is stored of a page's features as they were before it was rendered."""
    return json.dumps({name: features[name] for name in RENDERED_FEATURES}) if features else None


def with_one_layout(connection: DuckDBPyConnection, pages: pd.DataFrame) -> pd.DataFrame:
    """Give all `pages` their estimates, unless every web page among them was rendered."""
    layouts = pages["layout"].value_counts()
    if len(layouts) < 2:
        return pages
    sql = "SELECT page_id, estimates FROM _pages WHERE estimates IS NOT NULL"
    stored = dict(connection.execute(sql).fetchall())
    rendered = pages.loc[pages["layout"] == "rendered", "page_id"]
    if stored.keys() >= set(rendered):
        outcome = "estimated for all"
        estimates = pd.DataFrame([json.loads(stored[each]) for each in rendered], rendered.index)
    else:  # Format 6 stored no estimates beside a browser's measures.
        outcome = "left out"
        estimates = pd.DataFrame(index=pages.index[pages["layout"].notna()])
    log.warning(
        f"Only {layouts['rendered']} of {layouts.sum()} web pages were rendered, so sizes and "
        f"colours are {outcome}. To use the browser's, extract them all with --render."
    )
    names = list(RENDERED_FEATURES)
    sizes = {name: float for name in names if not name.startswith("color_")}
    types = dict.fromkeys(names, object) | sizes
    pages = pages.astype(types).copy()  # The copy joins the columns that `astype` splits.
    pages.loc[estimates.index, names] = estimates.reindex(columns=names).astype(types)
    return pages.assign(layout=pages["layout"].replace("rendered", "estimated"))
