"""`--rename`: new names for a file's columns."""

from collections.abc import Mapping

from relctx_files.errors import InputError
from relctx_files.tables import Table, no_column_error, snake_case


class Renaming:
    """Renames columns wherever they first appear: in any of the files, or through `--unnest`."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.names = {snake_case(old): snake_case(new) for old, new in given.items()}
        self._unused = dict(self.names)
        if not all([*self.names, *self.names.values()]):
            raise InputError("--rename needs two names.\nWrite it as in --rename answer=relevance")

    def apply(self, table: Table) -> Table:
        """Rename the columns of one file."""
        for column in table.cells:
            self._unused.pop(column, None)
        return _renamed(table, self.names)

    def finish(self, table: Table) -> Table:
        """Rename the columns that no file had, and refuse an old name that has never appeared."""
        for old in self._unused:
            if old not in table.cells:
                raise no_column_error(table.path, old, "--rename", table.cells)
        return _renamed(table, self._unused)


def _renamed(table: Table, names: Mapping[str, str]) -> Table:
    if not names:
        return table
    holders: dict[str, str] = {}
    for column in table.cells:
        name = names.get(column, column)
        if holders.setdefault(name, column) != column:
            other = name if name in (column, holders[name]) else column
            raise InputError(
                f'{table.path}: the columns {holders[name]} and {column} would both be "{name}".\n'
                f"Give one of them another name, as in --rename {other}=other_{name}"
            )
    return table.renamed(names)
