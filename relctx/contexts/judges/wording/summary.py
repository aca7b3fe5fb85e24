"""An audit in the few sentences that a first screen has room for."""

from collections.abc import Iterator
from itertools import islice

from relctx.contexts.judges.wording.audit import Audit
from relctx.contexts.judges.wording.of_agreement import agreement_sentences, ranking_sentences
from relctx.contexts.judges.wording.of_features import feature_sentences


def headlines(audit: Audit) -> Iterator[list[str]]:
    """For each question that was answered, its headline and the sentence that qualifies it."""
    for sentences in (agreement_sentences, feature_sentences, ranking_sentences):
        if first := list(islice(sentences(audit), 2)):
            yield first
