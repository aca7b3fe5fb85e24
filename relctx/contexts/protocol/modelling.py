"""The model that the protocol runs with.

The model library is imported only for a model other than AODE or the pooled one, because it
loads scikit-learn, and that takes longer than the analysis of a small study.
"""

import logging

DEFAULT_MODEL = "aode"
POOLED_MODEL = "pooled"
_FAST_MODELS = (DEFAULT_MODEL, "nb")


def choose_model(text: str) -> str:
    """Check a model's name and return it in lower case. Warn if the model will be slow."""
    name = text.strip().lower()
    if name in (DEFAULT_MODEL, POOLED_MODEL):
        return name
    from relctx.model_names import check_model

    check_model(name)
    if name not in _FAST_MODELS:
        logging.getLogger("relctx").warning(
            f"The model {name} has no fast path, so it is fitted again for each subset of "
            f"features. That takes hundreds of times longer than {' and '.join(_FAST_MODELS)} do; "
            "lower --repeats to try it."
        )
    return name


def takes_bins(model: str) -> bool:
    if model == DEFAULT_MODEL:
        return True
    from relctx.classifiers.base import needs_bins
    from relctx.model_names import make_model

    return needs_bins(make_model(model))
