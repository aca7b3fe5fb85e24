"""TREC Session track XML, and THUIR's variant, in which searchers scored their own clicks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from relctx_files.errors import InputError
from relctx_files.tables import BadRow, Table, TableFile, snake_case
from relctx_studies.importing.times.parsing import DateOrder, Time, read_time

MOST_BYTES = 128 * 2**20
"""The limit of one file. Its tree of elements takes several times as much memory."""

_XML_START = re.compile(r"\s*<(?:[?!]|[\w:-]+[^>\n]*>\s*<)")
_ID_TAG = re.compile(r"clueweb\d+id|id|docno")
_KNOWN_ATTRIBUTES = ("num", "starttime", "endtime", "userid")


def is_xml(file: TableFile) -> bool:
    return _XML_START.match(file.text) is not None


def read_sessions(file: TableFile) -> Table:
    """Read the log as a table with a row for each click.

    A session runs from its start to the last time that is logged in it.
    """
    if len(file.data) > MOST_BYTES:
        raise InputError(
            f"{file.name}: it is past the limit of {MOST_BYTES // 2**20} MiB for a file of XML.\n"
            "Split its sessions among several files, and import their folder."
        )
    root, line_of = _parse(file) if "<session" in file.text else (Element("none"), {})
    clicks = [each for session in root.iter("session") for each in _clicks(session)]
    if not clicks:
        raise InputError(
            f"{file.name}: this XML has no <session> with a <click>.\n"
            "Give a log in the TREC Session track's format, or a table."
        )
    lines = [line_of[click] for click, _ in clicks]
    if len(set(lines)) < len(lines):  # Some clicks share a line, so number them instead.
        lines = list(range(1, len(clicks) + 1))
    records, bad_rows = {}, []
    for line, (_, row) in zip(lines, clicks, strict=True):
        if row["docno"] or row["url"]:
            records[line] = row
        else:
            reason = f"the click is on rank {row['rank']}, which is not among its query's results"
            bad_rows.append(BadRow(line, reason))
    table = Table.of_records(file.name, records, bad_rows, file.encoding_notes)
    return replace(table, cells=table.cells.loc[:, table.cells.any()])


def _parse(file: TableFile) -> tuple[Element, dict[Element, int]]:
    """Parse the XML, and record the line of each click.

    expat is used because lxml loses count of lines after 65,535. The declared charset is ignored:
    the text is already decoded, and THUIR's log declares one that XML does not know.
    """
    parser, builder = expat.ParserCreate("utf-8"), TreeBuilder()
    lines = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = builder.start(tag, attributes)
        if tag == "click":
            lines[element] = parser.CurrentLineNumber

    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(file.text.encode(), True)
        return builder.close(), lines
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(
            f"{file.name}, line {error.lineno}: this is not valid XML: {cause}.\n"
            "Correct that line, or copy the file again if it is cut short."
        ) from None


def _clicks(session: Element) -> Iterator[tuple[Element, dict[str, str]]]:
    """Yield each click of a session, with its row of the table."""
    topic = session.find("topic")
    topic_attributes = {} if topic is None else dict(topic.attrib)
    logged = (each.get(name, "") for each in session.iter() for name in ("starttime", "endtime"))
    times = {text: time for text in logged if (time := _time(text))}
    shared = {
        "session": session.get("num", ""),
        "participant": session.get("userid", ""),
        # The 2011 track numbers no topics, and its qrels go by session.
        "topic": topic_attributes.get("num", session.get("num", "")),
        "session_start": session.get("starttime") or min(times, key=times.__getitem__, default=""),
        "session_end": max(times, key=times.__getitem__, default=""),
        "satisfaction": _score(session, "satisfaction"),
    }
    for name, value in (topic_attributes | dict(session.attrib)).items():
        if name not in _KNOWN_ATTRIBUTES:
            shared.setdefault(snake_case(name), value.strip())

    for interaction in session.iter("interaction"):
        results = {result.get("rank", "").strip(): result for result in interaction.iter("result")}
        for click in interaction.iter("click"):
            rank = click.findtext("rank", "").strip()
            docno, url = _page(results.get(rank))
            if (clicked := _page(click)[0]) and clicked != docno:
                docno, url = clicked, dict(map(_page, results.values())).get(clicked, "")
            row = {
                "docno": docno,
                "url": url,
                "relevance": _score(click, "annotation"),
                "time": click.get("starttime", "").strip(),
                "query": interaction.findtext("query", "").strip(),
                "query_satisfaction": _score(interaction, "query_satisfaction"),
                "rank": rank,
                "dwell_time": _dwell_time(click),
            }
            yield click, shared | row


def _dwell_time(click: Element) -> str:
    """The seconds from a click's start to its end, or a blank if they are unknown."""
    start, end = _time(click.get("starttime", "")), _time(click.get("endtime", ""))
    if start and end and start.kind == end.kind and start <= end:
        return f"{end.seconds - start.seconds:f}"
    return ""


def _page(element: Element | None) -> tuple[str, str]:
    """The id and URL of a result or a click."""
    if element is None:
        return "", ""
    ids = (child.text or "" for child in element if _ID_TAG.fullmatch(child.tag))
    return next(ids, "").strip(), element.findtext("url", "").strip()


def _score(element: Element, tag: str) -> str:
    """The `score` attribute of the element's child `tag`, or a blank."""
    found = element.find(tag)
    return "" if found is None else str(found.get("score", "")).strip()


def _time(text: str) -> Time | None:
    return read_time(text.strip(), DateOrder.DMY) if text else None
