"""`init_study`: a first study file, for the files in a folder."""

import logging
import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from relctx.output.text import listed, visible
from relctx.study.collection import Collection
from relctx.study.finding import Judged, contents_of, likely_rule
from relctx.study.messages import as_toml, logging_with_keys
from relctx.study.plan import Plan
from relctx.study.study_file import DEFAULT_NAME, StudyFile
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_studies.values import are_numbers, natural_order

log = logging.getLogger("relctx")

_GROUPS = range(2, 13)
"""The numbers of groups with which a column is offered as a context."""
_CONTEXTS_EXPLORED = 6
_NAMES_SHOWN = 30
_WIDTH = 100

_OPENING = "# `relctx run` does all that this file says. docs/study-file.md describes its keys.\n"
_WORDS = """\
# [[exclude]]
# when = "participant = 'pilot'"
# reason = "the session was a pilot"

# [words]
# participant = "searcher"
# page = "result"
# relevant = "useful"

# [labels]
# dwell_time = "time spent on the page"
"""


def init_study(folder: PathLike = ".") -> Path:
    """Write ``study.toml`` for the judgements and the pages in a folder.

    The file explores the study's contexts, and lists their groups as comments. If a table's columns
    cannot be told by their headers, a warning says which key the file still needs. For qrels files
    that label the same items, it audits their judges.

    Parameters
    ----------
    folder : str or path, default "."
        The folder with the study's files.

    Returns
    -------
    pathlib.Path
        The path of the study file.

    Raises
    ------
    InputError
        If the folder has a study file already, or holds no table.

    Examples
    --------
    >>> from pathlib import Path
    >>> import relctx
    >>> _ = Path("pilot.csv").write_text("page,relevant,device\\na,1,phone\\nb,0,desk")
    >>> 'files = ["pilot.csv"]' in relctx.init_study().read_text()
    True
    """
    folder = Path(folder)
    path = folder / DEFAULT_NAME
    if not folder.is_dir():
        raise InputError(f"{printable(folder)}: no such folder.\nGive the study's folder.")
    if os.path.lexists(path):
        raise InputError(
            f"{printable(path)} exists already, and is unchanged.\nEdit it, or move it."
        )
    with logging_with_keys(logging.ERROR):
        collection = Collection.found_in(folder)
        lines = list(_audit_lines(folder, collection) if collection else _lines(folder))
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write("\n".join([_OPENING, *lines]))
    try:
        with logging_with_keys(logging.ERROR):
            Plan.of(StudyFile.read(path))
    except InputError as error:
        log.warning("Wrote %s, which needs an edit before it runs.\n%s", path, error)
    else:
        log.info("Wrote %s. Check it, add your hypotheses, and then: relctx run %s", path, path)
    return path


def _audit_lines(folder: Path, collection: Collection) -> Iterator[str]:
    """A file that audits the judges of a test collection."""
    names = partial(_names, folder)
    yield 'title = "An audit of relevance judges"\n'
    yield f"[judgements]\nfiles = {as_toml(names(collection.qrels))}"
    yield f"name_pattern = {as_toml(collection.name_pattern)}"
    if len(collection.grades) > 2:
        yield from _comment(f"A guess. The grades are {listed(collection.grades, _NAMES_SHOWN)}.")
        yield f"relevant = {as_toml(likely_rule(collection.grades))}"
    if collection.queries:
        yield f"queries = {as_toml(names([collection.queries])[0])}"
    if collection.texts:
        yield f"\n[pages]\npaths = {as_toml(names([collection.texts]))}"
        yield 'include = ["text"]\njudged_only = true'
        yield 'with = ["text"]  # With the extra `semantic`, "semantic" adds similarity in meaning.'
    yield '\n[words]\nparticipant = "judge"\npage = "document"\njudgement = "label"\n\n[judges]'
    yield from _comment(f"The judges are {listed(collection.judges, _NAMES_SHOWN)}.")
    if collection.reference:
        yield f"reference = {{ judge = {as_toml(collection.reference)} }}"
    else:
        yield f"# reference = {{ judge = {as_toml(collection.judges[0])} }}  # Name the people."
    if collection.runs:
        yield f'runs = {as_toml(names(collection.runs))}\nmeasure = "nDCG@10"'
    yield ""


def _names(folder: Path, paths: Sequence[PathLike]) -> list[str]:
    return [Path(path).relative_to(folder).as_posix() for path in paths]


def _lines(folder: Path) -> Iterator[str]:
    contents, names = contents_of(folder), partial(_names, folder)
    if not (contents.judged or contents.unused):
        raise InputError(
            f"{printable(folder.absolute())}: there is no table or log of judgements here.\n"
            "Put one into the folder, or try `relctx demo`."
        )
    yield 'title = "Relevance in context"\n'
    yield "[judgements]"
    unused = dict(contents.unused)
    if judged := contents.judged:
        yield f"files = {as_toml(names([judged.path]))}"
        options = judged.options
        if options.relevant:
            yield from _comment(f"A guess. The grades are {listed(judged.grades, _NAMES_SHOWN)}.")
            yield f"relevant = {as_toml(options.relevant)}"
        if options.joins:
            yield f"join = {as_toml(names([Path(str(join.source)) for join in options.joins]))}"
        if options.page_features is not None:
            yield f"page_features = {as_toml(names([Path(str(options.page_features))])[0])}"
    else:
        largest = max(unused, key=lambda path: path.stat().st_size)
        yield f"files = {as_toml(names([largest]))}"
        if (columns := unused.pop(largest))[:2] == ["1", "2"]:
            yield "no_header = true"
        if columns:
            yield from _comment(f"Its columns are {listed(columns, _NAMES_SHOWN)}.")
        yield '# column = { page = "", relevance = "", participant = "" }\n# relevant = ">=3"'
    for path, columns in unused.items():
        has = f", with the columns {listed(columns, _NAMES_SHOWN)}" if columns else ""
        yield from _comment(f"Not used: {names([path])[0]}{has}.")

    if contents.pages:
        yield f"\n[pages]\npaths = {as_toml(_with_patterns(names(contents.pages)))}"
        if contents.urls:
            yield f"urls = {as_toml(names([contents.urls])[0])}"
    yield f"\n{_WORDS}"
    yield from _analyses(_groups(judged) if judged else {})


def _analyses(groups: dict[str, list[str]]) -> Iterator[str]:
    offered = {name: values for name, values in groups.items() if len(values) in _GROUPS}
    for name, values in offered.items():
        yield f"# [contexts.{_key(name)}]\n# label = {as_toml(name.replace('_', ' '))}"
        labels = ", ".join(f"{_key(value)} = {as_toml(value)}" for value in values)
        if are_numbers(values):
            yield f"# groups = [{', '.join(map(as_toml, values))}]\n"
        else:
            yield f"# groups = {{ {labels} }}\n# ordered = false\n"
    if others := [
        f"{name} ({len(values):,})" for name, values in groups.items() if name not in offered
    ]:
        yield from _comment(f"Other columns, with their numbers of values: {', '.join(others)}.")
        yield ""
    yield f'# [[hypothesis]]\n# name = "H1"\n# by = {as_toml(next(iter(offered), "task"))}'
    yield '# question = "rate"  # Or "preference", or "trend".\n'
    yield f"[explore]\nby = {as_toml(list(offered)[:_CONTEXTS_EXPLORED])}\n"


def _groups(judged: Judged) -> dict[str, list[str]]:
    """The values of each context."""
    contexts = judged.study.contexts.loc[judged.study.judged.index]
    return {
        name: sorted(values.dropna().unique(), key=natural_order)
        for name, values in contexts.items()
    }


def _with_patterns(names: list[str]) -> list[str]:
    """Name loose pages by their endings, since there may be thousands."""
    endings = (re.search(r"\.x?html?$", name) for name in names)
    patterns = (f"*{end[0]}" if end else name for name, end in zip(names, endings, strict=True))
    return list(dict.fromkeys(patterns))


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else as_toml(name)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(visible(text), _WIDTH, initial_indent="# ", subsequent_indent="# ")
