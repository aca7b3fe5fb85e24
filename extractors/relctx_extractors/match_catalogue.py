"""The declaration of the category `match`, whose features belong to a query and a page together."""

from relctx_extractors.catalogue import Basis, Category, Feature
from relctx_extractors.kinds import DocumentKind

COSINE = "query_cosine"
NO_LANGUAGE = "none"
"""Words are compared as they are written, and there are no stop words."""

_DECLARED = [
    (
        "query_word_share",
        "share of the query's words in the text",
        "Share of the query's different words that are in the text, from 0 to 1.",
        "",
    ),
    (
        "query_title_share",
        "share of the query's words in the title",
        "Share of the query's different words that are in the title, from 0 to 1.",
        "",
    ),
    (
        "query_phrase",
        "presence of the query as a phrase",
        "1 if the text holds the whole query as a phrase, else 0.",
        "",
    ),
    (
        "query_first_position",
        "distance to the first query word",
        "Share of the text that comes before the first query word, or 1 if there is none.",
        "",
    ),
    (
        "query_density",
        "density of query words",
        "Share of the text's words that are query words, from 0 to 1.",
        "",
    ),
    (
        "query_bm25",
        "BM25 score",
        "BM25 score of the text for the query, among all stored texts.",
        "Kamphuis and others, ECIR 2020",
    ),
    (
        COSINE,
        "similarity in meaning to the query",
        "Cosine of a sentence model's vectors for the query and the document.",
        "",
    ),
]
_WITH_TEXT = frozenset(DocumentKind) - {DocumentKind.SCREENSHOT}

MATCH_FEATURES = tuple(
    Feature(name, Category.MATCH, description, None, float, Basis.MATCH, _WITH_TEXT, source)
    for name, _, description, source in _DECLARED
)
MATCH_LABELS = {name: label for name, label, _, _ in _DECLARED}
"""What prose calls each feature."""
