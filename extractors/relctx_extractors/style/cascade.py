"""The CSS cascade and its variables, for html and body."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from tinycss2 import ast

from relctx_extractors.markup.scan import Scan
from relctx_extractors.style.blocks import cut_at_semicolons
from relctx_extractors.style.css import (
    MAX_NESTING,
    Declaration,
    Token,
    Undecidable,
    declarations,
    function_name,
    inside,
    keyword,
    significant,
)
from relctx_extractors.style.selectors import Match, RootMatcher, Specificity
from relctx_extractors.style.sheets import Layer, PageRules

T = TypeVar("T")

_LONGHANDS = {
    "color": ["color"],
    "color-scheme": ["color-scheme"],
    "background-color": ["background-color"],
    "background": ["background-color"],
    "all": ["color", "color-scheme", "background-color"],
}
"""The properties that are followed, by the name of each declaration that sets them."""
_WIDE_KEYWORDS = {"inherit", "initial", "unset", "revert", "revert-layer"}
_MAX_TOKENS = 1000
"""The most tokens in a value once its variables are replaced. Each variable can double them."""


class _Rank(NamedTuple):
    """The strength of a declaration. Of two equal ones, the later wins."""

    important: bool
    is_inline: bool
    layer: tuple[float, ...]
    specificity: Specificity


class _Candidate(NamedTuple):
    rank: _Rank
    is_certain: bool
    declaration: Declaration


class _Registration(NamedTuple):
    """What `@property` says about a variable."""

    inherits: bool
    initial: list[Token] | None


class _Invalid(Exception):
    """A value uses a variable that is not defined, and has no fallback for it."""


class Style:
    """The declarations that apply to one element."""

    def __init__(self, parent: "Style | None", registered: dict[str, _Registration]) -> None:
        self._parent = parent
        self._registered = registered
        self._candidates: defaultdict[str, list[_Candidate]] = defaultdict(list)
        self._variables: dict[str, list[Token] | None] = {}
        self._resolving: list[str] = []
        self._in_cycles: set[str] = set()

    def add(self, block: str, match: Match, layer: tuple[float, ...] | None) -> None:
        """Add a block's declarations. `layer` is the rank of its layer, or None if it is inline."""
        for declaration in _followed_declarations(block):
            name, _, important = declaration
            order = tuple(-place if important else place for place in layer or ())
            rank = _Rank(important, layer is None, order, match.specificity)
            for longhand in _LONGHANDS.get(name, [name]):
                self._candidates[longhand].append(_Candidate(rank, match.is_certain, declaration))

    def value(self, name: str, parse: Callable[[str, list[Token]], T | None]) -> T | str | None:
        """Return a property's value: what `parse` makes of it, or a keyword such as "inherit".

        `parse` is given a declaration's name and value, and returns None if they are invalid. The
        result is None if nothing sets the property. Raise `Undecidable` if the result depends on a
        rule that may or may not apply.
        """
        possible: list[T | str | None] = []
        reverted = set()
        weakest_first = sorted(self._candidates.get(name, []), key=lambda each: each.rank)
        for rank, is_certain, declaration in reversed(weakest_first):
            layer = rank.is_inline, tuple(map(abs, rank.layer))
            found = None if layer in reverted else self._parsed(declaration, parse)
            if found == "revert-layer":
                if not is_certain:
                    raise Undecidable
                reverted.add(layer)
            elif found is not None:
                possible.append(found)
                if is_certain:
                    break
        else:
            possible.append(None)
        if any(found != possible[0] for found in possible):
            raise Undecidable
        return possible[0]

    def _parsed(
        self, declaration: Declaration, parse: Callable[[str, list[Token]], T | None]
    ) -> T | str | None:
        """Parse a declaration. One that is invalid only by its variables counts as "unset"."""
        name, value, _ = declaration
        has_variables = _has_variables(value)
        if has_variables:
            try:
                value = significant(self._substitute(value, 0))
            except _Invalid:
                return "unset"
            if _count_tokens(value, 0) > _MAX_TOKENS:
                raise Undecidable
        if len(value) == 1 and keyword(value[0]) in _WIDE_KEYWORDS:
            return keyword(value[0])
        found = None if name == "all" else parse(name, value)
        return "unset" if found is None and has_variables else found

    def _substitute(self, tokens: list[Token], depth: int) -> list[Token]:
        """Replace each `var()` by its variable's value, or else by its fallback."""
        result: list[Token] = []
        for token in tokens:
            if token.type != "function":
                result.append(token)
            elif token.lower_name != "var":
                arguments = self._substitute(token.arguments, depth + 1)
                result.append(ast.FunctionBlock(0, 0, token.name, arguments))
            else:
                parts = significant(token.arguments)
                value = self._variable(parts[0].value) if parts and keyword(parts[0]) else None
                if value is None and len(parts) < 2:
                    raise _Invalid
                result += self._substitute(parts[2:], depth + 1) if value is None else value
            if len(result) > _MAX_TOKENS or depth * len(self._resolving) > MAX_NESTING:
                raise Undecidable
        return result

    def _variable(self, name: str) -> list[Token] | None:
        """Return a variable's value, or None if it has none or depends on itself."""
        if name in self._resolving:
            self._in_cycles.update(self._resolving[self._resolving.index(name) :])
            return None
        if name not in self._variables:
            if len(self._resolving) > MAX_NESTING:
                raise Undecidable
            self._resolving.append(name)
            try:
                self._variables[name] = self._resolve(name)
            finally:
                self._resolving.pop()
        return self._variables[name]

    def _resolve(self, name: str) -> list[Token] | None:
        inherits, initial = self._registered.get(name, (True, None))
        found = self.value(name, lambda _, tokens: tokens)
        if name in self._in_cycles or found == "initial":
            return initial
        if isinstance(found, list):
            return found
        if self._parent and (inherits or found == "inherit"):
            return self._parent._variable(name)
        return initial


def root_styles(markup: Scan, found: PageRules) -> tuple[Style, Style]:
    """Return the styles of html and body."""
    registered: dict[str, _Registration] = {}
    html = Style(None, registered)
    styles = {"html": html, "body": Style(html, registered)}
    matcher = RootMatcher(markup.html, markup.body, in_quirks_mode=markup.in_quirks_mode)
    for context, block, _ in found.rules:
        if context.registers:
            registered[context.registers] = _registration(block)
        elif matches := matcher.matches(context.selectors):
            layer = _layer_rank(context.layer, found.layers)
            for tag, style in styles.items():
                for is_certain, specificity in matches[tag]:
                    style.add(block, Match(is_certain and context.is_certain, specificity), layer)
    for style, attributes in zip(styles.values(), (markup.html, markup.body), strict=True):
        style.add(attributes.get("style", ""), Match(True, (0, 0, 0)), None)
    return html, styles["body"]


def _followed_declarations(block: str) -> Iterator[Declaration]:
    for part in cut_at_semicolons(block):
        name = part.partition(":")[0].strip().lower()
        if name in _LONGHANDS or name.startswith("--") or "/*" in name:
            yield from declarations(part)


def _layer_rank(layer: Layer, positions: dict[Layer, int]) -> tuple[float, ...]:
    """Rank a layer. A later one is stronger, and a layer's own rules beat those of its parts."""
    return (*(positions[layer[: depth + 1]] for depth in range(len(layer))), math.inf)


def _registration(block: str) -> _Registration:
    values = {name: value for name, value, _ in declarations(block)}
    inherits = "true" in map(keyword, values.get("inherits", []))
    return _Registration(inherits, values.get("initial-value"))


def _has_variables(tokens: list[Token]) -> bool:
    return any(function_name(token) == "var" or _has_variables(inside(token)) for token in tokens)


def _count_tokens(tokens: list[Token], depth: int) -> int:
    if depth > MAX_NESTING:
        raise Undecidable
    return len(tokens) + sum(_count_tokens(inside(token), depth + 1) for token in tokens)
