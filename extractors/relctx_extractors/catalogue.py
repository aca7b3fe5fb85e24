"""The 116 features. Columns, `relctx features` and the reference page all derive from here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cache
from operator import attrgetter
from typing import Any

Value = int | float | str | None


class Category(StrEnum):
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
    """Its `Links`, which change when the page learns its URL."""
    COLLECTION = auto()
    """All of the warehouse's pages together. The warehouse fills these in."""


@dataclass(frozen=True)
class Feature:
    name: str
    category: Category
    description: str
    compute: Callable[[Any], Value] | None
    kind: type[int | float | str] = int
    """`str` marks a nominal feature."""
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
        for name, measure, kind, description in measures:
            compute = attrgetter(f"{part}.{measure}")
            yield Feature(
                f"{prefix}_{name}", Category.TEXT, description.format(where), compute, kind
            )
    yield Feature(
        "page_length", Category.TEXT, "Characters of decoded source.", lambda p: len(p.source.text)
    )


def _visual(
    name: str, description: str, compute: Callable[[Any], Value], kind: type[Any] = int
) -> Feature:
    return Feature(name, Category.VISUAL, description, compute, kind)


def _images(prefix: str, part: str, noun: str, counted: str) -> Iterator[Feature]:
    of = attrgetter(part)
    yield _visual(f"{prefix}s", counted, lambda page: of(page).count)
    yield _visual(
        f"{prefix}_area_pct",
        f"Summed area of the {noun}, as a percentage of the page's.",
        lambda page: of(page).area_pct(page.size.area),
        float,
    )
    yield _visual(
        f"{prefix}_bytes",
        f"Bytes in the different saved files of the {noun}.",
        lambda page: of(page).saved_bytes,
    )
    for side in ("width", "height"):
        yield _visual(
            f"{prefix}_mean_{side}",
            f"Mean {side} of the {noun} whose {side} is known, in pixels.",
            attrgetter(f"{part}.mean_{side}"),
            float,
        )


def _tags(category: Category, names: str) -> Iterator[Feature]:
    def feature(name: str) -> Feature:
        description = f"`<{name}>` start tags."
        return Feature(
            f"tag_{name}", category, description, lambda page: page.markup.tags.get(name, 0)
        )

    return map(feature, names.split())


def _attributes(category: Category, names: str) -> Iterator[Feature]:
    def feature(name: str) -> Feature:
        description = f"Start tags with the attribute `{name}`."
        return Feature(
            f"attr_{name}", category, description, lambda page: page.markup.attributes.get(name, 0)
        )

    return map(feature, names.split())


def _of_links(
    name: str, description: str, compute: Callable[[Any], Value], kind: type[Any] = int
) -> Feature:
    return Feature(name, Category.STRUCTURE, description, compute, kind, Basis.LINKS)


def _rank(name: str, description: str) -> Feature:
    return Feature(name, Category.STRUCTURE, description, None, float, Basis.COLLECTION)


def _keywords(prefix: str, part: str, where: str) -> Iterator[Feature]:
    def feature(word: str) -> Feature:
        spelled = '"email" or "e-mail"' if word == "email" else f'"{word}"'
        return Feature(
            f"{prefix}_{word}",
            Category.OTHER,
            f"Occurrences of the word {spelled} in {where}.",
            lambda page: getattr(page, part).occurrences(word),
        )

    words = "email address tel updated search help sitemap contact contacts home languages"
    return map(feature, words.split())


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
    _visual(
        "color_foreground",
        "The body's text colour, as the nearest of the 16 basic HTML colours.",
        attrgetter("colors.foreground"),
        str,
    ),
    _visual(
        "color_background",
        "The body's background colour, as the nearest of the 16 basic HTML colours.",
        attrgetter("colors.background"),
        str,
    ),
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
    _of_links("links", "`<a href>` elements.", attrgetter("total")),
    _of_links("mail_links", "`mailto:` links.", attrgetter("mail")),
    _of_links("in_host_links", "Web links to the page's own host.", attrgetter("in_host")),
    _of_links("out_host_links", "Web links to another host.", attrgetter("out_host")),
    _of_links(
        "html_links", "Web links whose path has no extension, or a page's.", attrgetter("html")
    ),
    _of_links("non_html_links", "The other web links.", attrgetter("non_html")),
    _of_links(
        "url_levels",
        "Non-empty segments in the path of the page's URL.",
        lambda links: links.url and sum(map(bool, links.url.path.split("/"))),
    ),
    _rank("pagerank", "PageRank among the warehouse's pages, scaled to mean 1."),
    _rank("host_pagerank", "PageRank of the page's host among their hosts, scaled to mean 1."),
    _of_links(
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
    """The features of one basis, from a `Page` or from its `Links`."""
    return {name: compute(subject) for name, compute in _computations(basis)}


@cache
def _computations(basis: Basis) -> list[tuple[str, Callable[[Any], Value]]]:
    return [(f.name, f.compute) for f in CATALOGUE if f.basis is basis and f.compute]


def catalogue_rows() -> list[dict[str, str]]:
    return [
        {
            "name": feature.name,
            "category": feature.category.value,
            "description": feature.description,
        }
        for feature in CATALOGUE
    ]
