"""What a study calls its things. Every sentence, table and figure takes its names from here."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from relctx.output.text import capitalised, column_in_words
from relctx_extractors.labels import CATEGORY_LABELS, FEATURE_LABELS

NOUNS = ("participant", "session", "topic", "query", "page", "host", "judgement", "grade")
WHOLE_STUDY = "whole study"
MISSING_LABEL = "missing"
"""The label of the feature that says whether another one lacks a value, as in `rank=missing`."""

_PREPOSITION = re.compile(
    r"(before|after|during|with|without|in|on|at|under|for|among|when|while|from) "
)
_PARTICIPLE = re.compile(r"(\w+ed|chosen|read|kept|seen|bought|found|taken|sent)\b")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def _regular_plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


_PLURALS = {_regular_plural(noun): noun for noun in NOUNS}
WORDS = (*NOUNS, *_PLURALS, "relevant", "relevance")
"""The words that a study may replace."""
_STANDARD_WORD = re.compile(
    rf"(?<![\w-])(?P<article>an? )?(?P<word>{'|'.join([*NOUNS, *_PLURALS])})\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Vocabulary:
    """A study's words and labels. Whatever it lacks keeps relctx's word, or its column's name."""

    words: Mapping[str, str] = field(default_factory=dict)
    """Replacements for some of `WORDS`, such as "reader" for "participant"."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The labels of features, outcomes and contexts, by their columns' names."""
    groups: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For a context, the labels of its groups."""
    units: Mapping[str, str] = field(default_factory=dict)
    """For a context of numbers, what one step is, such as "year"."""
    names_features: bool = False
    """Whether the catalogue's features keep the names that commands take, and not their labels."""

    def noun(self, unit: str) -> str:
        """One of `NOUNS`, or any other column that serves as a unit."""
        if unit in NOUNS:
            return self.words.get(unit, unit)
        return f"value of {self.label(unit)}"

    def plural(self, unit: str) -> str:
        if unit in NOUNS:
            return self.words.get(_regular_plural(unit), _regular_plural(self.noun(unit)))
        return f"values of {self.label(unit)}"

    def counted(self, number: int, unit: str) -> str:
        """As in "1,200 readers"."""
        return f"{number:,} {self.noun(unit) if number == 1 else self.plural(unit)}"

    def reworded(self, text: str) -> str:
        """Put the study's nouns into a text of ours. It must hold no user's text."""

        def replacement(found: re.Match[str]) -> str:
            word = found["word"].lower()
            chosen = self.plural(_PLURALS[word]) if word in _PLURALS else self.noun(word)
            if found["article"]:
                chosen = with_article(chosen)
            return capitalised(chosen) if found[0][0].isupper() else chosen

        return _STANDARD_WORD.sub(replacement, text)

    @property
    def relevant(self) -> str:
        return self.words.get("relevant", "relevant")

    @property
    def judged_relevant(self) -> str:
        """What follows "pages were": "judged relevant", or a participle such as "liked"."""
        return self.relevant if _PARTICIPLE.match(self.relevant) else f"judged {self.relevant}"

    @property
    def relevance(self) -> str:
        if "relevant" in self.words:
            return self.words.get("relevance", f"the chance of being {self.judged_relevant}")
        return self.words.get("relevance", "relevance")

    def label(self, column: str) -> str:
        """A column's label, for a table or a figure."""
        if column in self.labels:
            return self.labels[column]
        return self.words.get(column, column_in_words(column))

    def outcome(self, name: str) -> str:
        """An outcome in a sentence."""
        if name == "relevant":
            return self.relevance
        label = self.label(name)
        return f"the {label.removeprefix('the ')}" if name == "grade" else in_sentence(label)

    def context(self, context: str) -> str:
        """The label of a context such as "phase", "age:3", "a,b" or "a*b"."""
        if context == "all":
            return WHOLE_STUDY
        if context in self.labels:
            return self.labels[context]
        columns = [name.partition(":")[0] for name in re.split("[,*]", context)]
        separator = " \N{MULTIPLICATION SIGN} " if "*" in context else " and "
        return separator.join(map(self.label, columns))

    def unit(self, context: str) -> str:
        """What follows "per" in a trend along a context of numbers."""
        return self.units.get(context) or f"unit of {self.context(context)}"

    def group(self, context: str, group: str) -> str:
        """A group's label, for a table or a figure."""
        if context == "all":
            return WHOLE_STUDY
        parts = _parts(context, group)
        if not any(value in self.groups.get(name, {}) for name, value in parts):
            return group
        return ", ".join(self._short_labels(name).get(value, value) for name, value in parts)

    def _short_labels(self, column: str) -> Mapping[str, str]:
        """A column's labels of groups, without "the", or a "with" that all of them have."""
        labels = self.groups.get(column, {})
        for start in ("with ", "for ", "in ", "on ", "among "):
            if all(label.startswith(start) for label in labels.values()):
                labels = {group: label.removeprefix(start) for group, label in labels.items()}
        return {group: label.removeprefix("the ") for group, label in labels.items()}

    def place(self, context: str, group: str) -> str:
        """A group in a sentence, as in "after reading", "for women" or "at rank 3"."""
        if context == "all":
            return f"in the {WHOLE_STUDY}"
        parts = _parts(context, group)
        if all(value in self.groups.get(name, {}) for name, value in parts):
            labels = (self.groups[name][value] for name, value in parts)
            return " ".join(each if _PREPOSITION.match(each) else f"for {each}" for each in labels)
        if len(parts) == 1 and (":" in context or _NUMBER.fullmatch(group)):
            label = self.label(context.partition(":")[0])
            if label.isalpha():
                return f"at {label} {group}"
            return f"where {in_sentence(label)} was {group}"
        return f"in the “{self.group(context, group)}” group"

    def feature(self, feature: str) -> str:
        """The label of a feature, or of one of its values, such as `url_domain=edu`."""
        name, is_value, value = feature.partition("=")
        if self.names_features:
            return feature
        label = self.labels.get(name) or FEATURE_LABELS.get(name, name)
        if not is_value:
            return label
        if value == MISSING_LABEL:
            return f"lack of a value for {label}"
        return f"{label} “{self.group(name, value)}”"

    def the_feature(self, feature: str) -> str:
        """A feature in a sentence. The catalogue's labels all take an article."""
        name = feature.partition("=")[0]
        if name in FEATURE_LABELS and name not in self.labels and not self.names_features:
            return f"the {self.feature(feature)}"
        return in_sentence(self.feature(feature))

    def category(self, category: str) -> str:
        if self.names_features:
            return category
        return self.reworded(CATEGORY_LABELS.get(category, category))


def in_sentence(label: str) -> str:
    """A label of the form "number of words" needs an article."""
    return f"the {label}" if label.split(" ")[1:2] == ["of"] else label


def with_article(noun: str) -> str:
    is_vowel = re.match("[aeio]|u(?!s|ni|r[il])", noun, re.IGNORECASE)
    return f"{'an' if is_vowel else 'a'} {noun}"


def _parts(context: str, group: str) -> list[tuple[str, str]]:
    """Each column of a context, with its value in a group."""
    columns = re.split("[,*]", context)
    if len(columns) == 1:
        return [(context, group)]
    values = next(csv.reader([group.replace("\n", " ")], skipinitialspace=True))
    return list(zip(columns, values, strict=True)) if len(values) == len(columns) else [("", group)]
