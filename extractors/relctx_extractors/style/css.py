"""The style rules that apply to a page on a 1280 x 800 screen.

tinycss2 would take longer over a page's stylesheets than everything else together. So a regular
expression cuts them into rules, and tinycss2 parses only the few blocks that a feature asks about.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

from relctx_extractors.assets import Assets
from relctx_extractors.markup.scan import Stylesheet
from relctx_files.errors import Unreadable
from relctx_files.limits import check_size

WINDOW_WIDTH = 1280
WINDOW_HEIGHT = 800

Token = Any
"""One of tinycss2's component values."""

_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
"""A CSS string.

In this pattern and those below, no repetition of a possessive group may fail partway, because
Python 3.11.2 then matches wrongly. Atomic groups would be safe, but take memory for each
repetition.
"""
_BARE_URL = r"""\((?<=url\()[^"'()]*+\)"""
_COMMENT = r"/\*.*?(?:\*/|\Z)"
_UP_TO_BRACE = re.compile(
    rf"""((?:[^{{}}"'\\/(]++|{_STRING}|{_BARE_URL}|{_COMMENT}|\\.?|[/(])*+)([{{}}]|\Z)""", re.DOTALL
)
_COMMENT_OR_STRING = re.compile(rf"({_STRING}|{_BARE_URL})|{_COMMENT}|<!--|-->", re.DOTALL)
_WANTED = re.compile(r"color|background|--", re.IGNORECASE)
_MEDIA_FEATURE = re.compile(r"\(\s*([\w-]+)\s*(:|[<>]=?)\s*([^()]*?)\s*\)")
_MEDIA_LENGTH = re.compile(r"(\d*\.?\d+)(px|r?em)?")
_SCREEN = {"orientation": "landscape", "prefers-color-scheme": "light", "hover": "hover"}


class Rule(NamedTuple):
    selector: str
    block: str
    file: str | None
    """The stylesheet against which the rule's URLs are resolved, or None for the page itself."""


class Declaration(NamedTuple):
    name: str
    value: list[Token]
    important: bool


def page_rules(stylesheets: list[Stylesheet], assets: Assets) -> list[Rule]:
    """Return the rules about colours and backgrounds in cascade order, following saved imports."""
    visited: set[str] = set()

    def read(sheet: Stylesheet, file: str | None) -> Iterator[Rule]:
        if not _matches_screen(sheet.media):
            return
        text = sheet.text
        if sheet.href is not None:
            asset = assets.find(sheet.href, file)
            if asset is None or asset.key in visited:
                return
            file = asset.key
            visited.add(file)
            try:
                check_size(asset.length)
            except Unreadable as error:
                assets.refused[file] = str(error)
                return
            with asset.open() as stream:
                text = stream.read().decode("utf-8-sig", "replace").replace("\r\n", "\n")
        imports, rules = _split(text)
        for imported in imports:
            yield from read(imported, file)
        yield from (Rule(selector, block, file) for selector, block in rules)

    return [rule for sheet in stylesheets for rule in read(sheet, None)]


@lru_cache(maxsize=1024)
def declarations(block: str) -> list[Declaration]:
    nodes = tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True)
    return [
        Declaration(
            node.name if node.name.startswith("--") else node.lower_name,
            [token for token in node.value if token.type != "whitespace"],
            node.important,
        )
        for node in nodes
        if node.type == "declaration"
    ]


def image_variables(rules: list[Rule]) -> dict[str, str]:
    """Return the URLs in the page's own CSS variables. SingleFile keeps its images in them."""
    return {
        name: url
        for rule in rules
        if rule.file is None and "--" in rule.block and "url(" in rule.block
        for name, value, _ in declarations(rule.block)
        if name.startswith("--") and len(value) == 1 and (url := _url(value[0]))
    }


def background_urls(block: str, variables: Mapping[str, str]) -> list[str]:
    lower = block.lower()
    if "background" not in lower or not ("url(" in lower or (variables and "var(" in lower)):
        return []
    return [
        url
        for declaration in declarations(block)
        if declaration.name in ("background", "background-image")
        for token in declaration.value
        if (url := _url(token) or variables.get(_variable(token)))
    ]


def is_variable(token: Token) -> bool:
    return bool(token.type == "function" and token.lower_name == "var")


def _variable(token: Token) -> str:
    """Return the name inside `var(--name)`, or "" for any other token."""
    if not is_variable(token):
        return ""
    return next((part.value for part in token.arguments if part.type == "ident"), "")


def _url(token: Token) -> str | None:
    if token.type == "url":
        return str(token.value)
    if token.type == "function" and token.lower_name == "url":
        return next((part.value for part in token.arguments if part.type == "string"), None)
    return None


@lru_cache(maxsize=32)  # A site's pages share their stylesheets.
def _split(text: str) -> tuple[list[Stylesheet], list[tuple[str, str]]]:
    """Return a stylesheet's imports, and the selector and block of each rule that may be needed."""
    imports: list[Stylesheet] = []
    rules: list[tuple[str, str]] = []
    opened: list[str | None] = [""]
    for content, brace in _UP_TO_BRACE.findall(text):
        if "/*" in content or "<!--" in content:
            content = _COMMENT_OR_STRING.sub(lambda found: found[1] or " ", content)
        prelude = ""
        if brace == "{":
            content, _, prelude = content.rpartition(";")
        if opened[-1]:
            if _WANTED.search(content):
                rules.append((opened[-1], content))
        elif len(opened) == 1 and "@import" in content.lower():
            imports += _imports(content)
        if brace == "{":
            opened.append(_enter(prelude.strip(), opened[-1]))
        elif len(opened) > 1:
            opened.pop()
    return imports, rules


def _enter(prelude: str, outer: str | None) -> str | None:
    """Return the selector that applies inside a block that is being opened.

    It is "" in a group such as `@media`, and None where no rule applies. A nested rule gets the
    prefix "&", because it styles something other than its parent.
    """
    if outer is None or not prelude:
        return None
    if not prelude.startswith("@"):
        return f"& {prelude}" if outer else prelude
    prelude = prelude.lower()
    if prelude.startswith("@media"):
        return outer if _matches_screen(prelude.removeprefix("@media")) else None
    is_group = prelude.startswith(("@supports", "@layer"))
    return outer if is_group and not prelude.startswith("@supports not") else None


def _imports(statements: str) -> Iterator[Stylesheet]:
    for rule in tinycss2.parse_stylesheet(statements, skip_whitespace=True):
        if rule.type == "at-rule" and rule.lower_at_keyword == "import":
            tokens = [token for token in rule.prelude if token.type != "whitespace"]
            if tokens:
                href = tokens[0].value if tokens[0].type == "string" else _url(tokens[0])
                media = " ".join(tinycss2.serialize([token]) for token in tokens[1:])
                yield Stylesheet(media, href=href)


@lru_cache(maxsize=256)
def _matches_screen(media: str) -> bool:
    return any(_query_holds(query) for query in media.lower().split(","))


def _query_holds(query: str) -> bool:
    words = set(_MEDIA_FEATURE.sub(" ", query).split())
    holds = words <= {"not", "only", "and", "all", "screen"} and all(
        _feature_holds(*feature) for feature in _MEDIA_FEATURE.findall(query)
    )
    return holds != ("not" in words)


def _feature_holds(name: str, relation: str, value: str) -> bool:
    """Evaluate one media feature for the window. An unsupported feature counts as false."""
    size = {"width": WINDOW_WIDTH, "height": WINDOW_HEIGHT}.get(name.rpartition("-")[2])
    length = _MEDIA_LENGTH.fullmatch(value)
    if size is None or length is None:
        return _SCREEN.get(name) == value
    pixels = float(length[1]) * (16 if length[2] in ("em", "rem") else 1)
    if size == pixels:
        return relation not in ("<", ">")
    if size > pixels:
        return name.startswith("min-") or relation.startswith(">")
    return name.startswith("max-") or relation.startswith("<")
