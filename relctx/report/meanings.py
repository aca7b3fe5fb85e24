"""What features mean, so that a reader need not know their names."""

from relctx_extractors.catalogue import catalogue_rows

_MEANINGS = {row["name"]: row["description"].replace("`", "") for row in catalogue_rows()}


def meaning(feature: str) -> str:
    """A feature's description without its full stop, or "" for one of the user's own.

    One label of a nominal feature, such as `url_domain=edu`, has the description of that feature.
    """
    return _MEANINGS.get(feature.partition("=")[0], "").removesuffix(".")


def explained(feature: str) -> str:
    """A feature's name and meaning, as in "text_digits (“Decimal digits in the text”)"."""
    return f"{feature} (“{meaning(feature)}”)" if meaning(feature) else feature
