"""What features mean, so that a reader need not know their names."""

from relctx.output.vocabulary import MISSING_LABEL
from relctx_extractors.catalogue import CATALOGUE
from relctx_extractors.match_catalogue import MATCH_FEATURES
from relctx_extractors.optional_catalogue import OPTIONAL_FEATURES

_MEANINGS = {
    each.name: each.description.replace("`", "")
    for each in CATALOGUE + OPTIONAL_FEATURES + MATCH_FEATURES
}


def meaning(feature: str) -> str:
    """A feature's description without its full stop, or "" for one of the user's own.

    One label of a nominal feature, such as `url_domain=edu`, has the description of that feature.
    A name such as `rank=missing` means that a feature has no value.
    """
    name, _, label = feature.partition("=")
    if label == MISSING_LABEL:
        return f"{name} has no value"
    return _MEANINGS.get(name, "").removesuffix(".")
