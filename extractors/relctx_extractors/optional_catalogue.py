"""The declaration of the features that `extract --with` adds."""

from operator import attrgetter
from typing import Any

from relctx_extractors.catalogue import Basis, Category, Feature
from relctx_extractors.kinds import HTML_ONLY, MARKED_UP, WITH_TEXT, DocumentKind, Kinds

_BOILERPLATE = "Kohlschütter, Fankhauser and Nejdl, WSDM 2010"
_QUALITY = "Bendersky, Croft and Diao, WSDM 2011"
_CREDIBILITY = "Fogg and others, CHI 2001"
_LIX = "Björnsson, Läsbarhet, 1968"
_VARIETY = "Covington and McFall, Journal of Quantitative Linguistics, 2010"
_LANGUAGE = "Lui and Baldwin, ACL 2012"
_COLORFULNESS = "Hasler and Süsstrunk, Human Vision and Electronic Imaging, 2003"
_FIRST_IMPRESSIONS = "Reinecke and others, CHI 2013"
_COMPLEXITY = "Miniukovich and De Angeli, CHI 2015"
_CLUTTER = "Rosenholtz, Li and Nakano, Journal of Vision, 2007"
_CONTRAST = "Peli, Journal of the Optical Society of America A, 1990"
_COMPRESSION = "Tuch and others, International Journal of Human-Computer Studies, 2009"

_WITH_METADATA = MARKED_UP | {DocumentKind.PDF}
_WITH_SCREEN = HTML_ONLY | {DocumentKind.SCREENSHOT}


def _reading(
    attribute: str,
    description: str,
    source: str,
    kind: type[Any] = float,
    documents: Kinds = WITH_TEXT,
) -> Feature:
    """Declare an attribute of a `Reading` as a feature: `prose.lix` becomes `reading_lix`."""
    name, compute = f"reading_{attribute.rpartition('.')[2]}", attrgetter(attribute)
    return Feature(
        name, Category.READING, description, compute, kind, Basis.READING, documents, source
    )


def _screen(attribute: str, description: str, source: str, kind: type[Any] = float) -> Feature:
    """Declare an attribute of an `Appearance` as a feature."""
    name, compute = f"screen_{attribute}", attrgetter(attribute)
    return Feature(
        name,
        Category.APPEARANCE,
        description,
        compute,
        kind,
        Basis.APPEARANCE,
        _WITH_SCREEN,
        source,
    )


READING_FEATURES = (
    _reading("words", "Words in the main content.", _BOILERPLATE, int),
    _reading(
        "share_pct",
        "Words in the main content, as a percentage of the page's.",
        _BOILERPLATE,
        documents=HTML_ONLY,
    ),
    _reading(
        "link_pct",
        "Percentage of the main content's words that are in links.",
        _BOILERPLATE,
        documents=MARKED_UP,
    ),
    _reading("prose.sentence_length", "Mean number of words in a sentence.", _LIX),
    _reading("prose.word_length", "Mean number of characters in a word.", _QUALITY),
    _reading(
        "prose.lix",
        "Difficulty (LIX): sentence length plus the percentage of words over six characters.",
        _LIX,
    ),
    _reading(
        "prose.variety", "Mean percentage of different words in each run of 25 words.", _VARIETY
    ),
    _reading("content.headings", "Headings in the main content.", _QUALITY, int, MARKED_UP),
    _reading("content.list_items", "List items in the main content.", _QUALITY, int, MARKED_UP),
    _reading("language", "Language of the main content, as its ISO 639-1 code.", _LANGUAGE, str),
    _reading(
        "content.has_author",
        "1 if the document gives an author, else 0.",
        _CREDIBILITY,
        int,
        _WITH_METADATA,
    ),
    _reading(
        "content.has_date",
        "1 if the document gives a date, else 0.",
        _CREDIBILITY,
        int,
        _WITH_METADATA,
    ),
)
APPEARANCE_FEATURES = (
    _screen(
        "colorfulness",
        "Colourfulness of the first screen, from 0 for grey to over 100 for vivid.",
        _COLORFULNESS,
    ),
    _screen(
        "colors",
        "Number of colours, of 512, that each cover at least 0.1% of the first screen.",
        _COMPLEXITY,
        int,
    ),
    _screen("color_entropy", "Entropy of the first screen's 512 colours, in bits.", _CLUTTER),
    _screen(
        "main_color_pct",
        "Percentage of the first screen in its commonest colour.",
        _FIRST_IMPRESSIONS,
    ),
    _screen("brightness", "Mean luma of the first screen, from 0 to 255.", _FIRST_IMPRESSIONS),
    _screen("contrast", "Standard deviation of the first screen's luma.", _CONTRAST),
    _screen(
        "saturation", "Mean HSV saturation of the first screen, in percent.", _FIRST_IMPRESSIONS
    ),
    _screen(
        "edge_pct",
        "Edge density: percentage of the first screen's pixels that lie on an edge.",
        _CLUTTER,
    ),
    _screen(
        "sharp_pct",
        "Figure-ground contrast: percentage of the first screen's edges that are sharp.",
        _COMPLEXITY,
    ),
    _screen(
        "empty_pct",
        "Empty space: percentage of the first screen that is of an even shade.",
        _COMPLEXITY,
    ),
    _screen(
        "picture_pct",
        "Percentage of the first screen that looks like a picture.",
        _FIRST_IMPRESSIONS,
    ),
    _screen(
        "symmetry",
        "Symmetry of the first screen's left and right halves, from 0 to 100.",
        _COMPLEXITY,
    ),
    _screen(
        "jpeg_bits",
        "Compressed size of the first screen, in bits of JPEG for each pixel.",
        _COMPRESSION,
    ),
)
OPTIONAL = {Category.READING: READING_FEATURES, Category.APPEARANCE: APPEARANCE_FEATURES}
"""The features of each optional category."""
OPTIONAL_FEATURES = READING_FEATURES + APPEARANCE_FEATURES
