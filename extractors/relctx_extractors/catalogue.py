"""The declaration of every feature.

The warehouse's columns, `relctx features` and the reference page are all derived from it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from operator import attrgetter
from typing import Any

Value = int | float | str | None


class Category(StrEnum):
    """The groups of features that the analyses compare."""

    TEXT = auto()
    VISUAL = auto()
    VIS_TAG = auto()
    LAYOUT = auto()
    STRUCTURE = auto()
    OTHER = auto()
    OTHER_TAG = auto()


class Basis(Enum):
    """What a feature is computed from, and so when it must be computed again."""

    PAGE = auto()
    """A `Page`: the saved file and its assets."""
    LINKS = auto()
    """A page's `Links`, which change when its URL becomes known."""
    COLLECTION = auto()
    """All of the warehouse's pages together. The warehouse fills these in."""


@dataclass(frozen=True)
class Feature:
    """One feature: its column name, category, description, and the function that computes it."""

    name: str
    category: Category
    description: str
    compute: Callable[[Any], Value] | None
    kind: type[int | float | str] = int
    """The type of the feature's values. A `str` feature is nominal."""
    basis: Basis = Basis.PAGE


def _text() -> Iterator[Feature]:
    measures: list[tuple[str, str, type[int | float], str]] = [
        ("words", "total", int, "Words in {}."),
        ("distinct_words", "distinct", int, "Different case-folded words in {}."),
        ("digits", "digits", int, "Decimal digits in {}."),
        ("upper_words", "upper", int, "Words of two or more letters, all capitals, in {}."),
        ("entropy", "entropy", float, "Shannon entropy of the case-folded words of {}, in bits."),
        ("entropy_pct", "entropy_pct", float, "Entropy of {} as a percentage of its maximum."),
    ]
    for prefix, part, where in (("text", "text", "the text"), ("anchor", "anchors", "anchor text")):
        for name, attribute, kind, template in measures:
            compute = attrgetter(f"{part}.{attribute}")
            yield Feature(f"{prefix}_{name}", Category.TEXT, template.format(where), compute, kind)
    yield Feature(
        "page_length", Category.TEXT, "Characters of decoded source.", lambda p: len(p.source.text)
    )


def _visual(
    name: str, description: str, compute: Callable[[Any], Value], kind: type[Any] = int
) -> Feature:
    return Feature(name, Category.VISUAL, description, compute, kind)


def _images(prefix: str, part: str, noun: str, counted: str) -> Iterator[Feature]:
    images_of = attrgetter(part)
    yield _visual(f"{prefix}s", counted, lambda page: images_of(page).count)
    yield _visual(
        f"{prefix}_area_pct",
        f"Summed area of the {noun}, as a percentage of the page's.",
        lambda page: images_of(page).area_pct(page.size.area),
        float,
    )
    yield _visual(
        f"{prefix}_bytes",
        f"Bytes in the different saved files of the {noun}.",
        lambda page: images_of(page).saved_bytes,
    )
    for side in ("width", "height"):
        yield _visual(
            f"{prefix}_mean_{side}",
            f"Mean {side} of the {noun} whose {side} is known, in pixels.",
            attrgetter(f"{part}.mean_{side}"),
            float,
        )


def _color(layer: str, noun: str) -> Feature:
    description = f"The body's {noun} colour, as the nearest of the 16 basic HTML colours."
    return _visual(f"color_{layer}", description, attrgetter(f"colors.{layer}"), str)


def _count(counter: str, name: str) -> Callable[[Any], Value]:
    """Make a function that reads one tag's or attribute's count from a page's scan."""
    return lambda page: getattr(page.markup, counter).get(name, 0)


def _tags(category: Category, names: str) -> Iterator[Feature]:
    for name in names.split():
        yield Feature(f"tag_{name}", category, f"`<{name}>` start tags.", _count("tags", name))


def _attributes(category: Category, names: str) -> Iterator[Feature]:
    for name in names.split():
        description = f"Start tags with the attribute `{name}`."
        yield Feature(f"attr_{name}", category, description, _count("attributes", name))


def _link(
    name: str, description: str, compute: Callable[[Any], Value], kind: type[Any] = int
) -> Feature:
    return Feature(name, Category.STRUCTURE, description, compute, kind, Basis.LINKS)


def _rank(name: str, description: str) -> Feature:
    return Feature(name, Category.STRUCTURE, description, None, float, Basis.COLLECTION)


def _occurrences(part: str, word: str) -> Callable[[Any], Value]:
    """Make a function that counts a word in a page's `text` or `anchors`."""
    return lambda page: getattr(page, part).occurrences(word)


def _keywords(prefix: str, part: str, where: str) -> Iterator[Feature]:
    words = "email address tel updated search help sitemap contact contacts home languages"
    for word in words.split():
        spelled = '"email" or "e-mail"' if word == "email" else f'"{word}"'
        description = f"Occurrences of the word {spelled} in {where}."
        yield Feature(f"{prefix}_{word}", Category.OTHER, description, _occurrences(part, word))


CATALOGUE: tuple[Feature, ...] = (
    *_text(),
    _visual(
        "stylesheets",
        "`<style>` elements and stylesheet links.",
        lambda page: len(page.markup.stylesheets),
    ),
    _visual("page_width", "Width in a 1280 x 800 window, in pixels.", attrgetter("size.width")),
    _visual("page_height", "Height in a 1280 x 800 window, in pixels.", attrgetter("size.height")),
    _visual(
        "page_area_pct", "Area as a percentage of that window.", attrgetter("size.area_pct"), float
    ),
    *_images("image", "images", "images", "`<img>` elements."),
    *_images(
        "bg_image",
        "backgrounds",
        "background images",
        "Different background images, from `background` attributes and CSS.",
    ),
    _color("foreground", "text"),
    _color("background", "background"),
    *_tags(Category.VIS_TAG, "b big font i"),
    Feature(
        "tag_heading",
        Category.VIS_TAG,
        "`<h1>` to `<h6>` start tags.",
        lambda page: sum(page.markup.tags[f"h{level}"] for level in range(1, 7)),
    ),
    *_tags(Category.VIS_TAG, "small span strong u"),
    *_attributes(Category.VIS_TAG, "style alt border color face bgcolor cellpadding title"),
    *_tags(Category.LAYOUT, "area center br div map hr li p table td tr th"),
    *_attributes(Category.LAYOUT, "align size"),
    _link("links", "`<a href>` elements.", attrgetter("total")),
    _link("mail_links", "`mailto:` links.", attrgetter("mail")),
    _link("in_host_links", "Web links to the page's own host.", attrgetter("in_host")),
    _link("out_host_links", "Web links to another host.", attrgetter("out_host")),
    _link("html_links", "Web links whose path has no extension, or a page's.", attrgetter("html")),
    _link("non_html_links", "The other web links.", attrgetter("non_html")),
    _link(
        "url_levels",
        "Non-empty segments in the path of the page's URL.",
        lambda links: links.url and links.url.levels,
    ),
    _rank("pagerank", "PageRank among the warehouse's pages, scaled to mean 1."),
    _rank("host_pagerank", "PageRank of the page's host among their hosts, scaled to mean 1."),
    _link(
        "url_domain",
        "Top-level domain of the page's URL.",
        lambda links: links.url and links.url.domain,
        str,
    ),
    *_keywords("word", "text", "the text"),
    *_keywords("anchor_word", "anchors", "anchor text"),
    *_tags(Category.OTHER_TAG, "address form input label object script select meta"),
    Feature(
        "area_links", Category.OTHER_TAG, "`<area href>` elements.", attrgetter("markup.area_links")
    ),
    *_attributes(Category.OTHER_TAG, "lang accesskey action method scrolling src checked media"),
    *_attributes(
        Category.OTHER_TAG, "onload onunload onchange onsubmit onclick onmouseover onmouseout"
    ),
)


def measure(basis: Basis, subject: object) -> dict[str, Value]:
    """Compute all the features of one basis, from a `Page` or from its `Links`."""
    return {f.name: f.compute(subject) for f in CATALOGUE if f.basis is basis and f.compute}


def catalogue_rows() -> list[dict[str, str]]:
    return [
        {"name": each.name, "category": each.category.value, "description": each.description}
        for each in CATALOGUE
    ]
