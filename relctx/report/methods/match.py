"""The methods on the category `match`."""

from collections.abc import Iterator, Sequence

from relctx.contexts.data.item_features import ItemFeatures
from relctx.output.text import listed
from relctx.output.vocabulary import Vocabulary
from relctx_extractors.match_catalogue import COSINE, MATCH_FEATURES, NO_LANGUAGE


def match_method(used: Sequence[ItemFeatures], vocabulary: Vocabulary) -> Iterator[str]:
    """The sentences on the features that the results of one study used, if they used any."""
    present = {name for features in used for name in features.names}
    names = [feature.name for feature in MATCH_FEATURES if feature.name in present]
    settings = next((features.settings for features in used if features.names), None)
    if settings is None:
        return
    labels = listed(list(map(vocabulary.the_feature, names)))
    yield f"For each query and {vocabulary.noun('page')} we computed {labels}."
    if settings.language != NO_LANGUAGE and names != [COSINE]:
        yield (
            "Words were reduced to their Snowball stems, and the query lost the stop words of the "
            f"bm25s package, as far as either exists for {settings.language.title()}."
        )
    if COSINE in names:
        yield f"Meaning was compared with the sentence model {settings.sentence_model}."
