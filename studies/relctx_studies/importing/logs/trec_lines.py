"""The lines of TREC's qrels and runs: fields separated by white space, and comments after `#`."""

import re
from collections.abc import Iterator

from relctx_files.errors import InputError
from relctx_files.tables import TableFile

_LINE = re.compile(r".*\n?")


def trec_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the fields of each line that is not empty or a comment."""
    for number, line in enumerate(_LINE.finditer(text), 1):
        fields = line[0].split()
        if fields and not fields[0].startswith("#"):
            yield number, fields


def refuse_past(most_lines: int, file: TableFile, kind: str) -> None:
    """Refuse a file of more than `most_lines` lines, before any of them is parsed."""
    if (lines := file.text.count("\n")) > most_lines:
        raise InputError(
            f"{file.name}: its {lines:,} lines are past the limit of {most_lines:,} for {kind}.\n"
            "Split it by topic."
        )
