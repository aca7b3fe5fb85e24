"""Early releases of Python 3.11, such as Debian 12's, mismatch a group repeated possessively.

That is CPython's issue 106052. A greedy repeat inside an atomic group means the same, and works.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def test_groups_repeat_possessively_only_where_that_is_known_to_be_safe():
    folders = ("extractors", "relctx", "studies", "warehouse")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    found = [file.name for file in files if POSSESSIVE_GROUP.search(file.read_text("utf-8"))]
    assert found == ["blocks.py"]
