"""Turning a run's stored settings back into the command that repeats it."""

import csv
import io
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from relctx.contexts.data.folding import CONTENT
from relctx.contexts.runs.analysis import method_of

_DEFAULTS: dict[str, object] = {
    "by": [],
    "all": False,
    "interaction": [],
    "study": None,
    "outcome": "relevant",
    "derive": [],
    "where": None,
    "relevant": None,
    "features": [],
    "order": {},
    "reference": {},
    "runs": [],
    "measure": "nDCG@10",
    "adjust": [],
    "cluster": [],
    "fixed": [],
    "model": "aode",
    "fold_by": "auto",
    "thesis": False,
    "folds": 10,
    "repeats": 10,
    "inner_repeats": 1,
    "permutations": 199,
    "resamples": 4999,
    "shuffle_labels": False,
    "seed": 1,
}
"""The settings that are options of a command. A run also stores its method's constants."""

_ACTIVE_IN_DOUBLE_QUOTES = re.compile(r'["$`\\]|!(?!=)')


def repeating_command(command: str, settings: Mapping[str, Any], seed: int) -> str:
    """The command line that repeats a run, for a POSIX shell."""
    return " ".join(["relctx", command, *as_typed(given_options({**settings, "seed": seed}))])


def given_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the user gave: the settings that are not at their defaults."""
    defaults = dict(_DEFAULTS)
    if "permutations" in settings:
        defaults["repeats"] = settings["permutations"]
    if method_of(settings) == 1:  # Such a run stored the defaults of its own version.
        defaults["fold_by"] = CONTENT
        if "permutations" in settings and "digest_version" not in settings:
            defaults["repeats"] = 1
    return {
        option: settings[option]
        for option, default in defaults.items()
        if settings.get(option) not in (None, default)
    }


def as_typed(options: Mapping[str, Any]) -> Iterator[str]:
    """Each option with its value, as in "--fold-by host". Some options are repeated."""
    for option, value in options.items():
        flag = f"--{option.replace('_', '-')}"
        if value is True:
            yield flag
        else:
            yield from (f"{flag} {quoted(text)}" for text in _texts(option, value))


def quoted(text: str) -> str:
    """One word for a shell. SQL with text in single quotes is easier to read in double ones."""
    if "'" in text and not _ACTIVE_IN_DOUBLE_QUOTES.search(text):
        return f'"{text}"'
    return shlex.quote(text)


def _texts(option: str, value: Any) -> list[str]:
    """The value of each use of an option."""
    match option:
        case "derive":
            return [f"{name}={sql}" for name, sql in value]
        case "order":
            return [f"{context}={_as_list(groups)}" for context, groups in value.items()]
        case "reference":
            return [f"{context}={group}" for context, group in value.items()]
        case "features":
            return [",".join(value)]
    return list(value) if isinstance(value, list) else [str(value)]


def _as_list(groups: list[str]) -> str:
    """Groups separated by commas. One that holds a comma stands in double quotes."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(groups)
    return text.getvalue()
