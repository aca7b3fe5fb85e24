"""Compare the estimated page heights with Chromium's. This needs the `render` extra."""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

import relctx
from scripts.timing import verdict


def heights(pages: Path, db: Path, layout: str) -> pd.Series:
    relctx.extract_pages(pages, db=db, render=layout == "rendered")
    stored = relctx.query("from features join pages using (page_id)", db=db).set_index("source")
    return stored.loc[stored["layout"] == layout, "page_height"]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder or archive of saved pages")
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "heights.duckdb")
        estimated, rendered = (heights(pages, db, layout) for layout in ("estimated", "rendered"))
    correlation = estimated.corr(rendered, method="spearman")
    print(f"{len(rendered)} of {len(estimated)} pages rendered; Spearman's rho {correlation:.3f}")
    print(f"Median of estimated over rendered height: {(estimated / rendered).median():.2f}")
    return verdict(correlation >= 0.8, "a rank correlation of at least 0.8")


if __name__ == "__main__":
    sys.exit(not main())
