"""Support for workers on other machines, which may see missing or outdated files."""

from contextlib import suppress
from dataclasses import replace

from relctx_extractors.assets import AssetsByPath
from relctx_extractors.extraction import Task
from relctx_extractors.records import PageRecord, Result
from relctx_extractors.sources.folders import Folder
from relctx_extractors.sources.saved import Problem
from relctx_files.errors import InputError, Unreadable
from relctx_files.paths import read_file


def with_content(task: Task) -> Task:
    """Add the page's bytes to a task. If they cannot be read, the worker reports the reason."""
    page = task.page
    if page.content is None:
        with suppress(OSError, Unreadable):
            return replace(task, page=replace(page, content=read_file(page.location.file)))
    return task


def check_worker_assets(task: Task, result: Result) -> Result:
    """Return the result, or raise `InputError` if the worker saw other assets than are here.

    Assets with URL keys are not checked: they are parts of an MHTML file, which was sent whole.
    """
    page = task.page
    if isinstance(result, Problem):
        return result
    seen = result.fingerprint if isinstance(result, PageRecord) else task.stored
    if seen and isinstance(page.asset_source, Folder) and page.path:
        stamps = {key: stamp for key, stamp in seen.assets.items() if "://" not in key}
        if not AssetsByPath(page.asset_source, page.path).match(stamps):
            raise InputError(
                f"{page.location.source}: a worker sees other images or stylesheets for it than "
                "are here.\nKeep the pages on a file system that all the machines share."
            )
    return result
