"""The options of `effects`, checked and spelled as a run stores them."""

from collections.abc import Sequence
from typing import Any

from relctx.arguments import Assignments, Texts, as_assignments, as_texts, require_at_least
from relctx.contexts.effects.outcome import outcome_named
from relctx.contexts.effects.term import context_key, split_groups
from relctx_files.errors import InputError
from relctx_studies.grouping.design import PAGE, PARTICIPANT
from relctx_studies.grouping.requested_groups import column_names


def effect_settings(
    *,
    adjust: Texts = (),
    cluster: Texts = (),
    fixed: Texts = (),
    order: Assignments = (),
    reference: Assignments = (),
    interaction: Texts = (),
    outcome: str = "relevant",
    resamples: int = 4999,
) -> dict[str, Any]:
    """The settings of a run. `context_effects` describes them."""
    require_at_least(1, resamples=resamples)
    clusters, fixed_units = _columns("cluster", cluster), _columns("fixed", fixed)
    if both := sorted(set(clusters) & set(fixed_units)):
        raise InputError(f"--cluster and --fixed both name {both[0]}.\nGive only one of them.")
    return {
        "adjust": _columns("adjust", adjust),
        "cluster": [name for name in clusters if name not in (PARTICIPANT, PAGE)],
        "fixed": fixed_units,
        "order": {
            context: split_groups(groups) if isinstance(groups, str) else as_texts("order", groups)
            for context, groups in _by_context("order", order, "A,B,C").items()
        },
        "reference": {
            context: str(group)
            for context, group in _by_context("reference", reference, "GROUP").items()
        },
        "interaction": _interactions(as_texts("interaction", interaction)),
        "outcome": outcome_named(outcome).name,
        "resamples": resamples,
    }


def _columns(option: str, names: Texts) -> list[str]:
    return list(dict.fromkeys(column_names(option, as_texts(option, names))))


def _by_context(option: str, given: Assignments, form: str) -> dict[str, Any]:
    """The value that an option gives each context."""
    return as_assignments(
        option, given, f"CONTEXT={form}", lambda name: context_key(column_names(option, [name]))
    )


def _interactions(texts: Sequence[str]) -> list[str]:
    """Each interaction as "a,b". A list of two single contexts is one interaction."""
    texts = [text.replace("*", ",") for text in texts]
    if len(texts) == 2 and not any("," in text for text in texts):
        texts = [",".join(texts)]
    found: dict[str, str] = {}
    for text in texts:
        columns = column_names("interaction", [text])
        if len(columns) != 2 or len({column.partition(":")[0] for column in columns} - {""}) != 2:
            raise InputError(f'--interaction is "{text}".\nGive two different contexts, as in A,B.')
        found.setdefault(context_key(columns), ",".join(columns))
    return list(found.values())
