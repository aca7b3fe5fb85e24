"""Getting data out: the warehouse by SQL or as files, and the feature catalogue."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from relctx.arguments import Texts, as_choices, plain_arguments, require_utf8
from relctx.output.files import OutputFile, write_files
from relctx.parallel.progress import with_progress
from relctx_extractors.catalogue import CATALOGUE, catalogue_rows
from relctx_extractors.match_catalogue import MATCH_FEATURES
from relctx_extractors.optional_catalogue import OPTIONAL_FEATURES
from relctx_files.errors import InputError
from relctx_files.paths import PathLike, printable
from relctx_studies.audit import audit, audit_frame
from relctx_studies.choosing.studies import load_studies
from relctx_studies.grouping.design import HOST, PAGE, QUERY, SESSION, TOPIC, Design
from relctx_studies.grouping.groups import Group, Splitter
from relctx_studies.grouping.requested_groups import choose_contexts
from relctx_warehouse.connection import locate, reading
from relctx_warehouse.export import is_export, view_names, write_view
from relctx_warehouse.sql import run_query
from relctx_warehouse.state import UNFINISHED_EXTRACTION, is_linked, require_linked

log = logging.getLogger("relctx")

_UNIT_COLUMNS = {
    SESSION: "sessions",
    TOPIC: "topics",
    QUERY: "queries",
    PAGE: "pages",
    HOST: "hosts",
}


def query(sql: str, *, db: PathLike | None = None) -> pd.DataFrame:
    """Run one read-only SQL query on the warehouse.

    Parameters
    ----------
    sql : str
        A query in DuckDB's dialect, on views such as ``features`` and ``judgements``. It may read
        other files, but not write them.
    db : str or path-like, optional
        The warehouse. The default is the environment variable ``RELCTX_DB``, else
        ``relctx.duckdb``.

    Returns
    -------
    pandas.DataFrame
        The rows of the result.

    Examples
    --------
    >>> import pandas as pd
    >>> import relctx
    >>> table = {"page": ["a", "b", "b"], "relevant": [1, 1, 0], "task": ["x", "x", "y"]}
    >>> pd.DataFrame(table).to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv")
    >>> relctx.query("select page from judgements where relevant order by page")["page"].tolist()
    ['a', 'b']
    """
    require_utf8("The query", sql)
    with reading(locate(db)) as connection:
        if not is_linked(connection):
            log.warning(UNFINISHED_EXTRACTION)
        return run_query(connection, sql)


def export_parquet(folder: PathLike, *, db: PathLike | None = None) -> pd.DataFrame:
    """Write each SQL view of the warehouse to a Parquet file of the same name.

    Parameters
    ----------
    folder : str or path-like
        The folder for the files, which is created if needed. The files of an earlier export are
        replaced, or deleted if their view is gone. Any other file with the name of a view stops
        the export.
    db : str or path-like, optional
        The warehouse. The default is the environment variable ``RELCTX_DB``, else
        ``relctx.duckdb``.

    Returns
    -------
    pandas.DataFrame
        A row for each view, with the columns ``view``, ``rows`` (their number) and ``file``.

    Examples
    --------
    >>> import pandas as pd
    >>> import relctx
    >>> table = {"page": ["a", "b", "b"], "relevant": [1, 1, 0], "task": ["x", "x", "y"]}
    >>> pd.DataFrame(table).to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv")
    >>> written = relctx.export_parquet("tables").set_index("view")
    >>> int(written.loc["judgements", "rows"])
    3
    """
    if not os.fspath(folder):
        raise InputError("The folder's name is empty.\nGive one, or . for the current folder.")
    folder = Path(folder)
    if printable(real := os.path.realpath(folder)) != real:
        raise InputError(f"{printable(folder)}: its path is not UTF-8.\nGive another folder.")
    with reading(locate(db)) as connection:
        require_linked(connection)
        paths = {view: folder / f"{view}.parquet" for view in view_names(connection)}
        counts = {}

        def write(view: str, draft: Path) -> None:
            counts[view] = write_view(connection, view, draft)

        is_own = partial(is_export, connection)
        files = [OutputFile(path, partial(write, view), is_own) for view, path in paths.items()]
        # The name of a view is UTF-8, and DuckDB cannot open any other.
        others = [path for path in folder.glob("*.parquet") if path.stem.isprintable()]
        outdated = [path for path in others if path.stem not in paths and is_own(path)]
        files += (OutputFile(path, None, is_own) for path in outdated)
        write_files(files, "Move it, or give another folder.")
    written = [(view, counts[view], str(path)) for view, path in paths.items()]
    return pd.DataFrame(written, columns=["view", "rows", "file"])


def feature_catalogue(*, all_features: bool = False) -> pd.DataFrame:
    """List the features that relctx computes for each page.

    Parameters
    ----------
    all_features : bool, default False
        Also list the optional categories, and add the column ``source`` for their publications.

    Returns
    -------
    pandas.DataFrame
        A row for each feature, with the columns ``name``, ``category`` and ``description``.

    Examples
    --------
    >>> import relctx
    >>> relctx.feature_catalogue().set_index("name").loc["text_words", "category"]
    'text'
    """
    if not all_features:
        return pd.DataFrame(catalogue_rows())
    features = CATALOGUE + OPTIONAL_FEATURES + MATCH_FEATURES
    return pd.DataFrame(catalogue_rows(features)).assign(
        source=[f.source or None for f in features]
    )


def study_status(*, db: PathLike | None = None) -> pd.DataFrame:
    """Report what is stored, which judgements match no page and why, and which contexts exist.

    Parameters
    ----------
    db : str or path-like, optional
        The warehouse. The default is the environment variable ``RELCTX_DB``, else
        ``relctx.duckdb``.

    Returns
    -------
    pandas.DataFrame
        The columns ``study``, ``item``, ``name``, ``count`` and ``detail``. A row without a name is
        a total. A row with a name describes one thing, such as an unmatched page or a context.

    Examples
    --------
    >>> import pandas as pd
    >>> import relctx
    >>> table = {"page": ["a", "b", "b"], "relevant": [1, 1, 0], "task": ["x", "x", "y"]}
    >>> pd.DataFrame(table).to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv")
    >>> status = relctx.study_status().set_index("item")
    >>> status.loc[["judgements", "unmatched", "ties"], "count"].tolist()
    [3, 3, 1]
    """
    with reading(locate(db)) as connection:
        if not is_linked(connection):
            log.warning(UNFINISHED_EXTRACTION)
        return audit_frame(audit(connection))


@plain_arguments
def context_groups(
    by: str | Sequence[str] = (),
    *,
    db: PathLike | None = None,
    all_contexts: bool = False,
    study: str | None = None,
    where: Texts | None = None,
    derive: Texts | Mapping[str, str] = (),
    relevant: Texts | None = None,
) -> pd.DataFrame:
    """Describe each group of some contexts: its judgements, units, documents, rate and agreement.

    A document is a page for a topic, whichever query found it. Within a group, it is labelled by
    the majority of its judgements, and discarded if they tie.

    Parameters
    ----------
    by : str or sequence of str, default ()
        The contexts to split by. ``"a,b"`` crosses two contexts, and ``"age:2"`` cuts a numeric one
        into two ranges. The undivided study is always included, as the context ``all``.
    db : str or path-like, optional
        The warehouse. The default is the environment variable ``RELCTX_DB``, else
        ``relctx.duckdb``.
    all_contexts : bool, default False
        Also split by every context with 2 to 12 values, and by each pair of them that splits the
        study further and gives at least two groups large enough to model.
    study : str, optional
        The one study to split. By default, each study is split separately.
    where : str or sequence of str, default None
        Keep only the judgements that satisfy these SQL conditions on the view ``judgements``.
    derive : str, sequence of str or mapping, default ()
        New contexts, each as "NAME=SQL" on the same columns.
    relevant : str or sequence, default None
        The grades that count as relevant, as in ">=3", in place of those of the import.

    Returns
    -------
    pandas.DataFrame
        A row for each group, with the columns ``study``, ``context``, ``group``, ``judgements``,
        ``relevant_judgements``, ``relevant_documents``, ``nonrelevant_documents``,
        ``discarded_documents``, ``missing_pages``, ``participants``, ``rate``, ``agreement``,
        ``sessions``, ``topics``, ``queries``, ``pages`` and ``hosts``. ``rate`` is the percentage
        of relevant judgements. ``agreement`` is Krippendorff's alpha, which is ordinal for numeric
        grades and nominal for others. The count of a unit that the study lacks is missing.

    Examples
    --------
    >>> import pandas as pd
    >>> import relctx
    >>> table = {"page": ["a", "b", "b"], "relevant": [1, 1, 0], "task": ["x", "x", "y"]}
    >>> pd.DataFrame(table).to_csv("study.csv", index=False)
    >>> _ = relctx.import_judgements("study.csv")
    >>> relctx.context_groups("task")[["group", "judgements", "discarded_documents"]]
      group  judgements  discarded_documents
    0   all           3                    1
    1     x           2                    0
    2     y           1                    0
    """
    choices = as_choices(where, derive, relevant)
    with reading(locate(db)) as connection:
        studies = load_studies(connection, study, choices)
        pages = connection.execute("SELECT page_id, url, content_hash FROM pages").df()
    pages = pages.set_axis(pages["page_id"].to_numpy(object))
    groups: list[tuple[Splitter, Design, Group]] = []
    for splitter, contexts in choose_contexts(studies, by, all_contexts):
        design = Design.of(splitter, pages)
        groups += ((splitter, design, group) for each in contexts for group in splitter.split(each))
    rows = [
        group.label
        | group.counts()
        | splitter.describe(group)
        | _unit_counts(splitter, design, group)
        for splitter, design, group in with_progress(groups, "Counting", len(groups))
    ]
    counts = ["participants", *_UNIT_COLUMNS.values()]
    return pd.DataFrame(rows).astype(dict.fromkeys(counts, "Int64"))


def _unit_counts(splitter: Splitter, design: Design, group: Group) -> dict[str, int | None]:
    """How many values of each unit a group has."""
    positions = splitter.columns.index.get_indexer(group.rows)
    counts = {
        unit: int((pd.unique(each[positions]) >= 0).sum()) for unit, each in design.units.items()
    }
    return {column: counts.get(unit) for unit, column in _UNIT_COLUMNS.items()}
