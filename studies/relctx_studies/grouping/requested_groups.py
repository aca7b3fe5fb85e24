"""From `--by`, `--all` and `--study` to the groups that a command works on."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from duckdb import DuckDBPyConnection

from relctx_files import limits
from relctx_files.errors import InputError, did_you_mean
from relctx_files.tables import snake_case
from relctx_studies.grouping.groups import UNDIVIDED, Context, Group, Splitter, group_key
from relctx_warehouse.judgements import Study, study_names

_SIZES_FOR_ALL = range(2, 13)
_GROUPS_SHOWN = 30


def choose_contexts(
    studies: Sequence[Study],
    by: str | Sequence[str],
    all_contexts: bool,
    *,
    ordered: bool = False,
) -> list[tuple[Splitter, list[Context]]]:
    """Pair each study with the requested contexts that it has, after the undivided study.

    A study with none of the requested contexts is left out. "a,b" and "b,a" count as the same
    context, unless `ordered` is true.
    """
    splitters = list(map(Splitter, studies))
    asked = [_parse_context(text, splitters) for text in ([by] if isinstance(by, str) else by)]
    chosen = []
    for splitter in splitters:
        contexts = [context for context in asked if _has_context(splitter, context)]
        if all_contexts:
            contexts += _every_context(splitter)
        elif asked and not contexts:
            continue
        distinct: dict[object, Context] = {}
        for context in [(), *contexts]:
            distinct.setdefault(context if ordered else frozenset(context), context)
        chosen.append((splitter, list(distinct.values())))
    return chosen


def choose_group(
    studies: Sequence[Study], by: str | Sequence[str], name: str | None
) -> tuple[Splitter, Group]:
    """Find the one group with this name, ignoring case and spacing. Return it with its splitter."""
    context = by if isinstance(by, str) else ",".join(by)
    chosen = choose_contexts(studies, [context] if context else [], False)
    groups = [
        (splitter, group)
        for splitter, contexts in chosen
        for group in splitter.split(contexts[-1])
        if group.values is not None
    ]
    wanted = group_key(name or ("" if context else UNDIVIDED))
    fitting = [pair for pair in groups if group_key(pair[1].label["group"]) == wanted]
    if len(fitting) > 1:
        owners = ", ".join(owner.study.name for owner, _ in fitting)
        raise InputError(f"Several studies have this group.\nGive --study one of: {owners}.")
    if not fitting:
        names = dict.fromkeys(group.label["group"] for _, group in groups[:_GROUPS_SHOWN])
        problem = f'There is no group "{name}".' if name else "No group is named."
        if not context:
            raise InputError(f"{problem}\nGive its context in --by.")
        raise InputError(f"{problem}\nGive --group one of: {'; '.join(names)}.")
    return fitting[0]


def choose_studies(connection: DuckDBPyConnection, wanted: str | None) -> list[str]:
    """The name of the study that `--study` asks for, or of every study if it is not given."""
    names = study_names(connection)
    if not names:
        raise InputError("The warehouse holds no judgements.\nAdd some with `relctx import FILE`.")
    if wanted is not None and wanted not in names:
        raise InputError(f'There is no study "{wanted}".\nGive --study one of: {", ".join(names)}.')
    return names if wanted is None else [wanted]


def column_names(option: str, texts: Sequence[str]) -> list[str]:
    """The columns that an option names, spelled as those of `--by` are. A text may list several."""
    return [_normalised_name(part, option) for text in texts for part in text.split(",")]


def _has_context(splitter: Splitter, context: Context) -> bool:
    return all(_column_of(name) in splitter.columns for name in context)


def _column_of(name: str) -> str:
    return name.partition(":")[0]


def _normalised_name(text: str, option: str = "by") -> str:
    """A context's name in snake case, with its number of ranges if it is cut, as in `age:2`."""
    column, colon, parts = text.partition(":")
    if not colon:
        return snake_case(column)
    if not parts.strip().isdecimal() or len(parts) > 9 or int(parts) < 2:
        raise InputError(
            f'--{option} is "{text}".\n'
            f"To cut a numeric context, give 2 or more groups, as in {column}:2."
        )
    return f"{snake_case(column)}:{int(parts)}"


def _parse_context(text: str, splitters: list[Splitter]) -> Context:
    """Read one value of `--by`. A context that no study has is refused."""
    names = dict.fromkeys(map(_normalised_name, text.split(",")))
    context = tuple(name for name in names if name != UNDIVIDED)
    if any(_has_context(splitter, context) for splitter in splitters):
        return context

    known = {name for splitter in splitters for name in splitter.columns}
    unknown = [name for name in map(_column_of, context) if name not in known]
    if not unknown:
        lines = [f"No one study has all of {', '.join(context)}."]
    else:
        hint = did_you_mean(unknown[0], known)
        lines = [f'There is no context "{unknown[0]}".{hint}']
    lines += (f"{each.study.name} has: {', '.join(each.columns) or 'none'}." for each in splitters)
    lines.append(
        "Give --by one of these, make one with --derive, or add a column and import it again."
    )
    if "search_stage" in unknown:
        lines.append("search_stage is derived where the table has a column named time.")
    raise InputError("\n".join(lines))


def _every_context(splitter: Splitter) -> Iterator[Context]:
    """Yield the contexts that `--all` stands for.

    These are each context with 2 to 12 values, and some pairs of them. A pair must give more groups
    than either of its contexts, and at least two groups that are large enough to model.
    """
    counts = splitter.contexts.drop(columns=splitter.study.features).nunique()
    sizes = {name: size for name, size in counts.items() if size in _SIZES_FOR_ALL}
    if len(sizes) > limits.CROSSED_CONTEXTS:
        raise InputError(
            f"Study {splitter.study.name}: its {len(sizes):,} contexts are past the limit of "
            f"{limits.CROSSED_CONTEXTS} for --all.\nName the contexts with --by."
        )
    yield from ((name,) for name in sizes)
    for pair in combinations(sizes, 2):
        groups = [group for group in splitter.split(pair) if group.values]
        splits_further = len(groups) > max(sizes[name] for name in pair)
        if splits_further and sum(group.is_large_enough for group in groups) >= 2:
            yield pair
