"""Write the tables of docs/features.md from the catalogue."""

import argparse
from pathlib import Path

from relctx_extractors.catalogue import CATALOGUE, Category

PAGE = Path(__file__).parent.parent / "docs" / "features.md"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rules, marker, _ = PAGE.read_text("utf-8").partition("from the catalogue. -->\n")
    lines = []
    for category in Category:
        features = [feature for feature in CATALOGUE if feature.category is category]
        lines += ["", f"## {category} ({len(features)})", "", "| Column | Meaning |", "|---|---|"]
        lines += [f"| `{feature.name}` | {feature.description} |" for feature in features]
    PAGE.write_text(rules + marker + "\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
