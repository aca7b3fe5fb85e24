"""Identify the language of a text, with py3langid."""

from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_WORDS_SAMPLED = 100
_LEAST_PROBABILITY = 0.5


def identify_language(words: list[str]) -> str | None:
    """Return an ISO 639-1 code, or None if no language is more likely than all the others together.

    The sample comes from the middle, since a page's start and end may be in its site's language.
    """
    start = max(0, (len(words) - _WORDS_SAMPLED) // 2)
    sample = words[start : start + _WORDS_SAMPLED]
    language, probability = _identifier().classify(" ".join(sample))
    return str(language) if probability > _LEAST_PROBABILITY else None


@cache
def _identifier() -> LanguageIdentifier:
    """Load the model. Its dialects and creoles are left out, as they attract short texts."""
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier
