"""Estimators as the command line names them, such as `kdb:k=3`."""

import difflib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

from relctx.errors import InputError

Presets = Mapping[str, tuple[str, dict[str, Any]]]
"""For each name, a class and the settings that make it so."""

_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}
_BETWEEN_NAMES = re.compile(r",(?![^,:]*=)")


def split_names(texts: Iterable[str]) -> list[str]:
    """In `nb,snbg:joining=bde,grouping=none`, a setting belongs to the name before it."""
    names = (name.strip() for text in texts for name in _BETWEEN_NAMES.split(text))
    return list(dict.fromkeys(filter(None, names)))


def build(text: str, noun: str, presets: Presets, package: ModuleType) -> Any:
    name, *parts = (part.strip() for part in re.split("[:,]", text.lower()))
    if name not in presets:
        close = difflib.get_close_matches(name, presets, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f'There is no {noun} "{name}".{hint}\nGive one of: {", ".join(presets)}.')
    kind, preset = presets[name]
    estimator = getattr(package, kind)(**preset)
    known = sorted(estimator.get_params().keys() - {"categories", "classes"}) if parts else []
    for part in filter(None, parts):
        setting, equals, value = (each.strip() for each in part.partition("="))
        if not equals or (setting := setting.replace("-", "_")) not in known:
            mend = (
                f"Write SETTING=VALUE, with one of: {', '.join(known)}."
                if known
                else "It has none."
            )
            raise InputError(f'The {noun} {name} has no setting "{part}".\n{mend}')
        estimator.set_params(**{setting: _value(value)})
    return estimator


def _value(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _WORDS.get(text, text)
