"""Compare the estimated page heights with Chromium's. This needs the `render` extra."""

from pathlib import Path

import pandas as pd

import relctx
from scripts.running import Verdicts, run, verdict


def heights(pages: Path, layout: str) -> pd.Series:
    relctx.extract_pages(pages, render=layout == "rendered")
    stored = relctx.query("from features join pages using (page_id)").set_index("source")
    return stored.loc[stored["layout"] == layout, "page_height"]


def main(pages: Path) -> Verdicts:
    """PAGES is a folder or archive of saved pages."""
    estimated, rendered = heights(pages, "estimated"), heights(pages, "rendered")
    correlation = estimated.corr(rendered, method="spearman")
    print(f"{len(rendered)} of {len(estimated)} pages rendered; Spearman's rho {correlation:.3f}")
    print(f"Median of estimated over rendered height: {(estimated / rendered).median():.2f}")
    yield verdict(correlation >= 0.8, "a rank correlation of at least 0.8")


if __name__ == "__main__":
    run(main)
