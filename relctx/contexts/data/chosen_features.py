"""The features to analyse: those that `--features` chooses, less any that record the judgement."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from relctx.contexts.data.giveaways import giveaways
from relctx.contexts.data.votes import Votes
from relctx_files.errors import InputError, did_you_mean


def with_features(studies: Mapping[str, Votes], chosen: Sequence[str]) -> dict[str, Votes]:
    """Each study's votes with the chosen features and categories, or with all if none is chosen.

    Every name must belong to some study, and every study must keep a feature.
    """
    features = {name for votes in studies.values() for name in votes.categories}
    categories = {name: None for votes in studies.values() for name in votes.categories.values()}
    for name in chosen:
        if name not in features and name not in categories:
            hint = did_you_mean(name, [*categories, *sorted(features)])
            raise InputError(
                f'--features: there is no feature or category "{name}".{hint}\n'
                f"The categories are: {', '.join(categories)}. `relctx features` lists more."
            )
    return {study: _explained(study, votes, chosen) for study, votes in studies.items()}


def usable_features(votes: Votes, chosen: Sequence[str]) -> Votes:
    """The votes with the chosen features. One that records the judgement is kept only by name."""
    votes = votes.only(chosen) if chosen else votes
    left_out = set(giveaways(votes)).difference(chosen)
    if not left_out:
        return votes
    return replace(votes.only(votes.categories.keys() - left_out), left_out=tuple(sorted(left_out)))


def _explained(study: str, votes: Votes, chosen: Sequence[str]) -> Votes:
    """The usable features, with a word on those that are left out."""
    kept = usable_features(votes, chosen)
    pairs = votes.categories.items()
    asked = [name for name, kind in pairs if not chosen or name in chosen or kind in chosen]
    if chosen and not asked:
        raise InputError(
            f"Study {study} has none of --features {','.join(chosen)}.\n"
            "Choose another study with --study."
        )
    if left_out := sorted(set(asked) - kept.categories.keys()):
        everything = [*(chosen or dict.fromkeys(kept.categories.values())), *left_out]
        cause = (
            f"Study {study}: features that give the judgement without one exception may only "
            f"record it, and are left out: {', '.join(left_out)}."
        )
        advice = f"If they were known before it was made, give --features {','.join(everything)}."
        if not kept.categories:
            raise InputError(f"{cause} No other is left.\n{advice}")
        logging.getLogger("relctx").warning("%s %s", cause, advice)
    return kept
