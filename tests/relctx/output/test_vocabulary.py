import pytest

from relctx.output.vocabulary import Vocabulary
from relctx_extractors.catalogue import CATALOGUE
from relctx_extractors.labels import FEATURE_LABELS
from relctx_extractors.optional_catalogue import OPTIONAL_FEATURES

WORDS = Vocabulary(
    {"participant": "assessor", "page": "story", "host": "person", "hosts": "people"},
    {"age": "age in years"},
    {"sex": {"f": "women"}, "phase": {"1": "before reading"}, "ui": {"a": "with A", "b": "with B"}},
)


def test_every_feature_has_a_label_of_its_own():
    labels = [FEATURE_LABELS[feature.name] for feature in CATALOGUE + OPTIONAL_FEATURES]
    assert len(set(labels)) == len(labels)


def test_our_text_takes_the_studys_nouns_with_their_articles_and_plurals():
    text = WORDS.reworded("A participant saw pages of hosts, and a homepage. Pages differ.")
    assert text == "An assessor saw stories of people, and a homepage. Stories differ."


@pytest.mark.parametrize(
    ("context", "group", "label", "place"),
    [
        ("sex", "f", "women", "for women"),
        ("sex", "x", "x", "in the “x” group"),
        ("phase", "1", "before reading", "before reading"),
        ("ui", "a", "A", "with A"),
        ("age", "30", "30", "at age in years 30"),
        ("sex,phase", "f, 1", "women, before reading", "for women before reading"),
    ],
)
def test_a_group_has_a_label_and_a_place_in_a_sentence(context, group, label, place):
    assert (WORDS.group(context, group), WORDS.place(context, group)) == (label, place)


@pytest.mark.parametrize(("word", "phrase"), [("liked", "liked"), ("credible", "judged credible")])
def test_only_an_adjective_needs_a_verb(word, phrase):
    assert Vocabulary({"relevant": word}).judged_relevant == phrase
