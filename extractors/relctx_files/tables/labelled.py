"""Files whose values may have labels: SPSS's .sav and .zsav, and Stata's .dta."""

import io
from dataclasses import replace
from typing import Any

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.extras import require_extra
from relctx_files.tables.cells import as_text
from relctx_files.tables.data_frames import from_data_frame
from relctx_files.tables.files import SPSS_STARTS, TableFile
from relctx_files.tables.sizes import check_shape
from relctx_files.tables.table import Table, empty_error


def read_labelled(file: TableFile, is_matrix: bool) -> Table:
    """Read the cases, numbered from 1. Values that the file declares missing become blanks.

    A variable shows its value labels if every value has a label of its own. A scale that is
    labelled only at its ends keeps its numbers.
    """
    frame, metadata = _cases(file)
    if frame.empty:
        raise empty_error(file.name)
    table = from_data_frame(frame, file.name)
    cells, codes, titles = table.cells.copy(), {}, {}
    for variable, column in zip(frame.columns, table.cells.columns, strict=True):
        if title := metadata.column_names_to_labels.get(variable):
            titles[column] = [title]
        if not (declared := metadata.variable_value_labels.get(variable)):
            continue
        labels = {as_text(code): as_text(label) for code, label in declared.items()}
        in_order = map(as_text, sorted(frame[variable].dropna().unique()))
        present = set(cells[column].unique()) - {""}
        used = {code: labels.get(code, "") for code in in_order if code in present}
        if used and len(set(used.values()) - {""}) == len(present):
            cells[column] = cells[column].map({"": "", **used}).astype(object)
            codes[column] = {label: code for code, label in used.items()}
    if is_matrix:
        cells.columns = frame.columns
    return replace(table, cells=cells, titles=titles, codes=codes)


def _cases(file: TableFile) -> tuple[pd.DataFrame, Any]:
    program = "SPSS" if file.data.startswith(SPSS_STARTS) else "Stata"
    require_extra("spss", f"{file.name}: reading a file of {program}")
    import pyreadstat

    read = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        _, metadata = read(io.BytesIO(file.data), metadataonly=True)
        check_shape(file.name, metadata.number_rows or 0, metadata.number_columns or 0)
        return read(io.BytesIO(file.data), user_missing=False)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        UnicodeError,
        OverflowError,
    ) as error:
        raise InputError(
            f"{file.name}: this {program} file is damaged or cut short ({error}).\n"
            "Copy or save the file again."
        ) from None
