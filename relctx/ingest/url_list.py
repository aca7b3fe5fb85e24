"""The table of `relctx extract --urls`: which file was saved from which URL."""

import logging
from collections.abc import Sequence

from relctx_extractors.sources.saved import PageLocation
from relctx_extractors.urls import typed_url
from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import BadRow, read_table, refuse_bad_rows
from relctx_studies.matching.indexes import NameIndex

log = logging.getLogger("relctx")

_ADVICE = "Fix the table, then extract again."


class UrlList:
    """The rows of a `--urls` table, checked when it is read."""

    def __init__(self, path: PathLike) -> None:
        table = read_table(path, ["file", "url"])
        for column in ("file", "url"):
            if column not in table.cells:
                raise InputError(
                    f'{table.path}: there is no column "{column}". '
                    f"Its columns are: {', '.join(table.cells.columns)}.\n"
                    "Give --urls a table with the columns file and url."
                )
        self._notes = table.notes
        self._path = table.path
        self._rows = table.cells.loc[table.cells["url"] != "", ["file", "url"]]
        invalid = [
            BadRow(line, f'"{url}" is not a URL')
            for line, url in self._rows["url"].items()
            if typed_url(url) is None
        ]
        refuse_bad_rows(table.path, table.bad_rows + invalid, _ADVICE)

    def assign(self, locations: Sequence[PageLocation]) -> dict[str, str]:
        """Return the URL of each listed page, by source. Warn about rows that match no page."""
        index = NameIndex(dict(enumerate(locations)))
        urls: dict[str, str] = {}
        bad_rows, unmatched = [], []
        for line, name, url in self._rows.itertuples():
            match = index.find(name)
            if match is None:
                unmatched.append(f'"{name}" on line {line}')
            elif match.page_id is None:
                bad_rows.append(BadRow(line, f'"{name}": {match.reason}'))
            elif urls.setdefault(locations[match.page_id].source, url) != url:
                bad_rows.append(BadRow(line, f'"{name}" has another URL on an earlier line'))
        refuse_bad_rows(self._path, bad_rows, _ADVICE)
        for note in self._notes:
            log.warning(note)
        if unmatched:
            log.warning(
                f"{self._path}: {len(unmatched)} of {len(self._rows)} rows name none of these "
                f"pages, such as {unmatched[0]}."
            )
        return urls
