"""The codes behind the labels of columns that become one: of several files, or of `--stack`."""

from collections.abc import Sequence

from relctx_files.tables import Table
from relctx_studies.values import are_numbers, natural_order


def shared_codes(columns: Sequence[tuple[Table, str]]) -> dict[str, str] | None:
    """Each label's code, from the lowest. It is empty if the columns' labels have no one order.

    Return None if a column shows codes and no labels, as one does that is labelled only at its
    ends. The others must then show their codes too.
    """
    for table, column in columns:
        if column in table.cells and column not in table.codes:
            texts = set(table.cells[column].unique()) - {""}
            if texts:
                return None if are_numbers(texts) else {}
    pairs = {pair for table, column in columns for pair in table.codes.get(column, {}).items()}
    codes = dict(sorted(pairs, key=lambda pair: natural_order(pair[1])))
    return codes if len(set(codes.values())) == len(pairs) else {}
