"""The rules of a page's stylesheets, with the selectors, layers and conditions around each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes

from relctx_extractors.assets import Assets
from relctx_extractors.markup.scan import Stylesheet
from relctx_extractors.style import css
from relctx_extractors.style.blocks import cut_at_braces, cut_at_semicolons
from relctx_extractors.style.conditions import media_holds, media_list_holds, supports_holds
from relctx_extractors.style.css import Token, function_name, keyword, significant, tokenise
from relctx_extractors.style.three_valued_logic import Truth
from relctx_files.errors import Unreadable
from relctx_files.limits import check_size

Layer = tuple[str | int, ...]
"""A cascade layer: its name, after those of the layers around it. An unnamed one has a number."""

_AT_RULE = re.compile(r"\s*@([\w-]*)(.*)", re.DOTALL)
_HTML_COMMENT_MARKS = re.compile(r"^(?:\s*+(?:<!--|-->))+")
_SCOPE = re.compile(r":scope\b", re.IGNORECASE)
_unnamed_layers = count()


class Context(NamedTuple):
    """What surrounds a part of a stylesheet."""

    selectors: tuple[str, ...] = ()
    """The selectors of the style rules that are open, the outermost first."""
    layer: Layer = ()
    is_certain: bool = True
    """False under a condition that only a browser can decide."""
    in_scope: bool = False
    registers: str = ""
    """The variable's name, inside `@property`."""

    def under(self, condition: Truth) -> "Context | None":
        """Return the context inside a condition, or None if it does not hold."""
        if condition is None:
            return self._replace(is_certain=False)
        return self if condition else None

    def around(self, inner: "Context") -> "Context":
        """Return the context of a part of a stylesheet that is imported here."""
        return inner._replace(
            selectors=self.selectors + inner.selectors,
            layer=self.layer + inner.layer,
            is_certain=self.is_certain and inner.is_certain,
        )


class Rule(NamedTuple):
    context: Context
    block: str
    file: str | None
    """The stylesheet against which the rule's URLs are resolved, or None for the page itself."""


class _Import(NamedTuple):
    context: Context
    href: str


class _LayerName(NamedTuple):
    context: Context


_Item = Rule | _Import | _LayerName
_TOP = Context()
_IN_TEMPLATE = Context(selectors=("template",))


@dataclass
class PageRules:
    """A page's rules about colours, backgrounds and variables, in the order of their appearance."""

    rules: list[Rule] = field(default_factory=list)
    layers: dict[Layer, int] = field(default_factory=dict)
    """The position at which each layer was first named."""


def page_rules(stylesheets: list[Stylesheet], assets: Assets) -> PageRules:
    """Read a page's stylesheets and their saved imports. Raise `Unreadable` past the limits."""
    reader = _PageReader(assets)
    first = {sheet: position for position, sheet in reversed(list(enumerate(stylesheets)))}
    last = {sheet: position for position, sheet in enumerate(stylesheets)}
    for position in sorted({*first.values(), *last.values()}):  # Copies between change nothing.
        sheet = stylesheets[position]
        if context := (_IN_TEMPLATE if sheet.in_template else _TOP).under(media_holds(sheet.media)):
            if sheet.href is None:
                reader.read(sheet.text, context, ())
            else:
                reader.follow(sheet.href, context, ())
    return reader.found


class _PageReader:
    """Collects one page's rules. `files` is always the chain of imports that led to a sheet."""

    def __init__(self, assets: Assets) -> None:
        self.found = PageRules()
        self._assets = assets
        self._texts: dict[str, str] = {}
        self._rules = self._characters = 0

    def follow(self, href: str, context: Context, files: tuple[str, ...]) -> None:
        asset = self._assets.find(href, files[-1] if files else None)
        if asset is None or asset.key in files:
            return
        css.check_nesting(len(files))
        if asset.key not in self._texts:
            try:
                check_size(asset.length)
            except Unreadable as error:
                self._assets.refused[asset.key] = str(error)
                raise
            with asset.open() as stream:
                text, _ = decode_stylesheet_bytes(stream.read())
            self._texts[asset.key] = text.replace("\r\n", "\n")
        self.read(self._texts[asset.key], context, (*files, asset.key))

    def read(self, text: str, outer: Context, files: tuple[str, ...]) -> None:
        self._check_limits(text)
        file = files[-1] if files else None
        for item in _parse(text):
            context = item.context if outer is _TOP else outer.around(item.context)
            if isinstance(item, Rule):
                self.found.rules.append(Rule(context, item.block, file))
            elif isinstance(item, _Import):
                self.follow(item.href, context, files)
            else:
                css.check_nesting(len(context.layer))
                for depth in range(len(context.layer)):
                    self.found.layers.setdefault(context.layer[: depth + 1], len(self.found.layers))

    def _check_limits(self, text: str) -> None:
        self._rules += text.count("{") + text.count("@")
        if self._rules > css.MAX_RULES:
            raise Unreadable(f"it has more than the limit of {css.MAX_RULES:,} rules")
        self._characters += css.count_characters(text)
        css.check_characters(self._characters)


@lru_cache(maxsize=32)  # A site's pages share their stylesheets.
def _parse(text: str) -> list[_Item]:
    """Return a stylesheet's imports, its layers, and the rules that a feature may need."""
    items: list[_Item] = []
    opened: list[Context | None] = [_TOP]
    may_import = True
    stray_brace = ""
    for content, brace in cut_at_braces(text):
        context, prelude = opened[-1], ""
        if context is None:
            pass  # Nothing inside this block applies.
        elif context.selectors or context.registers:
            if brace == "{":
                *before, prelude = cut_at_semicolons(content) or [""]
                content = "".join(before)
            if context.registers or _is_wanted(content.lower()):
                items.append(Rule(context, content, None))
        else:
            prelude = stray_brace + content
            if "@" in prelude or "--" in prelude:
                statements, prelude = _leading_statements(prelude, is_last=not brace)
                for statement in statements:
                    items += _statement(statement, context, may_import=may_import)

        stray_brace = ""
        if brace == "{":
            inner = context and _enter(prelude, context)
            if inner and context and inner.layer != context.layer:
                items.append(_LayerName(inner))
            opened.append(inner)
            css.check_nesting(len(opened) - 1)
            may_import = False
        elif len(opened) > 1:
            opened.pop()
        else:
            stray_brace = brace  # It becomes part of the next selector, and makes that invalid.
    return items


def _is_wanted(block: str) -> bool:
    return "color" in block or "background" in block or "--" in block or "all:" in block


def _leading_statements(text: str, *, is_last: bool) -> tuple[list[str], str]:
    """Separate statements such as `@import "a.css";` from the prelude of the block after them."""
    parts = [_HTML_COMMENT_MARKS.sub("", part) for part in cut_at_semicolons(text)]
    for position, part in enumerate(parts):
        if not part.lstrip().startswith("@") or not (part.endswith(";") or is_last):
            return parts[:position], "".join(parts[position:])
    return parts, ""


def _statement(text: str, context: Context, *, may_import: bool) -> Iterator[_Item]:
    name, prelude = _at_rule(text.removesuffix(";"))
    if name == "layer":
        for tokens in css.split_at_commas(significant(tokenise(prelude))):
            yield _LayerName(_in_layer(context, tokens))
    elif name == "import" and may_import:
        yield from _import(significant(tokenise(prelude)), context)


def _import(tokens: list[Token], context: Context) -> Iterator[_Item]:
    """Read `@import URL layer(NAME) supports(CONDITION) MEDIA`, whose last three are optional."""
    if not tokens or not (href := css.url_of(tokens.pop(0))):
        return
    if tokens and "layer" in (keyword(tokens[0]), function_name(tokens[0])):
        context = _in_layer(context, css.inside(tokens.pop(0)))
    supported: Context | None = context
    if tokens and function_name(tokens[0]) == "supports":
        condition = tinycss2.ast.ParenthesesBlock(0, 0, tokens.pop(0).arguments)
        supported = context.under(supports_holds([condition]))
    if inner := supported and supported.under(media_list_holds(tokens)):
        yield _LayerName(inner)
        yield _Import(inner, href)


def _enter(prelude: str, outer: Context) -> Context | None:
    """Return the context inside a block that is being opened, or None if nothing in it applies."""
    prelude = prelude.strip()
    if not prelude.startswith("@"):
        if outer.in_scope:
            prelude = _SCOPE.sub("&", prelude)
        return Context((*outer.selectors, prelude), *outer[1:]) if prelude else None
    name, prelude = _at_rule(prelude)
    if name == "media":
        return outer.under(media_holds(prelude))
    if name == "container":
        return outer.under(None)
    if name not in ("supports", "layer", "scope", "property"):
        return None
    tokens = significant(tokenise(prelude))
    if name == "supports":
        return outer.under(supports_holds(tokens))
    if name == "layer":
        return None if "," in tokens else _in_layer(outer, tokens)
    if name == "property":
        return outer._replace(registers=prelude.strip())
    root = tinycss2.serialize(css.inside(tokens[0])) if tokens else ""
    selectors = (*outer.selectors, root or "body")
    return outer._replace(selectors=selectors, is_certain=False, in_scope=True)


def _at_rule(text: str) -> tuple[str, str]:
    """Return an at-rule's name and the rest of its prelude."""
    found = _AT_RULE.match(text)
    return (found[1].lower(), found[2]) if found else ("", "")


def _in_layer(context: Context, name: list[Token]) -> Context:
    parts = [token.value for token in name if token.type == "ident"] or [next(_unnamed_layers)]
    return context._replace(layer=(*context.layer, *parts))
