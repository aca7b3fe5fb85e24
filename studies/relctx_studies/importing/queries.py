"""Reading the file of `--queries`, and finding its topics among a study's."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from relctx_files.errors import InputError
from relctx_files.paths import PathLike
from relctx_files.tables import (
    BadRow,
    Table,
    TableFile,
    from_data_frame,
    load,
    parse_table,
    refuse_bad_rows,
)
from relctx_studies.importing.grades.relevance import shortened
from relctx_studies.importing.roles import TOPIC_HEADERS
from relctx_studies.importing.trec_topics import ListedQuery, is_topics_file, read_topics
from relctx_studies.values import natural_order, spelling_key, without_padding
from relctx_warehouse.judgements import Study

log = logging.getLogger("relctx")

_TOPIC_HEADERS = (*TOPIC_HEADERS, "topic_number", "number", "num", "id")
_QUERY_HEADERS = ("query", "query_text", "question", "text", "title")
_FORMS = (
    "Give --queries a table with the columns topic and query, two columns without a header, or a "
    "TREC topics file."
)


def read_queries(source: PathLike | pd.DataFrame, study: Study, notes: list[str]) -> pd.DataFrame:
    """Each `topic` and `query`, with the study's spelling of its topics."""
    column = study.roles.get("topic") or study.roles.get("query")
    if column is None:
        raise InputError(
            f"Study {study.name} has no topics, so --queries cannot be matched to it.\n"
            "Name their column with --column topic=NAME."
        )
    name, rows = _listed_queries(source, column, notes)
    queries = pd.DataFrame(rows, columns=list(ListedQuery._fields), dtype=object)
    queries["query"] = [" ".join(query.split()) for query in queries["query"]]
    bad_rows = [
        BadRow(line, "it names no topic") for line in queries["line"][queries["topic"] == ""]
    ]
    refuse_bad_rows(name, bad_rows, "Give each query its topic.")
    queries = queries.loc[queries["query"] != "", ["topic", "query"]].drop_duplicates()
    if queries.empty:
        raise InputError(f"{name}: it holds no query.\n{_FORMS}")

    topics = study.contexts[column][study.judged.index].dropna().unique().tolist()
    found = queries_of(topics, queries)
    lacking = sorted(set(topics).difference(found["topic"]), key=natural_order)
    if found.empty:
        raise InputError(
            f'{name}: none of its topics, such as "{queries["topic"].iloc[0]}", is in the '
            f"study's column {column}, which has: {shortened(lacking)}.\n"
            "Give the file of these topics, or name another column with --column topic=NAME."
        )
    if lacking:
        counted = f"{len(lacking)} of the study's {len(topics)} topics"
        log.warning(f"{name} has no query for {counted}: {shortened(lacking)}.")
    is_unjudged = ~queries["topic"].map(_topic_key).isin(set(map(_topic_key, topics)))
    return pd.concat([found, queries[is_unjudged]], ignore_index=True)


def known_language(name: str | None) -> str | None:
    """The value of `--language`, which is refused if no stems or stop words are known for it."""
    if name is None:
        return None
    from relctx_extractors.match.language import LANGUAGES  # It loads ICU.

    if name.lower() not in LANGUAGES:
        raise InputError(f'--language is "{name}".\nGive one of: {", ".join(LANGUAGES)}.')
    return name.lower()


def queries_of(topics: Iterable[str], queries: pd.DataFrame) -> pd.DataFrame:
    """Each `topic` of these with each `query` that `queries` lists for it.

    Another spelling serves only if the topic's own is not listed. TREC's topic 051 is 51 in qrels.
    """
    by_spelling, by_key = defaultdict(list), defaultdict(list)
    for topic, query in zip(queries["topic"], queries["query"], strict=True):
        by_spelling[topic].append(query)
        by_key[_topic_key(topic)].append(query)
    rows = [
        (topic, query)
        for topic in topics
        for query in dict.fromkeys(by_spelling[topic] or by_key[_topic_key(topic)])
    ]
    return pd.DataFrame(rows, columns=["topic", "query"], dtype=object)


def _topic_key(topic: str) -> str:
    return without_padding(spelling_key(topic))


def _listed_queries(
    source: PathLike | pd.DataFrame, topic_column: str, notes: list[str]
) -> tuple[str, list[ListedQuery]]:
    """The source's name, and its rows."""
    topic_headers = (topic_column, *_TOPIC_HEADERS) if topic_column != "query" else _TOPIC_HEADERS
    if isinstance(source, pd.DataFrame):
        table = from_data_frame(source)
    else:
        file = load(source)
        if is_topics_file(file):
            return file.name, read_topics(file)
        table = _parsed(file, topic_headers)
    filled = [name for name, cells in table.cells.items() if cells.any()]
    columns = _named_columns(table, topic_headers) or filled
    if len(columns) != 2:
        raise InputError(f"{table.path}: its topics and queries cannot be told apart.\n{_FORMS}")
    refuse_bad_rows(table.path, table.bad_rows, _FORMS)
    notes += (f"{table.path}: {note}" for note in table.notes)
    return table.path, [ListedQuery(*row) for row in table.cells[columns].itertuples()]


def _parsed(file: TableFile, topic_headers: tuple[str, ...]) -> Table:
    """Parse a table. Its first row is a header only if that names the topic and the query."""
    with suppress(InputError):  # The reader refuses data as a header. Any other fault recurs below.
        table = parse_table(file, {*topic_headers, *_QUERY_HEADERS})
        if _named_columns(table, topic_headers):
            return table
    return parse_table(file, (), has_header=False)


def _named_columns(table: Table, topic_headers: tuple[str, ...]) -> list[str] | None:
    """The columns of the topic and of the query, if their headers say so."""
    topic = next((name for name in topic_headers if name in table.cells), None)
    query = next((name for name in _QUERY_HEADERS if name in table.cells and name != topic), None)
    return [topic, query] if topic and query else None
