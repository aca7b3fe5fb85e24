"""What tells a check from the main result: the options that change the question of a run."""

import shlex
from collections.abc import Mapping
from typing import Any

from relctx.contexts.data.folding import CONTENT

_DEFAULTS: dict[str, object] = {
    "where": None,
    "relevant": None,
    "features": [],
    "fold_by": CONTENT,
    "adjust": [],
    "cluster": [],
    "outcome": "relevant",
}

Variant = tuple[str, ...]
"""Each such option of a run that is not at its default, as it would be typed."""


def variant_of(settings: Mapping[str, Any]) -> Variant:
    typed = []
    for option, default in _DEFAULTS.items():
        value = settings.get(option, default)
        if value != default:
            text = ",".join(sorted(value)) if isinstance(value, list) else value
            quoted = f'"{text}"' if "'" in text and '"' not in text else shlex.quote(text)
            typed.append(f"--{option.replace('_', '-')} {quoted}")
    return tuple(typed)
