"""A study file's judgements and pages, read and checked without touching the warehouse."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from relctx.ingest.extraction_options import included_kinds, optional_categories
from relctx.ingest.judgements import default_name
from relctx.ingest.page_scores import read_page_scores
from relctx.ingest.url_list import UrlList
from relctx.study.files import REPORT, content_digest, digest_of, find_path, find_paths
from relctx.study.lines import Place
from relctx.study.specification import Judgements, Pages
from relctx.study.study_file import StudyFile
from relctx_extractors.catalogue import Category
from relctx_extractors.sources.file_types import Kind, kind_by_name
from relctx_files.paths import printable
from relctx_studies.importing.logs.mapping import is_preset
from relctx_studies.importing.options import Join, OffScale, Options
from relctx_studies.importing.reading import read_study
from relctx_studies.importing.reshaping.stacking import Stack
from relctx_studies.importing.times.parsing import DateOrder
from relctx_warehouse.judgements import Study


@dataclass(frozen=True)
class JudgementInput:
    """One `[judgements]` table, with the study that it gives."""

    says: Judgements
    study: Study
    notes: list[str]
    digest: str
    """A hash of the options and of the files' content."""


@dataclass(frozen=True)
class PageInput:
    """The `[pages]` table."""

    arguments: dict[str, Any]
    """Those of `extract_pages`."""
    categories: frozenset[Category]
    """The optional categories that the pages get."""
    options_digest: str
    """A hash of what decides the features of a page, besides the page itself."""
    digest: str
    """A hash of that, and of the pages."""


def read_judgements(file: StudyFile) -> list[JudgementInput]:
    inputs: dict[str, JudgementInput] = {}
    for position, says in enumerate(file.says.judgements):
        place = ("judgements", position)
        with file.blaming(place):
            read = _judgement_input(file, place, says)
        if inputs.setdefault(read.study.name, read) is not read:
            raise file.mistake(
                (*place, "study"),
                f"two studies are called {read.study.name}.\nGive each its own `study`.",
            )
    return list(inputs.values())


def find_pages(file: StudyFile) -> PageInput | None:
    if file.says.pages is None:
        return None
    with file.blaming(("pages",)):
        return _page_input(file, file.says.pages)


def _judgement_input(file: StudyFile, place: Place, says: Judgements) -> JudgementInput:
    find = partial(_optional_path, file, place)
    files = find_paths(file, (*place, "files"), says.files)
    joined = [find_path(file, (*place, "join", n), name) for n, name in enumerate(says.join)]
    if says.on and len(says.on) != len(joined):
        raise file.mistake(
            (*place, "on"),
            "`on` needs one key for each table of `join`.\n"
            'For two tables, write it as in on = [{ user_id = "id" }, {}].',
        )
    qrels, page_features = find("qrels", says.qrels), find("page_features", says.page_features)
    queries = find("queries", says.queries)
    has_preset = says.mapping is not None and is_preset(says.mapping)
    mapping = None if has_preset else find("mapping", says.mapping)
    # The files are hashed first, so that the next run notices an edit made while they are read.
    content = content_digest(file, [*files, *joined, qrels, page_features, mapping, queries])
    options = Options(
        columns=says.column,
        relevant=None if says.relevant is None else ",".join(says.relevant),
        date_order=DateOrder(says.date_order) if says.date_order else None,
        skip_bad_rows=says.skip_bad_rows,
        joins=list(map(Join, joined, says.on or [{} for _ in joined])),
        qrels=qrels,
        mapping=mapping or says.mapping,
        features=says.feature,
        page_features=page_features,
        unjudged=says.unjudged,
        has_header=not says.no_header,
        stack=Stack.of(*next(iter(says.stack.items()))) if says.stack else None,
        scale=None if says.scale is None else ", ".join(says.scale),
        off_scale=OffScale(says.off_scale),
        keep=says.keep,
        rename=says.rename,
        rows=says.rows,
        unnest=says.unnest,
        name_pattern=says.name_pattern,
        queries=queries,
        language=says.language,
    )
    name = printable(says.study or _study_name(file, files))
    study, notes = read_study(files, name, options)
    digest = digest_of(says.model_dump(exclude={"about"}), content)
    return JudgementInput(says, study, notes, digest)


def _study_name(file: StudyFile, files: list[Path]) -> str:
    """The name that `import` gives, but never that of the file's folder, which a copy may lack."""
    named_after = files[0].parent if len(files) > 1 or files[0].name == "index" else files[0]
    return file.path.stem if named_after == file.folder else default_name(list(files))


def _page_input(file: StudyFile, says: Pages) -> PageInput:
    find = partial(_optional_path, file, ("pages",))
    paths = find_paths(file, ("pages", "paths"), says.paths)
    urls, scores = find("urls", says.urls), find("page_scores", says.page_scores)
    screenshots = find("screenshots", says.screenshots)
    model = find("sentence_model", says.sentence_model)
    if not paths and screenshots is None:
        raise file.mistake(("pages",), "[pages] names no pages.\nGive `paths` or `screenshots`.")
    if any(file.folder.resolve().is_relative_to(path.resolve()) for path in paths):
        raise file.mistake(
            ("pages", "paths"),
            f"this folder holds the study file, so {REPORT} would be read as a page.\n"
            'Name the pages\' own folder, or the pages, as in "*.html".',
        )
    included_kinds(says.include)
    categories = optional_categories(
        says.with_categories, render=says.render, screenshots=screenshots is not None
    )
    if screenshots:
        categories |= {Category.APPEARANCE}
    if urls:
        UrlList(urls)
    if scores:
        read_page_scores(scores)

    found = {
        "paths": paths,
        "urls": urls,
        "page_scores": scores,
        "screenshots": screenshots,
        "sentence_model": model,
    }
    options = digest_of(says.model_dump(), content_digest(file, [urls, scores, model]))
    content = content_digest(file, [*dict.fromkeys(map(_with_assets, paths)), screenshots])
    return PageInput(says.model_dump() | found, categories, options, digest_of(options, content))


def _with_assets(path: Path) -> Path:
    """A single page may use the images and stylesheets anywhere in its folder."""
    return path if path.is_dir() or kind_by_name(path.name) is Kind.CONTAINER else path.parent


def _optional_path(file: StudyFile, place: Place, key: str, name: str | None) -> Path | None:
    return None if name is None else find_path(file, (*place, key), name)
