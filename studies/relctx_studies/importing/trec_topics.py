"""TREC's topics files: the classic `<top>` form, and the XML of the Web track."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from relctx_files.errors import InputError
from relctx_files.tables import TableFile

_TOP = re.compile(r"<top(?:\s[^<>]*)?>", re.IGNORECASE)
_FIELD_END = r"(?=</?[a-z][\w-]*(?:\s[^<>]*)?>|\Z)"
"""A classic field has no end tag of its own, and runs to the next tag."""
_NUMBER = re.compile(rf"<num>\s*(?:Number\s*:)?(.*?){_FIELD_END}", re.IGNORECASE | re.DOTALL)
_TITLE = re.compile(
    rf"<(?:\w\w-)?title>\s*(?:Topic\s*:)?(.*?){_FIELD_END}", re.IGNORECASE | re.DOTALL
)
"""CLEF puts the language before the field's name, as in `<EN-title>`."""
_ENTITY = re.compile(r"&#?\w+;")


class ListedQuery(NamedTuple):
    """A topic and its query, as a file gives them. Either may be blank."""

    line: int
    topic: str
    query: str


def is_topics_file(file: TableFile) -> bool:
    return file.is_text and file.text.lstrip().startswith("<")


def read_topics(file: TableFile) -> list[ListedQuery]:
    """Each topic's query: its `<title>` in the classic form, and its `<query>` in XML."""
    topics = list(_classic_topics(file.text) if _TOP.search(file.text) else _xml_topics(file))
    if not topics:
        raise InputError(
            f"{file.name}: it has no <top> or <topic> element.\n"
            "Give --queries a TREC topics file, or a table with the columns topic and query."
        )
    return topics


def _classic_topics(text: str) -> Iterator[ListedQuery]:
    before, *topics = _TOP.split(text)
    line = 1 + before.count("\n")
    for topic in topics:
        yield ListedQuery(line, _field(_NUMBER, topic), _field(_TITLE, topic))
        line += topic.count("\n")


def _field(pattern: re.Pattern[str], topic: str) -> str:
    """Only whole entities are decoded, since these files also hold a bare &, as in "R&D"."""
    found = pattern.search(topic)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), found[1]).strip() if found else ""


def _xml_topics(file: TableFile) -> Iterator[ListedQuery]:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal")
    try:
        root = etree.fromstring(file.text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{file.name}, line {error.lineno}: the XML is broken: {error.msg}.\n"
            "Correct it, or give a table with the columns topic and query."
        ) from None
    for topic in root.iter("topic"):
        number = topic.get("number") or topic.xpath("string(number)")
        query = topic.xpath("string(query)") or topic.xpath("string(title)")
        yield ListedQuery(topic.sourceline, number.strip(), query.strip())
