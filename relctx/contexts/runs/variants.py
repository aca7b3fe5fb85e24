"""What tells a check from the main result: the choices that a run made for one context."""

import re
from collections.abc import Mapping
from typing import Any

from relctx.contexts.runs.commands import as_typed, given_options
from relctx_studies.grouping.design import HOST

RELEVANT = "relevant"
"""The outcome of every run that names no other."""

_CHOICES = ("where", "relevant", "features", "model", "fold_by", "adjust", "cluster", "fixed")
_CHOICES_BY_CONTEXT = ("order", "reference")
_NAMING_COLUMNS = ("where", "fold_by", "adjust", "cluster", "outcome")

Variant = tuple[str, ...]
"""Each choice that is not at its default, as it would be typed."""


def outcome_of(settings: Mapping[str, Any]) -> str:
    """Another outcome is another question, and so no variant."""
    return str(settings.get("outcome", RELEVANT))


def variant_of(settings: Mapping[str, Any], context: str) -> Variant:
    return tuple(as_typed(choices_for(settings, context)))


def choices_for(settings: Mapping[str, Any], context: str) -> dict[str, Any]:
    """The options of a run that bear on its result for one context, where they are not defaults.

    The seed, and the numbers of folds, repeats and resamples, are not among them. They decide how
    precisely a result is computed, and not what is asked.
    """
    given = given_options(settings)
    choices = {
        option: sorted(value) if isinstance(value, list) else value
        for option in _CHOICES
        if (value := given.get(option))
    }
    if "fold_by" in choices:  # With the default folds, `--thesis` only changes what is shown.
        choices["thesis"] = given.get("thesis")
    for option in _CHOICES_BY_CONTEXT:
        by_context = sorted(given.get(option, {}).items())
        choices[option] = {name: value for name, value in by_context if _applies(name, context)}
    if "measure" in settings:  # An audit's reference bears on its judges, whatever makes those.
        choices |= {"reference": settings["reference"], "measure": given.get("measure")}
    choices["derive"] = _used_definitions(given, context)
    return {option: value for option, value in choices.items() if value}


def _applies(named: str, context: str) -> bool:
    """Whether an option that names a context bears on `context`, which may be an interaction."""
    names = set(re.split("[,*]", context))
    return set(named.split(",")) == names or ("*" in context and named in names)


def _used_definitions(given: Mapping[str, Any], context: str) -> list[tuple[str, str]]:
    """The definitions of `--derive` that a context's result uses, directly or through another.

    A column named `host` is a unit of the design, which every result uses.
    """
    used = _columns(context) | {HOST}
    for option in _NAMING_COLUMNS:
        used |= _words(str(given.get(option, "")))
    definitions = []
    for name, sql in reversed(given.get("derive", [])):
        if name in used:
            definitions.append((name, sql))
            used |= _words(sql)
    return sorted(definitions)


def _columns(context: str) -> set[str]:
    """The columns of a context such as "a,b", "a*b" or "age:3"."""
    return {name.partition(":")[0] for name in re.split("[,*]", context)}


def _words(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql.lower()))
