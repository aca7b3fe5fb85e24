"""From the warehouse to the studies and contexts that an analysis works on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from relctx.arguments import require_one_of
from relctx.contexts.data.corpus import FOLD_BY, Corpus
from relctx.contexts.data.coverage import check_coverage, check_pages
from relctx.contexts.data.votes import Votes
from relctx_studies.grouping.groups import Context, Group, Splitter
from relctx_studies.grouping.requested_groups import choose_contexts
from relctx_studies.values import spelling_key
from relctx_warehouse.pages import page_features


@dataclass(frozen=True)
class ContextGroups:
    """One study, split by one context."""

    splitter: Splitter
    votes: Votes
    context: Context
    groups: list[Group]
    """Without the judgements that lack a value."""

    @property
    def label(self) -> dict[str, str]:
        return {"study": self.splitter.study.name, "context": ",".join(self.context) or "all"}

    def digest(self) -> str:
        """A hash of its groups' feature values, labels and folding."""
        parts = [(group.label, self.votes.of_group(group)[0].digest()) for group in self.groups]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def load_divisions(
    connection: DuckDBPyConnection,
    by: str | Sequence[str],
    all_contexts: bool,
    study: str | None,
    fold_by: str,
    *,
    ordered: bool = False,
) -> list[ContextGroups]:
    """With warnings of what is left out. If `ordered`, "a,b" and "b,a" are two contexts."""
    require_one_of("fold-by", fold_by, FOLD_BY)
    chosen = choose_contexts(connection, by, all_contexts, study, ordered=ordered)
    splits = [
        (splitter, {context: list(splitter.split(context)) for context in contexts})
        for splitter, contexts in chosen
    ]
    check_coverage(
        connection, [(s.study, [g for own in split.values() for g in own]) for s, split in splits]
    )
    divisions: list[ContextGroups] = []
    for splitter, split in splits:
        votes = load_votes(connection, splitter, fold_by)
        check_pages(splitter.study, votes)
        divisions += (divide(splitter, votes, *each) for each in split.items())
    return divisions


def load_votes(connection: DuckDBPyConnection, splitter: Splitter, fold_by: str) -> Votes:
    features = page_features(connection, judged_in=splitter.study.name)
    return Votes.of(splitter.study, Corpus.of(splitter.study, features, fold_by))


def divide(
    splitter: Splitter, votes: Votes, context: Context, groups: list[Group]
) -> ContextGroups:
    return ContextGroups(
        splitter, votes, context, [group for group in groups if group.values is not None]
    )


def group_seed(seed: int, group: Group) -> list[int]:
    """Depends on the seed, the study and the group alone; not on spelling or crossing order."""
    values = sorted(zip(group.context, map(spelling_key, group.values or ()), strict=True))
    return [seed, number_for([group.study, values])]


def number_for(description: object) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(description).encode()).digest()[:16])
