"""The CSS cascade, for the only two elements that the features ask about: html and body."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import cssselect2

from relctx_extractors.markup.scan import Attributes
from relctx_extractors.style.css import Declaration, Rule, declarations

_INLINE_SPECIFICITY = (1_000_000, 0, 0)
_SELECTOR = re.compile(r"(?>(?:[^,(]++|\([^()]*+\))+)")  # One of a comma-separated list.
_FIRST_NAME = re.compile(r"[.#:]?[\w-]+|[*\[]")


def root_styles(
    html: Attributes, body: Attributes, rules: list[Rule]
) -> tuple[list[Declaration], list[Declaration]]:
    """Return the declarations that apply to html and to body, each list with the weakest first."""
    if not rules and "style" not in html and "style" not in body:
        return [], []
    root = Element("html", html)
    SubElement(root, "body", body)
    html_element = cssselect2.ElementWrapper.from_html_root(root)
    body_element = next(html_element.iter_children())

    candidates = list(_candidates(rules, html, body))
    return _cascade(html_element, html, candidates), _cascade(body_element, body, candidates)


def _candidates(rules: list[Rule], *elements: Attributes) -> Iterator[tuple[Any, str]]:
    """Yield the selectors that could match html or body, with their blocks.

    Only these are compiled, because compiling a selector is slow.
    """
    names = {"html", "body", ":root", "*", "["}
    for attributes in elements:
        names.update(f".{name}" for name in attributes.get("class", "").split())
        names.update(f"#{name}" for name in attributes.get("id", "").split())
    for rule in rules:
        for text in _SELECTOR.findall(rule.selector):
            compounds = text.replace(">", " ").split()
            if 1 <= len(compounds) <= 2 and all(_begins_with(part, names) for part in compounds):
                yield from ((selector, rule.block) for selector in _compile(text))


def _begins_with(compound: str, names: set[str]) -> bool:
    found = _FIRST_NAME.match(compound)
    return found is not None and (found[0] in names or found[0].lower() in ("html", "body"))


def _cascade(
    element: Any, attributes: Attributes, candidates: list[tuple[Any, str]]
) -> list[Declaration]:
    blocks = [
        (selector.specificity, block) for selector, block in candidates if selector.test(element)
    ]
    blocks.append((_INLINE_SPECIFICITY, attributes.get("style", "")))
    ranked = [
        ((declaration.important, specificity), declaration)
        for specificity, block in blocks
        for declaration in declarations(block)
    ]
    return [declaration for _, declaration in sorted(ranked, key=lambda pair: pair[0])]


@lru_cache(maxsize=1024)
def _compile(selector: str) -> list[Any]:
    try:
        compiled = cssselect2.compile_selector_list(selector)
    except cssselect2.SelectorError:  # Browsers drop what they cannot parse, too.
        return []
    return [selector for selector in compiled if selector.pseudo_element is None]
