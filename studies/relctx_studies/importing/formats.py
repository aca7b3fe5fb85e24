"""Reading any input of `relctx import` as one table, with a row for each judgement."""

from functools import partial

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.tables import Table, TableFile, from_data_frame, parse_table, snake_case
from relctx_studies.importing.joins.joining import join
from relctx_studies.importing.log_files import SOURCE_FILE, LogFiles
from relctx_studies.importing.logs.events import parse_log, read_events
from relctx_studies.importing.logs.mapping import LogMapping, read_mapping
from relctx_studies.importing.logs.qrels import (
    BEIR_HEADERS,
    from_beir,
    grade_by_qrels,
    is_beir,
    is_qrels,
    read_qrels,
)
from relctx_studies.importing.logs.ratings import is_ratings, read_ratings
from relctx_studies.importing.logs.sessions import is_xml, read_sessions
from relctx_studies.importing.options import Options
from relctx_studies.importing.reshaping.name_pattern import NamePattern
from relctx_studies.importing.reshaping.renaming import Renaming
from relctx_studies.importing.reshaping.row_filter import filter_rows
from relctx_studies.importing.reshaping.stacking import stack_grades
from relctx_studies.importing.reshaping.unnesting import (
    nested_texts,
    refuse_nested_grades,
    unnest,
    without_lists,
)
from relctx_studies.importing.roles import OTHER_PARTICIPANT_HEADERS, TOPIC_HEADERS, columns_for

_PAGES_SEARCHED = 10_000


def read_judgement_table(source: LogFiles | pd.DataFrame, options: Options) -> Table:
    """Read the source, stack its grades, add the joined tables, and take grades from any qrels."""
    features = list(map(snake_case, options.features))  # These need codes in place of labels.
    table = _one_judgement_a_row(_read(source, options), options).with_codes(features)
    if options.stack:
        table = stack_grades(table, options.stack)
    for other in options.joins:
        table = join(table, other, options).with_codes(features)
    return grade_by_qrels(table, options.qrels, options.columns) if options.qrels else table


def _read(source: LogFiles | pd.DataFrame, options: Options) -> Table:
    """Read the source, and apply `--rename`, `--name-pattern`, `--unnest` and `--rows`."""
    mapping = read_mapping(options.mapping) if options.mapping else None
    pattern = NamePattern(options.name_pattern) if options.name_pattern else None
    renaming = Renaming(options.rename)
    reshape = partial(_reshaped, renaming=renaming, options=options)
    reader = partial(_read_file, renaming=renaming, options=options, mapping=mapping)
    if isinstance(source, pd.DataFrame):
        if pattern:
            raise InputError("A DataFrame has no file name.\nLeave out `name_pattern`.")
        table = from_data_frame(source, keeps_lists=bool(options.unnest))
        table = reshape(_named(table, renaming, options))
    elif mapping:
        wanted = {SOURCE_FILE}.intersection(map(snake_case, mapping.all_fields))
        table = source.read(reader, wanted, pattern, reshape)
    elif len(source.paths) == 1 and not pattern and is_ratings(source.paths[0]):
        table = reshape(renaming.apply(read_ratings(source.paths[0])))
    else:
        wanted = options.headers | OTHER_PARTICIPANT_HEADERS
        wanted.update(() if "topic" in options.columns else TOPIC_HEADERS)
        table = source.read(reader, wanted, pattern, reshape)
    if mapping:
        mapping = mapping.with_contexts(pattern.columns if pattern else [])
        return read_events(table, mapping, options.date_order)
    return table


def _read_file(
    file: TableFile, renaming: Renaming, options: Options, mapping: LogMapping | None
) -> Table:
    """Recognise the file's format, and read it with that format's reader."""
    if mapping and not (options.rename or options.unnest or options.rows):
        return parse_log(file, mapping, options.has_header)
    if file.is_text and options.has_header and not mapping:
        if is_xml(file):
            return renaming.apply(read_sessions(file))
        if is_qrels(file):
            return renaming.apply(read_qrels(file))
    expected = options.headers.union(renaming.names, map(snake_case, options.unnest))
    table = parse_table(
        file, expected, has_header=options.has_header, keeps_lists=bool(options.unnest)
    )
    return _named(table, renaming, options)


def _named(table: Table, renaming: Renaming, options: Options) -> Table:
    """Rename a table's columns. BEIR's get the names of their roles, unless the user names some."""
    table = renaming.apply(table)
    is_left_to_us = not options.mapping and not any(options.columns.values())
    return from_beir(table) if is_left_to_us and is_beir(table) else table


def _reshaped(table: Table, renaming: Renaming, options: Options) -> Table:
    if table.cells.columns.empty:  # No row is good, which is the error to report.
        return table
    if options.unnest:
        given = [snake_case(name) for names in options.unnest for name in names.split(",")]
        names = [name if name in table.cells else renaming.names.get(name, name) for name in given]
        table = unnest(table, names)
    table = renaming.finish(table)
    if options.rows:
        table = filter_rows(table, options.rows, BEIR_HEADERS | renaming.names)
    return table


def _one_judgement_a_row(table: Table, options: Options) -> Table:
    """Refuse rows that hold several judgements, naming `--unnest`."""
    find = partial(columns_for, table=table, chosen=options.columns)
    grades = options.stack.columns if options.stack else find("relevance")
    grades = [column for column in grades if column in table.cells]
    if not (grades or options.stack or options.qrels or options.joins):
        refuse_nested_grades(table, snake_case(options.columns.get("relevance", "")) or None)
    people = find("participant")
    if not people and "participant" not in options.columns:
        people = [column for column in table.cells if column in OTHER_PARTICIPANT_HEADERS]
    pages = find("page") + find("url")
    # Pages are too many to search them all in every import.
    listed_pages = [name for name in pages if nested_texts(table.cells[name].head(_PAGES_SEARCHED))]
    return without_lists(table, grades + people + listed_pages, skips=options.skip_bad_rows)
