"""Write the tables of docs/features.md from the catalogue."""

import argparse
from pathlib import Path

from relctx_extractors.catalogue import CATALOGUE, Category
from relctx_extractors.match_catalogue import MATCH_FEATURES
from relctx_extractors.optional_catalogue import OPTIONAL

PAGE = Path(__file__).parent.parent / "docs" / "features.md"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rules, marker, _ = PAGE.read_text("utf-8").partition("from the catalogue. -->\n")
    optional = OPTIONAL | {Category.MATCH: MATCH_FEATURES}
    lines = []
    for category in Category:
        if features := optional.get(category):
            lines += ["", f"## {category} ({len(features)}, optional)", ""]
            lines += ["| Column | Meaning | After |", "|---|---|---|"]
            lines += [
                f"| `{each.name}` | {each.description} | {each.source} |" for each in features
            ]
        else:
            features = tuple(feature for feature in CATALOGUE if feature.category is category)
            lines += ["", f"## {category} ({len(features)})", ""]
            lines += ["| Column | Meaning |", "|---|---|"]
            lines += [f"| `{each.name}` | {each.description} |" for each in features]
    PAGE.write_text(rules + marker + "\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
