"""Write docs/study.schema.json from the specification of a study file."""

from pathlib import Path

from relctx.study.specification import json_schema

if __name__ == "__main__":
    path = Path(__file__).parent.parent / "docs" / "study.schema.json"
    path.write_text(json_schema(), "utf-8", newline="\n")
