"""Keeping only the features that `--features` names."""

import difflib
from collections.abc import Mapping, Sequence

from relctx.contexts.data.votes import Votes
from relctx_files.errors import InputError


def with_features(studies: Mapping[str, Votes], chosen: Sequence[str]) -> dict[str, Votes]:
    """Each study's votes with the chosen features and categories, or with all if none is chosen.

    Every name must belong to some study, and every study must keep a feature.
    """
    if not chosen:
        return dict(studies)
    features = {name for votes in studies.values() for name in votes.categories}
    categories = {name: None for votes in studies.values() for name in votes.categories.values()}
    for name in chosen:
        if name not in features and name not in categories:
            close = difflib.get_close_matches(name, [*categories, *sorted(features)], n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise InputError(
                f'--features: there is no feature or category "{name}".{hint}\n'
                f"The categories are: {', '.join(categories)}. `relctx features` lists more."
            )
    kept = {study: votes.only(chosen) for study, votes in studies.items()}
    for study, votes in kept.items():
        if not votes.categories:
            raise InputError(
                f"Study {study} has none of --features {','.join(chosen)}.\n"
                "Choose another study with --study."
            )
    return kept
