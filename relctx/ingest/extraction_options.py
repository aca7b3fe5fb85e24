"""Checking the options that say what an extraction reads and measures."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from relctx.arguments import Texts, as_names, require_one_of
from relctx.parallel import Workers
from relctx.parallel.pool import stream
from relctx_extractors.catalogue import Category
from relctx_extractors.kinds import HTML_ONLY, INCLUDED_BY, Kinds
from relctx_extractors.optional_catalogue import OPTIONAL
from relctx_extractors.records import STORED_TEXT
from relctx_extractors.rendering.renderer import Renderer
from relctx_extractors.sources.judged import Judged
from relctx_files.errors import InputError
from relctx_files.extras import has_extra, require_extra
from relctx_warehouse.connection import reading
from relctx_warehouse.judgements import page_references

_SEMANTIC = "semantic"
_WITH = (*OPTIONAL, STORED_TEXT, _SEMANTIC)


@dataclass(frozen=True)
class Measuring:
    """What to measure on each page, besides the 116 features."""

    renderer: Renderer | None
    categories: frozenset[Category]

    def categories_for(self, stored: frozenset[Category]) -> frozenset[Category]:
        """The categories for a page. One that it has is measured again, if that is possible."""
        return self.categories | (stored & self._possible)

    @cached_property
    def _possible(self) -> set[Category]:
        has_means = {Category.READING: has_extra("reading"), Category.APPEARANCE: self.renderer}
        return {STORED_TEXT, *(category for category, means in has_means.items() if means)}


def included_kinds(include: Texts) -> Kinds:
    """The kinds of document that `--include` asks for, and web pages."""
    names = _names("include", include, INCLUDED_BY)
    if "pdf" in names:
        require_extra("pdf", "--include pdf")
    return HTML_ONLY.union(*(INCLUDED_BY[name] for name in names))


def optional_categories(given: Texts, *, render: bool, screenshots: bool) -> frozenset[Category]:
    """The categories of `--with` that are measured on the pages themselves."""
    names = _names("with", given, _WITH)
    categories = frozenset(STORED_TEXT if name == _SEMANTIC else Category(name) for name in names)
    if Category.READING in categories:
        require_extra("reading", "--with reading")
    if screenshots:
        return categories - {Category.APPEARANCE}
    if Category.APPEARANCE in categories and not render:
        raise InputError(
            "--with appearance needs a picture of each page.\n"
            "Add --render, or give your own with --screenshots DIR."
        )
    return categories


def wants_sentence_model(given: Texts) -> bool:
    """Whether `--with` asks for the vectors of the texts."""
    return _SEMANTIC in _names("with", given, _WITH)


def judged_documents(warehouse: Path) -> Judged:
    """The documents that the studies name, for `--judged-only`."""
    if warehouse.exists():
        with reading(warehouse) as connection:
            references = page_references(connection)
        if references:
            urls = {url for _, _, url, _ in references if url}
            return Judged({page for _, page, _, _ in references}, urls)
    raise InputError(
        f"{warehouse}: there are no judgements, so --judged-only would read nothing.\n"
        "Run `relctx import FILE` first."
    )


def find_renderer(
    render: bool, chromium: str | None, seconds: float | None, workers: Workers
) -> Renderer | None:
    """Check the rendering options, and that the browser starts. Return None without `render`.

    The check runs in a worker, because Playwright cannot run inside a notebook's event loop.
    """
    if seconds is not None and not seconds > 0:
        raise InputError(f"--render-timeout is {seconds}.\nGive a positive number of seconds.")
    if not render:
        if chromium or seconds:
            raise InputError("--chromium and --render-timeout are for rendering.\nAdd --render.")
        return None
    renderer = Renderer.find(chromium or os.environ.get("RELCTX_CHROMIUM"), seconds)
    with workers.pool(1, 1) as pool:
        list(stream(pool, Renderer.check, [[renderer]], lambda _: None))
    return renderer


def _names(option: str, given: Texts, known: Collection[str]) -> list[str]:
    """The values of an option, each of which may be a list separated by commas."""
    names = [name.lower() for name in as_names(option, given)]
    for name in names:
        require_one_of(option, name, list(known))
    return names
