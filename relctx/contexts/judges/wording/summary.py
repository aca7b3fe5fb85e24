"""An audit in the few sentences that a first screen has room for."""

from itertools import islice

from relctx.contexts.judges.wording.audit import Audit
from relctx.contexts.judges.wording.of_agreement import agreement_sentences, ranking_sentences
from relctx.contexts.judges.wording.of_features import feature_sentences

_QUESTIONS = {
    "Agreement": agreement_sentences,
    "What sways the judges": feature_sentences,
    "Rankings of systems": ranking_sentences,
}


def headlines(audit: Audit) -> dict[str, list[str]]:
    """For each question that was answered, its headline and the next sentence."""
    firsts = {name: list(islice(sentences(audit), 2)) for name, sentences in _QUESTIONS.items()}
    return {name: sentences for name, sentences in firsts.items() if sentences}
