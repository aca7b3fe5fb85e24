"""Extraction on another machine, whose view of the files may be partial or stale."""

from contextlib import suppress
from dataclasses import replace

from relctx_extractors.assets import AssetsByPath
from relctx_extractors.extraction import PageRecord, Result, Task, Unchanged, read_file
from relctx_extractors.sources.folders import Folder
from relctx_files.errors import InputError, Unreadable


def with_content(task: Task) -> Task:
    """With the page's bytes, as they are here. If they cannot be read, the worker will say why."""
    if task.page.content is None:
        with suppress(OSError, Unreadable):
            return replace(
                task, page=replace(task.page, content=read_file(task.page.location.file))
            )
    return task


def check_worker_assets(task: Task, result: Result) -> Result:
    """The result, if the worker found in a folder just the assets that lie there."""
    page = task.page
    seen = result.fingerprint if isinstance(result, PageRecord) else None
    seen = task.stored if isinstance(result, Unchanged) else seen
    if seen and isinstance(page.asset_source, Folder) and page.path:
        # An MHTML file's own parts go by URL, and came with it.
        stamps = {key: stamp for key, stamp in seen.assets.items() if "://" not in key}
        if not AssetsByPath(page.asset_source, page.path).match(stamps):
            raise InputError(
                f"{page.location.source}: a worker sees other images or stylesheets for it than "
                "are here.\nKeep the pages on a file system that all the machines share."
            )
    return result
