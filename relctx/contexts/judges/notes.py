"""Why a judge has no number, or no interval, in words."""

from collections.abc import Iterable

from relctx.contexts.effects import notes as effect_notes
from relctx.contexts.effects.inference.note import Note

_WORDS = {
    "no_shared_items": "The judge and the reference have no item in common.",
    "no_labels": "The judge gave no label on the scale.",
    "one_topic": "The shared items belong to one topic, and agreement differs from topic to topic.",
    "one_grade": "The {side} is constant: it gave every shared item the grade {grade}.",
    "one_class": "The {side} is constant in relevance: it accepts all shared items, or none.",
    "no_order": "The grades have no order. Import them with --scale to give them one.",
    "no_variance": "The value is the same in every sample of these data, so it has no interval.",
    "few_systems": "A ranking needs at least {least} systems.",
    "tied_systems": "The {side} gives all systems the same score.",
    "few_topics": "An interval needs at least {least} shared topics, and there are {count}.",
    "not_corrected": (
        "The estimate is the reference's own score, since a correction needs at least {least} "
        "shared topics, and there are {count}."
    ),
    "no_slopes": "A slope is not finite: the feature separates the labels, or hardly varies.",
    "ties": "Items left out because the votes on them tie: {count}.",
    "no_page": "Items left out for lack of a stored page: {count}.",
}


def worded(notes: Iterable[Note]) -> str | None:
    """The notes as sentences, or None if there are none. Those of `effects` may be among them."""
    sentences = (
        _WORDS[note.code].format(**note.values)
        if note.code in _WORDS
        else effect_notes.worded([note])
        for note in notes
    )
    return " ".join(sentences) or None
