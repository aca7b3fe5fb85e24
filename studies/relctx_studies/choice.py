"""From `--by`, `--all` and `--study` to the groups that a command works on."""

import difflib
from collections.abc import Iterator, Sequence
from itertools import combinations

from duckdb import DuckDBPyConnection

from relctx_extractors.errors import InputError
from relctx_studies.groups import Context, Group, Splitter
from relctx_studies.reading import UNDIVIDED
from relctx_warehouse.judgements import load_study, study_names
from relctx_warehouse.state import require_settled
from relctx_warehouse.tables import snake_case

_SIZES_FOR_ALL = range(2, 13)


def choose_groups(
    connection: DuckDBPyConnection, by: str | Sequence[str], all_contexts: bool, study: str | None
) -> list[Group]:
    """For each study that has any of the contexts: the undivided study, then their groups."""
    require_settled(connection)
    splitters = [Splitter(load_study(connection, name)) for name in _studies(connection, study)]
    asked = [_parse(text, splitters) for text in ([by] if isinstance(by, str) else by)]
    groups: list[Group] = []
    for splitter in splitters:
        contexts = [context for context in asked if _has(splitter, context)]
        if all_contexts:
            contexts += _every_context(splitter)
        elif asked and not contexts:
            continue
        distinct: dict[frozenset[str], Context] = {}
        for context in [(), *contexts]:
            distinct.setdefault(frozenset(context), context)
        groups += (group for context in distinct.values() for group in splitter.split(context))
    return groups


def _studies(connection: DuckDBPyConnection, wanted: str | None) -> list[str]:
    names = study_names(connection)
    if not names:
        raise InputError("The warehouse holds no judgements.\nAdd some with `relctx import FILE`.")
    if wanted is not None and wanted not in names:
        raise InputError(f'There is no study "{wanted}".\nGive --study one of: {", ".join(names)}.')
    return names if wanted is None else [wanted]


def _has(splitter: Splitter, context: Context) -> bool:
    return all(_column(name) in splitter.columns for name in context)


def _column(name: str) -> str:
    return name.partition(":")[0]


def _name(text: str) -> str:
    column, colon, parts = text.partition(":")
    if not colon:
        return snake_case(column)
    if not parts.strip().isdecimal() or int(parts) < 2:
        raise InputError(
            f'--by is "{text}".\nTo cut a numeric context, give 2 or more groups, as in {column}:2.'
        )
    return f"{snake_case(column)}:{int(parts)}"


def _parse(text: str, splitters: list[Splitter]) -> Context:
    names = dict.fromkeys(map(_name, text.split(",")))
    context = tuple(name for name in names if name != UNDIVIDED)
    if any(_has(splitter, context) for splitter in splitters):
        return context

    known = {name for splitter in splitters for name in splitter.columns}
    unknown = [name for name in map(_column, context) if name not in known]
    if not unknown:
        lines = [f"No one study has all of {', '.join(context)}."]
    else:
        close = difflib.get_close_matches(unknown[0], known, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        lines = [f'There is no context "{unknown[0]}".{hint}']
    lines += (f"{each.study} has: {', '.join(each.columns) or 'none'}." for each in splitters)
    lines.append("Give --by one of these, or add a column to the table and import it again.")
    if "search_stage" in unknown:
        lines.append("search_stage is derived where the table has a column named time.")
    raise InputError("\n".join(lines))


def _every_context(splitter: Splitter) -> Iterator[Context]:
    """Each context of 2 to 12 values, and each pair that splits the study further than either of
    its two contexts and has at least two groups large enough to model."""
    sizes = {
        name: size for name, size in splitter.contexts.nunique().items() if size in _SIZES_FOR_ALL
    }
    yield from ((name,) for name in sizes)
    for pair in combinations(sizes, 2):
        groups = [group for group in splitter.split(pair) if group.values]
        splits_further = len(groups) > max(sizes[name] for name in pair)
        if splits_further and sum(group.is_large_enough for group in groups) >= 2:
            yield pair
