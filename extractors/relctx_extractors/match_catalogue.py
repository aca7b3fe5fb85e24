"""The declaration of the category `match`, whose features belong to a query and a page together."""

from relctx_extractors.catalogue import Basis, Category, Feature
from relctx_extractors.kinds import WITH_TEXT

COSINE = "query_cosine"
NO_LANGUAGE = "none"
"""Words are compared as they are written, and there are no stop words."""

_DESCRIPTIONS = {
    "query_word_share": "Share of the query's different words that are in the text, from 0 to 1.",
    "query_title_share": "Share of the query's different words that are in the title, from 0 to 1.",
    "query_phrase": "1 if the text holds the whole query as a phrase, else 0.",
    "query_first_position": (
        "Share of the text that comes before the first query word, or 1 if there is none."
    ),
    "query_density": "Share of the text's words that are query words, from 0 to 1.",
    "query_bm25": "BM25 score of the text for the query, among all stored texts.",
    COSINE: "Cosine of a sentence model's vectors for the query and the document.",
}
_SOURCES = {"query_bm25": "Kamphuis and others, ECIR 2020"}

MATCH_FEATURES = tuple(
    Feature(name, Category.MATCH, text, None, float, Basis.MATCH, WITH_TEXT, _SOURCES.get(name, ""))
    for name, text in _DESCRIPTIONS.items()
)
