"""Tables of named, perhaps nested, fields: JSON Lines, JSON arrays and Parquet."""

import json
import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import duckdb

from relctx_files.errors import InputError
from relctx_files.limits import UnpackLimit, UnpackLimitExceeded
from relctx_files.tables.files import TableFile
from relctx_files.tables.table import BadRow, Table, as_text, empty_error, snake_case

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*\]')
_BETWEEN_RECORDS = re.compile(r"[\s,]*")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Numbers stay as they were written, so that the ids 1.1 and 1.10 stay apart.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str)


def is_json(file: TableFile) -> bool:
    return _JSON_START.match(file.text) is not None


def read_json(file: TableFile, wanted: Collection[str] | None) -> Table:
    """Read JSON Lines or a JSON array. If `wanted` is given, keep only those columns."""
    bad_rows: list[BadRow] = []
    first_line = file.text.strip().partition("\n")[0]
    if first_line.startswith("{") and first_line.rstrip().endswith("}"):
        records = _lines(file.text, bad_rows)
    else:
        records = _sequence(file)
    return _table(file.name, records, wanted, bad_rows, file.encoding_notes)


def read_parquet(file: TableFile) -> Table:
    """Read a Parquet file. Row numbers, from 1, are used as line numbers.

    Rows pass through JSON, which gives every type the text that DuckDB would print for it. 32-bit
    floats are cast first, because 0.7 would become 0.699999988. Whole numbers lose their ".0",
    because pandas stores them as floats in a column with missing values.
    """
    config: dict[str, Any] = {"threads": 1, "autoinstall_known_extensions": False}
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config=config) as db:
        path = os.path.join(folder, "table")
        with open(path, "wb") as copy:
            copy.write(file.data)
        try:
            sizes = "SELECT coalesce(sum(total_uncompressed_size), 0) FROM parquet_metadata(?)"
            UnpackLimit(len(file.data)).spend(db.execute(sizes, [path]).fetchall()[0][0])
            columns = db.execute("FROM read_parquet(?) LIMIT 0", [path]).description
            narrow = [column[0].replace('"', '""') for column in columns if column[1] == "FLOAT"]
            casts = ", ".join(f'"{name}"::VARCHAR::DOUBLE AS "{name}"' for name in narrow)
            selected = f"* REPLACE ({casts})" if casts else "*"
            table = f"SELECT {selected} FROM read_parquet(?)"
            rows = db.execute(f"SELECT to_json(_row) FROM ({table}) AS _row", [path]).fetchall()
        except UnpackLimitExceeded as error:
            raise InputError(f"{file.name}: {error}.") from None
        except duckdb.Error as error:
            cause = str(error).splitlines()[0].replace(path, file.name)
            raise InputError(
                f"{file.name}: it is damaged or cut short ({cause}).\nCopy or save the file again."
            ) from None
    decoder = json.JSONDecoder(parse_float=lambda text: text.removesuffix(".0"), parse_int=str)
    records = enumerate((decoder.decode(row) for (row,) in rows), 1)
    return _table(file.name, records, None, [], [])


def parse_fields(text: str) -> dict[str, str]:
    """Return the fields of the JSON object in a cell, or no fields if it holds something else."""
    try:
        record = _DECODER.decode(text)
        return dict(_fields(record, "")) if isinstance(record, dict) else {}
    except (ValueError, RecursionError):
        return {}


def _lines(text: str, bad_rows: list[BadRow]) -> Iterator[tuple[int, object]]:
    """Yield each line's number and JSON value. Add invalid lines to `bad_rows`."""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield number, _DECODER.decode(line)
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
            record, position = _DECODER.raw_decode(text, gap.end())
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
) -> Table:
    rows = {}
    for line, record in records:
        if not isinstance(record, dict):
            bad_rows.append(BadRow(line, "it is not a JSON object"))
            continue
        row: dict[str, str] = {}
        for header, cell in _fields(record, ""):
            if (wanted is None or header in wanted) and row.setdefault(header, cell) != cell:
                raise InputError(
                    f'{name}, line {line}: two fields are named "{header}".\n'
                    "Give each field a name of its own."
                )
        if wanted is not None or any(row.values()):
            rows[line] = row
    if not rows and not bad_rows:
        raise empty_error(name)
    return Table.of_records(name, rows, bad_rows, notes)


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
        yield snake_case(path) or "column", _LONE_SURROGATE.sub("\ufffd", text)


def _is_named_value(item: object) -> bool:
    return isinstance(item, dict) and "name" in item and item.keys() <= {"name", "value"}
