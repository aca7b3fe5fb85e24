"""The addresses of the background images in CSS."""

from collections.abc import Iterator, Mapping

from relctx_extractors.style.blocks import cut_at_semicolons
from relctx_extractors.style.css import (
    Declaration,
    Token,
    declarations,
    function_name,
    significant,
    split_at_commas,
    url_of,
)
from relctx_extractors.style.sheets import Rule


def image_variables(rules: list[Rule]) -> dict[str, str]:
    """Return the URLs in the page's own CSS variables. SingleFile keeps its images in them."""
    return {
        name: url
        for rule in rules
        if rule.file is None and "--" in rule.block and "url(" in rule.block
        for name, value, _ in _declarations_with("url(", rule.block)
        if name.startswith("--") and len(value) == 1 and (url := _image_url(value[0]))
    }


def background_urls(block: str, variables: Mapping[str, str]) -> list[str]:
    """Return the addresses of the background images that a block of declarations names."""
    lower = block.lower()
    if "background" not in lower:
        return []
    if not ("url(" in lower or "image-set(" in lower or (variables and "var(" in lower)):
        return []
    return [
        url
        for name, value, _ in _declarations_with("background", block)
        if name in ("background", "background-image")
        for token in value
        if (url := _image_url(token) or variables.get(_variable(token)))
    ]


def _declarations_with(text: str, block: str) -> Iterator[Declaration]:
    """Parse only the declarations that hold some text, which saves most of the work."""
    for part in cut_at_semicolons(block):
        if text in part.lower():
            yield from declarations(part)


def _variable(token: Token) -> str:
    """Return the name inside `var(--name)`, or "" for any other token."""
    if function_name(token) != "var":
        return ""
    return next((part.value for part in token.arguments if part.type == "ident"), "")


def _image_url(token: Token) -> str | None:
    """Return the address in `url()`, or that of the lowest resolution in `image-set()`."""
    if function_name(token) not in ("image-set", "-webkit-image-set"):
        return None if token.type == "string" else url_of(token)
    options = [option for option in split_at_commas(significant(token.arguments)) if option]
    return url_of(min(options, key=_resolution)[0]) if options else None


def _resolution(option: list[Token]) -> float:
    return next((part.value for part in option if part.type == "dimension"), 1)
