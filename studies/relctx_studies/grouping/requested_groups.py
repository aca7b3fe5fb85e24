"""From `--by`, `--all` and `--study` to the groups that a command works on."""

import difflib
from collections.abc import Iterator, Sequence
from itertools import combinations

from duckdb import DuckDBPyConnection

from relctx_files.errors import InputError
from relctx_files.tables import snake_case
from relctx_studies.grouping.groups import UNDIVIDED, Context, Group, Splitter
from relctx_studies.values import spelling_key
from relctx_warehouse.judgements import Study, load_study, study_names
from relctx_warehouse.state import require_linked

_SIZES_FOR_ALL = range(2, 13)
_GROUPS_SHOWN = 30


def choose_contexts(
    connection: DuckDBPyConnection,
    by: str | Sequence[str],
    all_contexts: bool,
    study: str | None,
    *,
    ordered: bool = False,
) -> list[tuple[Splitter, list[Context]]]:
    """Each study that has any of the contexts, with the undivided study and then those."""
    require_linked(connection)
    splitters = [
        Splitter(load_study(connection, name)) for name in choose_studies(connection, study)
    ]
    asked = [_parse(text, splitters) for text in ([by] if isinstance(by, str) else by)]
    chosen = []
    for splitter in splitters:
        contexts = [context for context in asked if _has(splitter, context)]
        if all_contexts:
            contexts += _every_context(splitter)
        elif asked and not contexts:
            continue
        distinct: dict[object, Context] = {}
        for context in [(), *contexts]:
            distinct.setdefault(context if ordered else frozenset(context), context)
        chosen.append((splitter, list(distinct.values())))
    return chosen


def choose_groups(
    connection: DuckDBPyConnection, by: str | Sequence[str], all_contexts: bool, study: str | None
) -> list[Group]:
    chosen = choose_contexts(connection, by, all_contexts, study)
    return [
        group for splitter, own in chosen for context in own for group in splitter.split(context)
    ]


def choose_group(
    connection: DuckDBPyConnection, by: str | Sequence[str], name: str | None, study: str | None
) -> tuple[Study, Group]:
    """The one group of that name, in any case and spacing, and its study."""
    context = by if isinstance(by, str) else ",".join(by)
    groups = [
        (splitter.study, group)
        for splitter, contexts in choose_contexts(
            connection, [context] if context else [], False, study
        )
        for group in splitter.split(contexts[-1])
        if group.values is not None
    ]

    def simplified(text: str) -> str:
        return spelling_key(text).replace(", ", ",")

    wanted = simplified(name or ("" if context else UNDIVIDED))
    fitting = [(own, group) for own, group in groups if simplified(group.label["group"]) == wanted]
    if len(fitting) > 1:
        studies = ", ".join(own.name for own, _ in fitting)
        raise InputError(f"Several studies have this group.\nGive --study one of: {studies}.")
    if not fitting:
        names = "; ".join(
            dict.fromkeys(group.label["group"] for _, group in groups[:_GROUPS_SHOWN])
        )
        advice = f"Give --group one of: {names}." if context else "Give its context in --by."
        raise InputError(
            (f'There is no group "{name}".' if name else "No group is named.") + f"\n{advice}"
        )
    return fitting[0]


def choose_studies(connection: DuckDBPyConnection, wanted: str | None) -> list[str]:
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
    lines += (f"{each.study.name} has: {', '.join(each.columns) or 'none'}." for each in splitters)
    lines.append("Give --by one of these, or add a column to the table and import it again.")
    if "search_stage" in unknown:
        lines.append("search_stage is derived where the table has a column named time.")
    raise InputError("\n".join(lines))


def _every_context(splitter: Splitter) -> Iterator[Context]:
    """Each context of 2 to 12 values, and each pair that splits the study further than either of
    its two contexts and has at least two groups large enough to model."""
    counts = splitter.contexts.drop(columns=splitter.study.features).nunique()
    sizes = {name: size for name, size in counts.items() if size in _SIZES_FOR_ALL}
    yield from ((name,) for name in sizes)
    for pair in combinations(sizes, 2):
        groups = [group for group in splitter.split(pair) if group.values]
        splits_further = len(groups) > max(sizes[name] for name in pair)
        if splits_further and sum(group.is_large_enough for group in groups) >= 2:
            yield pair
