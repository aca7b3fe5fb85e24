import bz2
import csv
import gzip
import io
import json
import lzma
import tempfile
from pathlib import Path

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from relctx_studies.importing.options import Options
from relctx_studies.importing.reading import read_study
from saving import json_lines, parquet, workbook, zipped

TEXT = st.sampled_from(
    ["001", "1.1", "1.10", "F", "=1+1", "NA", "1e5", "a,b", 'x;"y"', "é\tü", "一\n二"]
)
ROW = st.fixed_dictionaries(
    {
        "Page": TEXT,
        "Grade": st.sampled_from([0, 1, 2, None]),
        "User ID": st.sampled_from([1, 2, None]),
        "time": st.sampled_from([0, 1.5, 30, 100.25]),
        "Group": TEXT | st.none(),
    }
)
FIRST = {"Page": "p", "Grade": 2, "User ID": 1, "time": 0, "Group": "g"}


def delimited(rows, delimiter=",", **options):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(FIRST), delimiter=delimiter, **options)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


WAYS = {
    "semicolons": lambda rows: ("Title\n\n" + delimited(rows, ";")).encode("utf-8-sig"),
    "tabs": lambda rows: delimited(rows, "\t", quoting=csv.QUOTE_ALL).encode("utf-16"),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
    "bzip2": lambda rows: bz2.compress(delimited(rows).encode()),
    "zip": lambda rows: zipped({"a.csv": delimited(rows), "__MACOSX/._a.csv": ""}),
    "excel": lambda rows: workbook(
        {"s": [["Title"], list(FIRST), *(list(r.values()) for r in rows)]}
    ),
    "parquet": parquet,
    "json lines": json_lines,
    "xz json lines": lambda rows: lzma.compress(json_lines(rows)),
    "json": lambda rows: json.dumps(rows, indent=1).encode(),
    "json on one line": lambda rows: json.dumps(rows).encode(),
}


def study(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table").write_bytes(data)
        read, _ = read_study(Path(folder, "table"), "s", Options(relevant=">=1"))
    return pd.concat([read.rows.drop(columns="line"), read.contexts], axis="columns")


@settings(max_examples=15)
@given(st.lists(ROW, max_size=8))
def test_a_table_saved_in_any_way_gives_the_same_study(drawn):
    rows = [FIRST, *({name: row[name] for name in FIRST} for row in drawn)]
    clean = study(delimited(rows).encode())
    assert list(clean["page"]) == [row["Page"] for row in rows]
    for way, save in WAYS.items():
        pd.testing.assert_frame_equal(study(save(rows)), clean, obj=way)
