"""`remove_data`: taking pages, studies and runs out of the warehouse."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from relctx.arguments import Paths, as_paths, as_texts, plain_arguments
from relctx.ingest.moved_pages import seems_moved
from relctx.output.text import counted, listed
from relctx_extractors.sources.saved import Origin, PageLocation
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, is_gone, is_inside, printable
from relctx_studies.matching.relink import relink
from relctx_warehouse import moves, removal
from relctx_warehouse import pages as stored
from relctx_warehouse.connection import locate, transaction, writing
from relctx_warehouse.erasure import note_removal
from relctx_warehouse.state import is_linked, set_linked

log = logging.getLogger("relctx")

_NAMES_SHOWN = 10


class _Removed(NamedTuple):
    """One row of the result."""

    kind: str
    name: str
    detail: str


@plain_arguments
def remove_data(
    *,
    db: PathLike | None = None,
    study: str | Iterable[str] = (),
    run: int | Iterable[int] = (),
    missing_pages: bool = False,
    pages: Paths = (),
) -> pd.DataFrame:
    """Remove studies, runs or pages from the warehouse. No file of yours is touched.

    What is removed is erased from the warehouse's bytes and from the files beside it.
    The judgements are then matched again, and PageRank is computed again. The id of a removed run
    or page is never used again.

    Parameters
    ----------
    db : path-like, optional
        The warehouse. The default is ``$RELCTX_DB``, or else ``relctx.duckdb``.
    study : str or iterable of str, default ()
        The studies whose judgements, own features and results are removed. Their pages stay.
    run : int or iterable of int, default ()
        The ids of the runs that are removed, with all their results.
    missing_pages : bool, default False
        Whether to remove the pages whose files are gone, and those that their archive no longer
        held when it was last extracted.
    pages : path-like or iterable of path-like, default ()
        Files, folders or archives whose pages are removed. They need not exist any more. A page
        inside an archive is named by its ``source``.

    Returns
    -------
    pandas.DataFrame
        One row for each thing that was removed: its ``kind`` ("study", "run", "page" or
        "problem"), its ``name``, and a ``detail``.

    Raises
    ------
    InputError
        If nothing is asked for, or a study, run or path names nothing that is stored. Nothing is
        removed then.

    Examples
    --------
    >>> from pathlib import Path
    >>> import relctx
    >>> _ = Path("pilot.csv").write_text("page,relevant\\na,1\\nb,0")
    >>> _ = relctx.import_judgements("pilot.csv", db="goats.duckdb")
    >>> relctx.remove_data(study="pilot", db="goats.duckdb")
        kind   name        detail
    0  study  pilot  2 judgements
    """
    studies, runs = as_texts("study", study), as_texts("run", run)
    paths = as_paths("pages", pages)
    if not (studies or runs or paths or missing_pages):
        raise InputError(
            "There is nothing to remove.\nGive --study, --run, --pages or --missing-pages."
        )
    path = locate(db)
    with writing(path, create=False) as connection, transaction(connection):
        _require_stored("study", studies, removal.known_studies(connection))
        removed = [
            *_remove_runs(connection, runs),
            *_remove_pages(connection, path, paths, missing_pages),
            *_remove_studies(connection, studies),
        ]
        if removed:
            note_removal(connection)
        if any(each.kind != "run" for each in removed):
            was_linked = is_linked(connection)
            relink(connection)
            set_linked(connection, was_linked)  # An unfinished extraction stays unfinished.
    _summarise(removed)
    return pd.DataFrame(removed, columns=list(_Removed._fields))


def _require_stored(option: str, wanted: list[str], present: list[str]) -> None:
    if unknown := [name for name in wanted if name not in present]:
        advice = f"Give --{option} one of: {listed(present, _NAMES_SHOWN)}."
        raise InputError(
            f'There is no {option} "{printable(unknown[0])}", so nothing was removed.\n'
            + (advice if present else f"The warehouse holds no {option}.")
        )


def _remove_runs(connection: DuckDBPyConnection, runs: list[str]) -> list[_Removed]:
    commands = {str(run): command for run, command in removal.run_commands(connection).items()}
    _require_stored("run", runs, list(commands))
    removal.forget_runs(connection, list(map(int, runs)))
    return [_Removed("run", run, commands[run]) for run in dict.fromkeys(runs)]


def _remove_studies(connection: DuckDBPyConnection, studies: list[str]) -> Iterator[_Removed]:
    for study in dict.fromkeys(studies):
        if runs := removal.runs_of_study(connection, study):
            ids = listed(list(map(str, runs)), _NAMES_SHOWN)
            log.info("The results of study %s go with it. Their runs: %s.", study, ids)
        judgements = removal.forget_study(connection, study)
        yield _Removed("study", study, counted(judgements, "judgement"))


def _remove_pages(
    connection: DuckDBPyConnection, warehouse: Path, paths: list[PathLike], missing: bool
) -> list[_Removed]:
    """Remove the pages, and the extraction problems, that lie at `paths` or are missing."""
    locations = stored.page_locations(connection)
    problems = stored.stored_problems(connection)
    everything = [*locations.values(), *(problem.location for problem in problems)]
    former = {source: locations[page_id] for page_id, source in moves.former_sources(connection)}
    named = {source for path in paths for source in _sources_at(path, everything, former)}
    details = dict.fromkeys(named, "it returns if it is extracted again")
    if missing:
        details |= _missing_pages(connection, warehouse, locations)
        named.update(each.location.source for each in problems if is_gone(each.location.file))
    chosen = {i: each.source for i, each in locations.items() if each.source in details}
    problems = [problem for problem in problems if problem.location.source in named]
    stored.forget_pages(connection, chosen)
    stored.forget_problems(connection, (problem.location.source for problem in problems))
    return [
        *(_Removed("page", source, details[source]) for source in sorted(chosen.values())),
        *(_Removed("problem", each.location.source, each.reason) for each in problems),
    ]


def _missing_pages(
    connection: DuckDBPyConnection, warehouse: Path, locations: Mapping[int, PageLocation]
) -> dict[str, str]:
    """Why each missing page counts as missing, by its source."""
    dropped, left_behind = stored.dropped_pages(connection), moves.left_behind(connection)
    reasons = {locations[page_id].source: "its archive no longer holds it" for page_id in dropped}
    for page_id, location in locations.items():
        if not is_gone(location.file):
            continue
        if page_id in left_behind and seems_moved(location, warehouse):
            raise InputError(
                f"{location.file} is gone, but seems to have moved with the warehouse, so nothing "
                "was removed.\nExtract the pages where they are now, then remove the missing ones. "
                "Or name the pages with --pages."
            )
        reasons[location.source] = "its file is gone"
    return reasons


def _sources_at(
    path: PathLike, locations: list[PageLocation], former: Mapping[str, PageLocation]
) -> list[str]:
    """The sources in a folder or an archive, or the one source that `path` names.

    Until a warehouse that has moved is written, it shows its pages' `former` sources.
    """
    for spelling in _spellings(os.fspath(path)):
        if sources := [each.source for each in locations if _lies_at(each, spelling)]:
            return sources
    if (moved := former.get(printable(path))) is not None:
        return [moved.source]
    raise InputError(
        f'No stored page lies at "{printable(path)}", so nothing was removed.\n'
        'List their paths with: relctx sql "select source from pages"'
    )


def _spellings(path: str) -> Iterator[str]:
    """Yield the absolute paths under which `path` may be stored, the most literal first."""
    if not path:  # As from an unset variable. It must not mean the whole working folder.
        return
    yield printable(path)
    folder, name = os.path.split(path)
    yield printable(os.path.join(os.path.realpath(folder), name))  # A link, and not its target.
    yield printable(os.path.realpath(path))
    archive, mark, record = path.partition("#")
    yield printable(os.path.realpath(archive) + mark + record)


def _lies_at(location: PageLocation, path: str) -> bool:
    source = location.source
    if location.origin is not Origin.FILE:  # Its name is a URL or an id, which has no folders.
        return source == path or is_inside(source.removesuffix(f"#{location.name}"), path)
    return is_inside(location.file, path) or is_inside(source, path)


def _summarise(removed: list[_Removed]) -> None:
    parts = [f"{each.kind} {each.name}" for each in removed if each.kind in ("study", "run")]
    for kind, noun in (("page", "page"), ("problem", "extraction problem")):
        if number := sum(each.kind == kind for each in removed):
            parts.append(counted(number, noun))
    log.info(f"Removed {listed(parts)}." if parts else "No page is missing, so none was removed.")
