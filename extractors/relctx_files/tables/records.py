"""Tables of named, perhaps nested, fields: JSON Lines, JSON arrays and Parquet."""

import json
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from relctx_files.databases import parquet_reader
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import UnpackLimit, UnpackLimitExceeded
from relctx_files.tables.cells import JSON, Cells, as_text, storable
from relctx_files.tables.files import TableFile
from relctx_files.tables.sizes import check_shape, most_cells
from relctx_files.tables.table import BadRow, Table, empty_error, snake_case

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*\]')
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_FIRST_LINE_IS_OBJECT = re.compile(r"\s*\{.*\}[^\S\n]*$", re.MULTILINE)
_LINE = re.compile(r"^.*$", re.MULTILINE)


def is_json(file: TableFile) -> bool:
    return _JSON_START.match(file.text) is not None


def read_json(file: TableFile, wanted: Collection[str] | None, keeps_lists: bool) -> Table:
    """Read JSON Lines or a JSON array. If `wanted` is given, keep only those columns."""
    bad_rows: list[BadRow] = []
    if _FIRST_LINE_IS_OBJECT.match(file.text):
        records = _lines(file.text, bad_rows)
    else:
        records = _sequence(file)
    return _table(file.name, records, wanted, bad_rows, file.encoding_notes, keeps_lists)


def read_parquet(file: TableFile, keeps_lists: bool) -> Table:
    """Read a Parquet file. Row numbers, from 1, are used as line numbers."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "table")
            copy.write_bytes(file.data)
            records = enumerate(_parquet_rows(file, str(copy)), 1)
            return _table(file.name, records, None, [], [], keeps_lists)
    except OSError as error:
        raise InputError(
            f"{file.name}: reading it needs a temporary copy, which cannot be written "
            f"({error.strerror}).\nFree some space, or set TMPDIR to a folder that has room."
        ) from None
    except UnpackLimitExceeded as error:
        raise InputError(f"{file.name}: {error}.") from None
    except Unreadable as error:
        cause = str(error).replace(str(copy), file.name)
        raise InputError(f"{file.name}: {cause}.\nCopy or save the file again.") from None


def _parquet_rows(file: TableFile, copy: str) -> Iterator[object]:
    """Yield each row of the file's `copy`, which DuckDB can open, as a JSON object.

    JSON gives every type the text that DuckDB would print for it. 32-bit floats are cast first,
    because 0.7 would become 0.699999988. Whole numbers lose their ".0", because pandas stores them
    as floats in a column with missing values.
    """
    decoder = json.JSONDecoder(parse_float=lambda text: text.removesuffix(".0"), parse_int=str)
    with parquet_reader(copy, UnpackLimit(len(file.data))) as db:
        table = db.view("parquet")
        check_shape(file.name, *table.shape)
        narrow = [
            name.replace('"', '""') for name, kind, *_ in table.description if kind == "FLOAT"
        ]
        casts = ", ".join(f'"{name}"::VARCHAR::DOUBLE AS "{name}"' for name in narrow)
        selected = f"* REPLACE ({casts})" if casts else "*"
        db.execute(f"SELECT to_json(_row) FROM (SELECT {selected} FROM parquet) AS _row")
        while rows := db.fetchmany(10_000):
            yield from (decoder.decode(row) for (row,) in rows)


def parse_fields(text: str) -> dict[str, str]:
    """Return the fields of the JSON object in a cell, or no fields if it holds something else."""
    try:
        record = JSON.decode(text)
        return dict(_fields(record, "")) if isinstance(record, dict) else {}
    except (ValueError, RecursionError):
        return {}


def _lines(text: str, bad_rows: list[BadRow]) -> Iterator[tuple[int, object]]:
    """Yield each line's number and JSON value. Add invalid lines to `bad_rows`."""
    for number, found in enumerate(_LINE.finditer(text), 1):
        try:
            if line := found[0].strip():
                yield number, JSON.decode(line)
        except (ValueError, RecursionError):
            bad_rows.append(BadRow(number, "it is not valid JSON"))


def _sequence(file: TableFile) -> Iterator[tuple[int, object]]:
    """Parse a JSON array, or a series of objects, into records with their line numbers.

    If two records share a line, all the records are numbered from 1 instead.
    """
    text = file.text.rstrip()
    is_array = text.lstrip().startswith("[")
    position = text.index("[") + 1 if is_array else 0
    end = len(text.removesuffix("]") if is_array else text)
    lines, records = [], []
    line, counted = 1, 0
    while (gap := _BETWEEN_RECORDS.match(text, position)) and gap.end() < end:
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            record, position = JSON.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{file.name}, line {getattr(error, 'lineno', line)}: this is not valid JSON "
                f"({getattr(error, 'msg', 'nested too deeply')}).\nExport the file again."
            ) from None
        lines.append(line)
        records.append(record)
    if is_array and not text.endswith("]"):
        raise InputError(f"{file.name}: the JSON array is cut short.\nExport the file again.")
    if len(set(lines)) < len(lines):
        return enumerate(records, 1)
    return zip(lines, records, strict=True)


def _table(
    name: str,
    records: Iterable[tuple[int, object]],
    wanted: Collection[str] | None,
    bad_rows: list[BadRow],
    notes: list[str],
    keeps_lists: bool,
) -> Table:
    """Gather the records' fields into columns. A record may lack some fields."""
    columns: dict[str, list[str]] = {}
    lines: list[int] = []
    cleaned, filled = Cells(keeps_lists), 0
    for line, record in records:
        if not isinstance(record, dict):
            bad_rows.append(BadRow(line, "it is not a JSON object"))
            continue
        row = record_cells(record, wanted, f"{name}, line {line}")
        if wanted is None and not any(row.values()):
            continue
        for header, text in row.items():
            column = columns.setdefault(header, [])
            if len(column) < len(lines):
                column += [""] * (len(lines) - len(column))
            column.append(cleaned[text])
        lines.append(line)
        filled += len(row)
        check_shape(name, len(lines), len(columns))
        if wanted is None and len(lines) * len(columns) > most_cells(filled):
            raise InputError(
                f"{name}, line {line}: {len(lines):,} records have {len(columns):,} different "
                f"fields, past the limit of {most_cells(filled):,} cells for a table with "
                f"{filled:,} values.\nGive each record the same fields, with any id as a value."
            )
    if not lines and not bad_rows:
        raise empty_error(name)
    for column in columns.values():
        column += [""] * (len(lines) - len(column))
    cells = pd.DataFrame(columns, lines, dtype=object)
    return Table(name, cells, bad_rows, notes + cleaned.notes(name))


def record_cells(
    record: dict[str, Any], wanted: Collection[str] | None, place: str
) -> dict[str, str]:
    """Return the text of each of a record's fields, or of each `wanted` one, by its column."""
    row: dict[str, str] = {}
    for header, cell in _fields(record, ""):
        if (wanted is None or header in wanted) and row.setdefault(header, cell) != cell:
            raise InputError(
                f'{place}: two fields are named "{header}".\nGive each field a name of its own.'
            )
    return row


def _fields(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Yield nested fields under their joined names: `meta.url` becomes `meta_url`.

    A wrapper that MongoDB puts around a value, such as `{"$date": ...}`, adds nothing to the name.
    """
    if isinstance(value, list) and value and all(map(_is_named_value, value)):
        value = {str(item["name"]): item.get("value") for item in value}  # LogUI's metadata.
    if isinstance(value, dict):
        for key, inner in value.items():
            is_wrapper = len(value) == 1 and key.startswith("$")
            yield from _fields(inner, path if is_wrapper else f"{path}.{key}")
    elif not path.startswith(".__index_level_"):  # pandas' row numbers.
        text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else as_text(value)
        yield snake_case(path) or "column", storable(text)


def _is_named_value(item: object) -> bool:
    return isinstance(item, dict) and "name" in item and item.keys() <= {"name", "value"}
