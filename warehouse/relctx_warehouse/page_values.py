"""Storing and reading the values of `--page-features`."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from relctx_warehouse.bulk import batches, insert_with_list, small_cache


@dataclass(frozen=True)
class PageValues:
    """A study's own features of pages. Its length is the number of pages that have a value."""

    pages: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["page", "page_id"]))
    """The id by which the study names each `page`, and the `page_id` that it matches, if any."""
    features: list[str] = field(default_factory=list)
    """The features' names, in alphabetical order."""
    numbers: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 0)))
    """A row for each page and a column for each feature, with NaN where there is no value."""
    labels: dict[str, list[str]] = field(default_factory=dict)
    """For each nominal feature, the sorted texts whose positions its numbers are."""

    def __len__(self) -> int:
        return len(self.pages)


def save_page_values(connection: DuckDBPyConnection, study: str, values: PageValues) -> None:
    if not len(values):
        return
    sql = """
        INSERT INTO _page_features
        SELECT $study, unnest(generate_series(1, len($features))), unnest($features),
            unnest($labels::VARCHAR[][])
    """
    labels = list(map(values.labels.get, values.features))
    connection.execute(sql, {"study": study, "features": values.features, "labels": labels})
    pages = values.pages[["page"]].assign(study=study)
    numbers = pd.DataFrame(values.numbers, pages.index, copy=False)
    insert_with_list(connection, "_described_pages", pages, "numbers", numbers, "DOUBLE")


def load_page_values(connection: DuckDBPyConnection, study: str) -> PageValues:
    """Read a study's values in batches, each straight into its place in the table.

    The pages are in the order of their ids.
    """
    sql = "SELECT feature, labels FROM _page_features WHERE study = ? ORDER BY position"
    features = dict(connection.execute(sql, [study]).fetchall())
    if not features:
        return PageValues()
    sql = """
        SELECT page, page_id, _described_pages.rowid AS stored_at
        FROM _described_pages LEFT JOIN _matches USING (study, page)
        WHERE study = ? ORDER BY page
    """
    pages = connection.execute(sql, [study]).df()
    stored_at = pages.pop("stored_at").to_numpy()
    row_of = np.zeros(stored_at.max() + 1, np.int64)
    row_of[stored_at] = np.arange(len(pages))
    numbers = np.empty((len(pages), len(features)))
    sql = """
        SELECT rowid, unnest(range(len(numbers))) AS position, unnest(numbers) AS number
        FROM _described_pages WHERE study = ?
    """
    with small_cache(connection, *numbers.shape):
        for cells in batches(connection, sql, [study]):
            numbers[row_of[cells["rowid"]], cells["position"]] = cells["number"]
    labels = {name: texts for name, texts in features.items() if texts}
    return PageValues(pages, list(features), numbers, labels)
