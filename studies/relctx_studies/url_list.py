"""The table of `relctx extract --urls`: which file was saved from which URL."""

from collections.abc import Sequence

from relctx_extractors.errors import InputError
from relctx_extractors.folders import PageFile, PathLike
from relctx_extractors.urls import typed_url
from relctx_studies.matching import FileIndex
from relctx_warehouse.tables import BadRow, read_table, refuse_bad_rows


def read_url_list(path: PathLike, files: Sequence[PageFile]) -> tuple[dict[str, str], list[str]]:
    """The URL of each listed file, by source, and notes on the rows that were of no use."""
    table = read_table(path, ["file", "url"])
    for column in ("file", "url"):
        if column not in table.cells:
            raise InputError(
                f'{table.path}: there is no column "{column}". '
                f"Its columns are: {', '.join(table.cells.columns)}.\n"
                "Give --urls a table with the columns file and url."
            )
    index = FileIndex((position, file.name, file.source) for position, file in enumerate(files))
    listed = table.cells.loc[table.cells["url"] != "", ["file", "url"]]
    urls: dict[str, str] = {}
    bad_rows, unmatched = list(table.bad_rows), []
    for line, name, url in listed.itertuples():
        match = index.find(name)
        if typed_url(url) is None:
            bad_rows.append(BadRow(line, f'"{url}" is not a URL'))
        elif match is None:
            unmatched.append(f'"{name}" on line {line}')
        elif match.page_id is None:
            bad_rows.append(BadRow(line, f'"{name}": {match.reason}'))
        elif urls.setdefault(files[match.page_id].source, url) != url:
            bad_rows.append(BadRow(line, f'"{name}" has another URL on an earlier line'))
    refuse_bad_rows(table.path, bad_rows, "Mend the table, then extract again.")
    notes = list(table.notes)
    if unmatched:
        notes.append(
            f"{table.path}: {len(unmatched)} of {len(listed)} rows name none of these pages, "
            f"such as {unmatched[0]}."
        )
    return urls, notes
