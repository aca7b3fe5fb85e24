"""Reading any input of `relctx import` as one table, with a row for each judgement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from relctx_files.paths import PathLike
from relctx_files.tables import Table, load, parse_table
from relctx_studies.importing.joining import join
from relctx_studies.importing.logs.events import read_events
from relctx_studies.importing.logs.mapping import read_mapping
from relctx_studies.importing.logs.qrels import grade_by_qrels, is_qrels, read_qrels
from relctx_studies.importing.logs.ratings import is_ratings, read_ratings
from relctx_studies.importing.logs.sessions import is_xml, read_sessions
from relctx_studies.importing.roles import expected_headers
from relctx_studies.importing.times import DateOrder


@dataclass(frozen=True)
class Options:
    """The options of an import, as `relctx.import_judgements` describes them."""

    columns: Mapping[str, str] = field(default_factory=dict)
    relevant: str | None = None
    date_order: DateOrder | None = None
    skip_bad_rows: bool = False
    joins: Sequence[PathLike] = ()
    qrels: PathLike | None = None
    mapping: PathLike | None = None
    features: Sequence[str] = ()
    page_features: PathLike | None = None


def read_judgement_table(path: PathLike, options: Options) -> Table:
    """Read the file, add the columns of the joined tables, and take grades from any qrels."""
    table = _read(path, options)
    for other in options.joins:
        table = join(table, other, options.columns)
    return grade_by_qrels(table, options.qrels, options.columns) if options.qrels else table


def _read(path: PathLike, options: Options) -> Table:
    """Recognise the file's format, and read it with that format's reader."""
    if options.mapping:
        return read_events(load(path), read_mapping(options.mapping), options.date_order)
    if is_ratings(path):
        return read_ratings(path)
    file = load(path)
    if file.is_text and is_xml(file):
        return read_sessions(file)
    if file.is_text and is_qrels(file):
        return read_qrels(file)
    return parse_table(file, expected_headers(options.columns))
