"""The declaration of the features that `extract --with` adds."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from relctx_extractors.catalogue import Basis, Category, Feature, Value
from relctx_extractors.kinds import HTML_ONLY, DocumentKind

_BOILERPLATE = "Kohlschütter, Fankhauser and Nejdl, WSDM 2010"
_QUALITY = "Bendersky, Croft and Diao, WSDM 2011"
_CREDIBILITY = "Fogg and others, CHI 2001"
_LIX = "Björnsson, Läsbarhet, 1968"
_FIRST_IMPRESSIONS = "Reinecke and others, CHI 2013"
_COMPLEXITY = "Miniukovich and De Angeli, CHI 2015"
_CLUTTER = "Rosenholtz, Li and Nakano, Journal of Vision, 2007"

_MARKED_UP = HTML_ONLY | {DocumentKind.MARKDOWN}
_WITH_METADATA = _MARKED_UP | {DocumentKind.PDF}
_WITH_TEXT = _WITH_METADATA | {DocumentKind.TEXT}


def _reading() -> Iterator[Feature]:
    declared: list[tuple[str, str, type[Any], frozenset[DocumentKind], str, str]] = [
        ("words", "words", int, _WITH_TEXT, "Words in the main content.", _BOILERPLATE),
        (
            "share_pct",
            "share_pct",
            float,
            HTML_ONLY,
            "Words in the main content, as a percentage of the page's.",
            _BOILERPLATE,
        ),
        (
            "link_pct",
            "link_pct",
            float,
            _MARKED_UP,
            "Percentage of the main content's words that are in links.",
            _BOILERPLATE,
        ),
        (
            "sentence_length",
            "prose.sentence_length",
            float,
            _WITH_TEXT,
            "Mean number of words in a sentence.",
            _LIX,
        ),
        (
            "word_length",
            "prose.word_length",
            float,
            _WITH_TEXT,
            "Mean number of characters in a word.",
            _QUALITY,
        ),
        (
            "lix",
            "prose.lix",
            float,
            _WITH_TEXT,
            "Difficulty (LIX): sentence length plus the percentage of words over six characters.",
            _LIX,
        ),
        (
            "variety",
            "prose.variety",
            float,
            _WITH_TEXT,
            "Mean percentage of different words in each run of 25 words.",
            "Covington and McFall, Journal of Quantitative Linguistics, 2010",
        ),
        (
            "headings",
            "content.headings",
            int,
            _MARKED_UP,
            "Headings in the main content.",
            _QUALITY,
        ),
        (
            "list_items",
            "content.list_items",
            int,
            _MARKED_UP,
            "List items in the main content.",
            _QUALITY,
        ),
        (
            "language",
            "language",
            str,
            _WITH_TEXT,
            "Language of the main content, as its ISO 639-1 code.",
            "Lui and Baldwin, ACL 2012",
        ),
        (
            "has_author",
            "content.has_author",
            int,
            _WITH_METADATA,
            "1 if the document gives an author, else 0.",
            _CREDIBILITY,
        ),
        (
            "has_date",
            "content.has_date",
            int,
            _WITH_METADATA,
            "1 if the document gives a date, else 0.",
            _CREDIBILITY,
        ),
    ]
    for name, attribute, kind, documents, description, source in declared:
        yield Feature(
            f"reading_{name}",
            Category.READING,
            description,
            attrgetter(attribute),
            kind,
            Basis.READING,
            documents,
            source,
        )


def _appearance() -> Iterator[Feature]:
    declared: list[tuple[str, type[Any], str, str]] = [
        (
            "colorfulness",
            float,
            "Colourfulness of the first screen, from 0 for grey to over 100 for vivid.",
            "Hasler and Süsstrunk, Human Vision and Electronic Imaging, 2003",
        ),
        (
            "colors",
            int,
            "Number of colours, of 512, that each cover at least 0.1% of the first screen.",
            _COMPLEXITY,
        ),
        ("color_entropy", float, "Entropy of the first screen's 512 colours, in bits.", _CLUTTER),
        (
            "main_color_pct",
            float,
            "Percentage of the first screen in its commonest colour.",
            _FIRST_IMPRESSIONS,
        ),
        ("brightness", float, "Mean luma of the first screen, from 0 to 255.", _FIRST_IMPRESSIONS),
        (
            "contrast",
            float,
            "Standard deviation of the first screen's luma.",
            "Peli, Journal of the Optical Society of America A, 1990",
        ),
        (
            "saturation",
            float,
            "Mean HSV saturation of the first screen, in percent.",
            _FIRST_IMPRESSIONS,
        ),
        (
            "edge_pct",
            float,
            "Edge density: percentage of the first screen's pixels that lie on an edge.",
            _CLUTTER,
        ),
        (
            "sharp_pct",
            float,
            "Figure-ground contrast: percentage of the first screen's edges that are sharp.",
            _COMPLEXITY,
        ),
        (
            "empty_pct",
            float,
            "Empty space: percentage of the first screen that is of an even shade.",
            _COMPLEXITY,
        ),
        (
            "picture_pct",
            float,
            "Percentage of the first screen that looks like a picture.",
            _FIRST_IMPRESSIONS,
        ),
        (
            "symmetry",
            float,
            "Symmetry of the first screen's left and right halves, from 0 to 100.",
            _COMPLEXITY,
        ),
        (
            "jpeg_bits",
            float,
            "Compressed size of the first screen, in bits of JPEG for each pixel.",
            "Tuch and others, International Journal of Human-Computer Studies, 2009",
        ),
    ]
    documents = HTML_ONLY | {DocumentKind.SCREENSHOT}
    for name, kind, description, source in declared:
        yield Feature(
            f"screen_{name}",
            Category.APPEARANCE,
            description,
            attrgetter(name),
            kind,
            Basis.APPEARANCE,
            documents,
            source,
        )


OPTIONAL = {Category.READING: tuple(_reading()), Category.APPEARANCE: tuple(_appearance())}
"""The features of each optional category."""
OPTIONAL_FEATURES = tuple(feature for features in OPTIONAL.values() for feature in features)


def measure_optional(category: Category, subject: object, kind: DocumentKind) -> dict[str, Value]:
    """Compute a category's features, from the `Reading` or `Appearance` of a document."""
    return {
        each.name: each.compute(subject) if each.compute and kind in each.documents else None
        for each in OPTIONAL[category]
    }
