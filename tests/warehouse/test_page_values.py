import duckdb
import numpy as np
import pandas as pd

import relctx
from relctx_warehouse import bulk, migrations, schema
from relctx_warehouse.connection import reading
from relctx_warehouse.judgements import load_study
from relctx_warehouse.page_values import load_page_values


def test_cells_of_an_older_format_keep_their_values_labels_and_gaps():
    cells = [
        ("s", "a", "kind", None, "news"),
        ("s", "a", "size", 1.5, None),
        ("s", "b", "kind", None, "blog"),
        ("s", "c", "size", 1e300, None),
        ("t", "a", "size", 0.0, None),
    ]
    with duckdb.connect() as connection:
        for step in migrations.STEPS[:6]:
            schema.run_script(connection, step, **schema.feature_columns())
        connection.executemany("INSERT INTO _page_values VALUES (?, ?, ?, ?, ?)", cells)
        migrations.migrate(connection, 6)
        sql = "SELECT * EXCLUDE (page_id) FROM custom_features ORDER BY ALL"
        assert connection.execute(sql).fetchall() == cells
        values = load_page_values(connection, "s")
    assert (values.features, values.labels) == (["kind", "size"], {"kind": ["blog", "news"]})
    np.testing.assert_array_equal(values.numbers, [[1, 1.5], [0, np.nan], [np.nan, 1e300]])


def test_a_study_that_is_read_in_several_batches_is_whole(here, monkeypatch):
    monkeypatch.setattr(bulk, "_VECTORS_AT_ONCE", 1)
    rng = np.random.default_rng(0)
    pages = [f"d{number}" for number in rng.permutation(5000)]
    features = pd.DataFrame(rng.normal(size=(5000, 3)), pages, ["x", "y", "z"])
    features.iloc[::7, 1] = np.nan
    late = [None] * 4000 + ["a", "b"] * 500
    rows = pd.DataFrame({"page": pages, "relevant": [0, 1] * 2499 + [None, 1], "late": late})
    relctx.import_judgements(rows, page_features=features.rename_axis("page"), db=here / "db")
    with reading(here / "db") as connection:
        study = load_study(connection, "dataframe")
    assert study.rows["page"].tolist() == pages
    assert study.judged["relevant"].sum() == 2500
    assert study.contexts["late"].fillna("").tolist() == [text or "" for text in late]
    assert study.page_values.pages["page"].tolist() == sorted(pages)
    np.testing.assert_array_equal(study.page_values.numbers, features.sort_index())


def test_the_cache_is_small_only_while_a_large_table_is_read():
    sql = "SELECT current_setting('memory_limit')"
    with duckdb.connect() as connection:
        before = connection.execute(sql).fetchall()
        with bulk.small_cache(connection, 10**6, 100):
            assert connection.execute(sql).fetchall() == [("108.7 MiB",)]
        assert connection.execute(sql).fetchall() == before
