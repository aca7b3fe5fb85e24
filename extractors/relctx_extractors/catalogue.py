"""The declaration of the 116 features. `optional_catalogue.py` declares the others.

The warehouse's columns, `relctx features` and the reference page are all derived from it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from operator import attrgetter
from typing import Any

from relctx_extractors.kinds import HTML_ONLY, MARKED_UP, WITH_TEXT, DocumentKind, Kinds

Value = int | float | str | None

_WITH_LINKS = MARKED_UP | {DocumentKind.PDF}
_WITH_SOURCE = WITH_TEXT - {DocumentKind.PDF}
_WITH_SIZES = HTML_ONLY | {DocumentKind.PDF}
_ANY_KIND = frozenset(DocumentKind)


class Category(StrEnum):
    """The groups of features that the analyses compare."""

    TEXT = auto()
    VISUAL = auto()
    VIS_TAG = auto()
    LAYOUT = auto()
    STRUCTURE = auto()
    OTHER = auto()
    OTHER_TAG = auto()
    READING = auto()
    APPEARANCE = auto()
    MATCH = auto()


class Basis(Enum):
    """What a feature is computed from, and so when it must be computed again."""

    PAGE = auto()
    """A `Page` or another `Document`: the saved file and its assets."""
    LINKS = auto()
    """A page's `Links`, which change when its URL becomes known."""
    COLLECTION = auto()
    """All of the warehouse's pages together. The warehouse fills these in."""
    READING = auto()
    """The `Reading` of a document's main content."""
    APPEARANCE = auto()
    """The `Appearance` of a first screen."""
    MATCH = auto()
    """A study's query, and a document's stored text."""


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
    documents: Kinds = HTML_ONLY
    """The kinds of document for which it has a meaning. For any other, its value is None."""
    source: str = ""
    """The publication that defines an optional feature, or from which it is adapted."""


def _text() -> Iterator[Feature]:
    measures: list[tuple[str, str, type[int | float], str]] = [
        ("words", "total", int, "Words in {}."),
        ("distinct_words", "distinct", int, "Different case-folded words in {}."),
        ("digits", "digits", int, "Decimal digits in {}."),
        ("upper_words", "upper", int, "Words of two or more letters, all capitals, in {}."),
        ("entropy", "entropy", float, "Shannon entropy of the case-folded words of {}, in bits."),
        ("entropy_pct", "entropy_pct", float, "Entropy of {} as a percentage of its maximum."),
    ]
    parts = [
        ("text", "text", "the text", WITH_TEXT),
        ("anchor", "anchors", "anchor text", MARKED_UP),
    ]
    for prefix, part, where, documents in parts:
        for name, attribute, kind, template in measures:
            yield Feature(
                f"{prefix}_{name}",
                Category.TEXT,
                template.format(where),
                attrgetter(f"{part}.{attribute}"),
                kind,
                documents=documents,
            )
    description = "Characters of decoded source."
    yield Feature(
        "page_length", Category.TEXT, description, attrgetter("length"), documents=_WITH_SOURCE
    )


def _visual(
    name: str,
    description: str,
    compute: Callable[[Any], Value],
    kind: type[Any] = int,
    documents: Kinds = HTML_ONLY,
) -> Feature:
    return Feature(name, Category.VISUAL, description, compute, kind, documents=documents)


def _size(name: str, description: str, kind: type[Any] = int) -> Feature:
    return _visual(f"page_{name}", description, attrgetter(f"size.{name}"), kind, _WITH_SIZES)


def _images(prefix: str, part: str, noun: str, counted: str, documents: Kinds) -> Iterator[Feature]:
    images_of = attrgetter(part)
    yield _visual(f"{prefix}s", counted, lambda page: images_of(page).count, int, documents)
    yield _visual(
        f"{prefix}_area_pct",
        f"Summed area of the {noun}, as a percentage of the page's.",
        lambda page: images_of(page).area_pct(page.size.area),
        float,
        documents & _WITH_SIZES,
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
            documents & _WITH_SIZES,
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


def _link(name: str, description: str, count: str) -> Feature:
    return Feature(
        name, Category.STRUCTURE, description, attrgetter(count), int, Basis.LINKS, _WITH_LINKS
    )


def _url(name: str, description: str, kind: type[Any]) -> Feature:
    def compute(links: Any) -> Value:
        return getattr(links.url, name) if links.url else None

    return Feature(
        f"url_{name}", Category.STRUCTURE, description, compute, kind, Basis.LINKS, _ANY_KIND
    )


def _rank(name: str, description: str) -> Feature:
    return Feature(name, Category.STRUCTURE, description, None, float, Basis.COLLECTION, _ANY_KIND)


def _occurrences(part: str, word: str) -> Callable[[Any], Value]:
    """Make a function that counts a word in a page's `text` or `anchors`."""
    return lambda page: getattr(page, part).occurrences(word)


def _keywords(prefix: str, part: str, where: str, documents: Kinds) -> Iterator[Feature]:
    words = "email address tel updated search help sitemap contact contacts home languages"
    for word in words.split():
        spelled = '"email" or "e-mail"' if word == "email" else f'"{word}"'
        description = f"Occurrences of the word {spelled} in {where}."
        yield Feature(
            f"{prefix}_{word}",
            Category.OTHER,
            description,
            _occurrences(part, word),
            documents=documents,
        )


CATALOGUE: tuple[Feature, ...] = (
    *_text(),
    _visual(
        "stylesheets",
        "`<style>` elements and stylesheet links.",
        lambda page: len(page.markup.stylesheets),
    ),
    _size("width", "Width in a 1280 x 800 window, in pixels."),
    _size("height", "Height in a 1280 x 800 window, in pixels."),
    _size("area_pct", "Area as a percentage of that window.", float),
    *_images("image", "images", "images", "`<img>` elements.", _WITH_LINKS),
    *_images(
        "bg_image",
        "backgrounds",
        "background images",
        "Different background images, from `background` attributes and CSS.",
        HTML_ONLY,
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
    _link("links", "`<a href>` elements.", "total"),
    _link("mail_links", "`mailto:` links.", "mail"),
    _link("in_host_links", "Web links to the page's own host.", "in_host"),
    _link("out_host_links", "Web links to another host.", "out_host"),
    _link("html_links", "Web links whose path has no extension, or a page's.", "html"),
    _link("non_html_links", "The other web links.", "non_html"),
    _url("levels", "Non-empty segments in the path of the page's URL.", int),
    _rank("pagerank", "PageRank among the warehouse's pages, scaled to mean 1."),
    _rank("host_pagerank", "PageRank of the page's host among their hosts, scaled to mean 1."),
    _url("domain", "Top-level domain of the page's URL.", str),
    *_keywords("word", "text", "the text", WITH_TEXT),
    *_keywords("anchor_word", "anchors", "anchor text", MARKED_UP),
    *_tags(Category.OTHER_TAG, "address form input label object script select meta"),
    Feature(
        "area_links", Category.OTHER_TAG, "`<area href>` elements.", attrgetter("markup.area_links")
    ),
    *_attributes(Category.OTHER_TAG, "lang accesskey action method scrolling src checked media"),
    *_attributes(
        Category.OTHER_TAG, "onload onunload onchange onsubmit onclick onmouseover onmouseout"
    ),
)
PAGE_FEATURES = tuple(feature for feature in CATALOGUE if feature.basis is Basis.PAGE)
LINK_FEATURES = tuple(feature for feature in CATALOGUE if feature.basis is Basis.LINKS)


def measure(features: Iterable[Feature], subject: object, kind: DocumentKind) -> dict[str, Value]:
    """Compute features from their basis, for a document of this kind."""
    return {
        each.name: each.compute(subject) if each.compute and kind in each.documents else None
        for each in features
    }


def catalogue_rows(features: Iterable[Feature] = CATALOGUE) -> list[dict[str, str]]:
    return [
        {"name": each.name, "category": each.category.value, "description": each.description}
        for each in features
    ]
