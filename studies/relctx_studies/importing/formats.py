"""Reading any input of `relctx import` as one table, with a row for each judgement."""

from functools import partial
from typing import TypeAlias

import pandas as pd

from relctx_files.tables import Table, TableFile, from_data_frame, parse_table, snake_case
from relctx_studies.importing.joining import join
from relctx_studies.importing.log_files import SOURCE_FILE, LogFiles
from relctx_studies.importing.logs.events import parse_log, read_events
from relctx_studies.importing.logs.mapping import read_mapping
from relctx_studies.importing.logs.qrels import (
    from_beir,
    grade_by_qrels,
    is_beir,
    is_qrels,
    read_qrels,
)
from relctx_studies.importing.logs.ratings import is_ratings, read_ratings
from relctx_studies.importing.logs.sessions import is_xml, read_sessions
from relctx_studies.importing.options import Options
from relctx_studies.importing.roles import OTHER_PARTICIPANT_HEADERS
from relctx_studies.importing.stacking import stack_grades

Source: TypeAlias = LogFiles | pd.DataFrame


def read_judgement_table(source: Source, options: Options) -> Table:
    """Read the source, stack its grades, add the joined tables, and take grades from any qrels."""
    table = _with_needed_codes(_read(source, options), options)
    if options.stack:
        table = stack_grades(table, options.stack)
    for other in options.joins:
        table = _with_needed_codes(join(table, other, options), options)
    return grade_by_qrels(table, options.qrels, options.columns) if options.qrels else table


def _with_needed_codes(table: Table, options: Options) -> Table:
    """Put a statistics file's codes in place of its labels in features."""
    return table.with_codes(list(map(snake_case, options.features)))


def _read(source: Source, options: Options) -> Table:
    mapping = read_mapping(options.mapping) if options.mapping else None
    if isinstance(source, pd.DataFrame):
        table = from_data_frame(source)
    elif mapping:
        reader = partial(parse_log, mapping=mapping, has_header=options.has_header)
        table = source.read(reader, {SOURCE_FILE}.intersection(map(snake_case, mapping.all_fields)))
    elif len(source.paths) == 1 and is_ratings(source.paths[0]):
        table = read_ratings(source.paths[0])
    else:
        wanted = options.headers | OTHER_PARTICIPANT_HEADERS
        table = source.read(partial(_read_file, options=options), wanted)
    if mapping:
        return read_events(table, mapping, options.date_order)
    return from_beir(table) if is_beir(table) and not any(options.columns.values()) else table


def _read_file(file: TableFile, options: Options) -> Table:
    """Recognise the file's format, and read it with that format's reader."""
    if file.is_text and options.has_header:
        if is_xml(file):
            return read_sessions(file)
        if is_qrels(file):
            return read_qrels(file)
    return parse_table(file, options.headers, has_header=options.has_header)
