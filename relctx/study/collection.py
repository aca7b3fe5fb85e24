"""Recognising a test collection with a qrels file for each judge, for `relctx init`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from relctx.contexts.judges.run_files import run_files
from relctx.contexts.prior.reranking import run_lines
from relctx.study.finding import entries
from relctx_files.compression import plain_name
from relctx_files.errors import InputError
from relctx_files.tables import BadRow, TableFile
from relctx_studies.importing.logs.qrels import is_qrels, read_qrels
from relctx_studies.values import natural_order

_QUERIES = re.compile("quer|topic", re.IGNORECASE)
_TEXTS = re.compile("passage|collection|corpus|doc", re.IGNORECASE)
_PEOPLE = re.compile("nist|human|people|gold|official|assessor|reference", re.IGNORECASE)
_LARGEST_EXAMINED = 2**28
"""A file of more bytes holds the documents, and is not read to find that out."""


@dataclass(frozen=True)
class Collection:
    """Qrels files that label some of the same items, and what lies beside them."""

    qrels: list[Path]
    """Their folder, or the files themselves."""
    name_pattern: str
    judges: list[str]
    reference: str | None
    """The judge whose name speaks of people, if there is exactly one."""
    grades: list[str]
    queries: Path | None
    texts: Path | None
    runs: list[Path]

    @classmethod
    def found_in(cls, folder: Path) -> Self | None:
        inside = list(entries(folder))
        for place in [folder, *filter(Path.is_dir, inside)]:
            tables = dict(_qrels_in(place))
            if len(tables) > 1 and _share_items(list(tables.values())):
                break
        else:
            return None
        is_whole_folder = place != folder and list(tables) == list(entries(place))
        others = [path for path in inside if path != place and path not in tables]
        named = [path for path in others if not _QUERIES.search(path.name)]
        texts = next(
            (path for path in named if _TEXTS.search(path.name) and not _is_run(path)), None
        )
        runs = [path for path in others if path != texts and _is_run(path)]
        queries = (path for path in others if path not in (*named, *runs) and path.is_file())
        names = [Path(plain_name(path.name)) for path in tables]
        ending = names[0].suffix if len({name.suffix for name in names}) == 1 else ""
        judges = [name.name.removesuffix(ending) for name in names]
        of_people = [judge for judge in judges if _PEOPLE.search(judge)]
        reference = of_people[0] if len(of_people) == 1 else None
        # A model's stray grade must not move the threshold that is guessed from the grades.
        labels = dict(zip(judges, (table["relevance"] for table in tables.values()), strict=True))
        grades = set(labels[reference] if reference else pd.concat(labels.values())) - {""}
        return cls(
            [place] if is_whole_folder else list(tables),
            "{judge}" + ending,
            judges,
            reference,
            sorted(grades, key=natural_order),
            next(queries, None),
            texts,
            runs,
        )


def _qrels_in(folder: Path) -> Iterator[tuple[Path, pd.DataFrame]]:
    for path in filter(Path.is_file, entries(folder)):
        file = _first_file(path)
        try:
            if file and Path(file.name) == path and is_qrels(file):
                yield path, read_qrels(file).cells
        except InputError:  # A run looks much like qrels, and is refused as such.
            continue


def _share_items(tables: Sequence[pd.DataFrame]) -> bool:
    """Files that label different items are the parts of one judge's work."""
    items = pd.concat(table[["topic", "docno"]].drop_duplicates() for table in tables)
    return bool(items.duplicated().any())


def _is_run(path: Path) -> bool:
    """Whether a file, or the first one in a folder or an archive, is a TREC run."""
    bad_rows: list[BadRow] = []
    try:
        file = _first_file(path)
        return bool(file and next(run_lines(file, bad_rows), None)) and not bad_rows
    except InputError:
        return False


def _first_file(path: Path) -> TableFile | None:
    """The first text file that a path names or holds, if it can be read."""
    if path.is_file() and path.stat().st_size > _LARGEST_EXAMINED:
        return None
    try:
        file = next(run_files([path]))
    except InputError:
        return None
    return file if file.is_text else None
