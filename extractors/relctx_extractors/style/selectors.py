"""Whether selectors match the only two elements that the features ask about: html and body.

cssselect2 parses the selectors and tests their simple parts. This module joins the parts, because
cssselect2 has no `&` for nested rules, and no answer "not known" for `:has()`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement

import cssselect2
from cssselect2 import parser
from cssselect2.compiler import CompiledSelector
from tinycss2 import ast

from relctx_extractors.markup.scan import Attributes
from relctx_extractors.style.css import (
    FOREIGN_PREFIXES,
    MAX_NESTING,
    Token,
    function_name,
    inside,
    keyword,
    significant,
    split_at_commas,
    tokenise,
)
from relctx_extractors.style.three_valued_logic import Truth, all_hold, any_holds, negate

Specificity = tuple[int, ...]
Node = Any
"""A part of a selector, as cssselect2 parses it."""

_PARENT = "-relctx-parent"
"""The pseudo-class that stands for `&`."""
_NEVER_ON_ROOTS = (
    "autofill default fullscreen host host-context in-range indeterminate invalid modal open "
    "optional out-of-range placeholder-shown popover-open required valid -webkit-any-link "
    "-webkit-autofill -webkit-full-screen"
)
_STATES: dict[str, Truth] = {
    **dict.fromkeys(_NEVER_ON_ROOTS.split(), False),
    "defined": True,
    "empty": False,
    "dir": None,
}
"""Whether html and body have the pseudo-classes that cssselect2 cannot test."""

_ESCAPE = re.compile(r"\\([0-9a-fA-F]{1,6})\s?|\\(.)", re.DOTALL)
_BRACKETED = re.compile(r"""\([^()"']*+\)|\[(?>(?:[^\[\]"']++|"[^"]*+"|'[^']*+')*)\]""")
_NAME = re.compile(r"(?<![:\w-])[\w-]+|[.#][\w-]+")
_NOT_IN_NAMES = re.compile(r"[^\w-]")


class Match(NamedTuple):
    is_certain: bool
    specificity: Specificity


class _Outcome(NamedTuple):
    """What a list of selectors matches."""

    matches: dict[str, list[Match]]
    """The selectors that may match, for each of html, head and body."""
    specificity: Specificity
    """The greatest specificity in the list, which `&` has in a nested rule."""


class RootMatcher:
    """Tests selectors on one page's html and body."""

    def __init__(self, html: Attributes, body: Attributes, *, in_quirks_mode: bool) -> None:
        self._attributes = {"html": html, "head": {}, "body": body}
        self._in_quirks_mode = in_quirks_mode
        self._outcomes: dict[tuple[str, ...], _Outcome | None] = {}
        self._names = set(self._attributes)
        for attributes in (html, body):
            self._names.update(f".{_plain(name)}" for name in attributes.get("class", "").split())
            self._names.add(f"#{_plain(attributes.get('id', ''))}")

    def matches(self, selectors: tuple[str, ...]) -> dict[str, list[Match]]:
        """Return the matches of a rule, by tag. It is given with the rules that it is nested in."""
        outcome = self._outcome(selectors) if self._may_match(selectors[-1]) else None
        return outcome.matches if outcome else {}

    def _may_match(self, text: str) -> bool:
        """Rule out the selectors that need a tag, class or id which html and body lack.

        This leaves very few of a page's selectors to be parsed, which is slow.
        """
        if "\\" in text:
            text = _ESCAPE.sub(_unescape, text)
        if "(" in text or "[" in text:
            text = _BRACKETED.sub("", _BRACKETED.sub("", text))
            if "(" in text or "[" in text:
                return True
        return any(map(self._names.issuperset, map(_NAME.findall, text.lower().split(","))))

    def _outcome(self, selectors: tuple[str, ...]) -> _Outcome | None:
        """Return what a rule matches, or None if it or a rule around it is invalid."""
        if selectors not in self._outcomes:
            is_nested = len(selectors) > 1
            parent = self._outcome(selectors[:-1]) if is_nested else _Outcome({}, (0, 0, 0))
            parsed = _parse_list(selectors[-1], is_nested=is_nested)
            self._outcomes[selectors] = parent and parsed and self._test_list(*parsed, parent)
        return self._outcomes[selectors]

    def _test_list(self, trees: list[Node], is_valid: Truth, parent: _Outcome) -> _Outcome:
        specificities = [_specificity(tree, parent.specificity) for tree in trees]
        matches = {}
        for tag in self._attributes:
            strongest: dict[bool, Specificity] = {}
            for tree, specificity in zip(trees, specificities, strict=True):
                holds = all_hold([is_valid, self._test(tree, tag, parent)])
                if holds is not False:
                    strongest[bool(holds)] = max(specificity, strongest.get(bool(holds), ()))
            matches[tag] = [Match(*pair) for pair in strongest.items()]
        return _Outcome(matches, max(specificities, default=(0, 0, 0)))

    def _test(self, node: Node, tag: str, parent: _Outcome) -> Truth:
        match node:
            case parser.CompoundSelector():
                return all_hold(self._test(part, tag, parent) for part in node.simple_selectors)
            case parser.LocalNameSelector():
                return bool(node.lower_local_name == tag)
            case parser.CombinedSelector():
                is_sibling = node.combinator in "+~"
                if tag == "html" or (is_sibling and tag == "head"):
                    return False
                left = self._test(node.left, "head" if is_sibling else "html", parent)
                return all_hold([left, self._test(node.right, tag, parent)])
            case parser.MatchesAnySelector() | parser.SpecificityAdjustmentSelector():
                return any_holds(self._test(tree, tag, parent) for tree in _alternatives(node))
            case parser.NegationSelector():
                found = any_holds(self._test(tree, tag, parent) for tree in _alternatives(node))
                return negate(found)
            case parser.RelationalSelector():  # `:has()` asks about the page's other elements.
                return None
            case parser.ClassSelector():
                return self._folded(node.class_name) in self._classes[tag]
            case parser.IDSelector():
                return self._folded(node.ident) == self._folded(self._attributes[tag].get("id", ""))
            case parser.PseudoClassSelector() | parser.FunctionalPseudoClassSelector():
                if node.name == _PARENT:
                    return any_holds(m.is_certain or None for m in parent.matches.get(tag, []))
                if node.name in _STATES:
                    return _STATES[node.name]
        compiled = _compile(node)
        return compiled and bool(compiled.test(self._elements[tag]))

    def _folded(self, name: str) -> str:
        return name.lower() if self._in_quirks_mode else name

    @cached_property
    def _classes(self) -> dict[str, set[str]]:
        return {
            tag: set(self._folded(attributes.get("class", "")).split())
            for tag, attributes in self._attributes.items()
        }

    @cached_property
    def _elements(self) -> dict[str, Any]:
        root = Element("html", self._attributes["html"])
        SubElement(root, "head")
        SubElement(root, "body", self._attributes["body"])
        wrapper = cssselect2.ElementWrapper.from_html_root(root)
        return {element.local_name: element for element in wrapper.iter_subtree()}


def is_valid_selector(tokens: list[Token]) -> Truth:
    """Return whether Chromium accepts a selector, or None if it has an unfamiliar pseudo-class."""
    return _parse(tokens)[1]


@lru_cache(maxsize=4096)
def _parse_list(text: str, *, is_nested: bool) -> tuple[list[Node], Truth] | None:
    """Parse a list of selectors. Return None if one is invalid, as that spoils the whole rule."""
    trees, validities = [], []
    for tokens in split_at_commas(tokenise(text)):
        if is_nested and _is_relative(tokens):
            tokens = [*tokenise("& "), *tokens]
        tree, is_valid = _parse(list(_without_ampersands(tokens, is_nested)))
        if is_valid is False:
            return None
        validities.append(is_valid)
        if tree:
            trees.append(tree)
    return trees, all_hold(validities)


def _parse(tokens: list[Token]) -> tuple[Node | None, Truth]:
    """Return a selector's tree, if it can match html or body, and whether it is valid."""
    pseudos = [token for before, token in pairwise(tokens) if before == ":" and token != ":"]
    names = [keyword(token) or function_name(token) for token in pseudos]
    if any(name.startswith(FOREIGN_PREFIXES) for name in names):
        return None, False
    if any(first == ":" and second == ":" for first, second in pairwise(tokens)):
        return None, True  # It selects a pseudo-element. cssselect2 knows only some of them.
    if (
        sum(token in (">", "+", "~") or token.type == "whitespace" for token in tokens)
        > MAX_NESTING
    ):
        return None, True  # It selects an element far inside the body.
    try:
        [selector] = parser.parse(tokens)
    except (ValueError, AttributeError):  # cssselect2 raises the latter for `a|`.
        return None, False
    if selector.pseudo_element:
        return None, True
    is_familiar = all(
        name in _STATES or name == _PARENT or _is_known(f":{token.serialize()}")
        for name, token in zip(names, pseudos, strict=True)
        if name not in ("is", "where", "not", "has")
    )
    return selector.parsed_tree, is_familiar or None


def _is_relative(tokens: list[Token]) -> bool:
    """Return whether a nested selector has an unwritten `&` before it."""
    words = significant(tokens)
    return bool(words) and (words[0] in (">", "+", "~") or not _has_ampersand(words))


def _has_ampersand(tokens: list[Token]) -> bool:
    return any(token == "&" or _has_ampersand(inside(token)) for token in tokens)


def _without_ampersands(tokens: list[Token], is_nested: bool) -> Iterator[Token]:
    for token in tokens:
        if token == "&":
            yield from tokenise(f":{_PARENT}" if is_nested else ":where(:root)")
        elif token.type == "function":
            arguments = list(_without_ampersands(token.arguments, is_nested))
            yield ast.FunctionBlock(0, 0, token.name, arguments)
        else:
            yield token


def _specificity(node: Node, of_parent: Specificity) -> Specificity:
    match node:
        case parser.CombinedSelector():
            return _total(_specificity(part, of_parent) for part in (node.left, node.right))
        case parser.CompoundSelector():
            return _total(_specificity(part, of_parent) for part in node.simple_selectors)
        case parser.MatchesAnySelector() | parser.NegationSelector():
            inner = (_specificity(tree, of_parent) for tree in _alternatives(node))
            return max(inner, default=(0, 0, 0))
        case parser.PseudoClassSelector() if node.name == _PARENT:
            return of_parent
    return tuple(node.specificity)


def _total(specificities: Iterable[Specificity]) -> Specificity:
    return tuple(map(sum, zip((0, 0, 0), *specificities, strict=True)))


def _alternatives(node: Node) -> list[Node]:
    return [selector.parsed_tree for selector in node.selector_list]


@lru_cache(maxsize=4096)
def _compile(node: Node) -> Any:
    """Compile a simple selector. Return None if cssselect2 cannot test it."""
    try:
        return CompiledSelector(parser.Selector(parser.CompoundSelector([node])))
    except (cssselect2.SelectorError, NotImplementedError, AttributeError, SyntaxError):
        return None


@lru_cache(maxsize=256)
def _is_known(pseudo_class: str) -> bool:
    [selector] = parser.parse(tokenise(pseudo_class))
    return _compile(selector.parsed_tree.simple_selectors[0]) is not None


def _plain(name: str) -> str:
    """Return a class or id in the form in which `_may_match` compares names."""
    return _NOT_IN_NAMES.sub("_", name.lower())


def _unescape(found: re.Match[str]) -> str:
    return _plain(found[2] or chr(min(int(found[1], 16), 0x10FFFF)))
