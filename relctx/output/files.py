"""The one way to write output files: all or none, and never over a user's own file."""

import logging
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from relctx.output.text import listed
from relctx_files.databases import is_open_here
from relctx_files.errors import InputError

log = logging.getLogger("relctx")

_FILES_NAMED = 5
_DRAFT = re.compile(r"\.relctx-(?:(?P<process>\d{1,9})-)?[0-9a-f]{12}\.part")


@dataclass(frozen=True)
class OutputFile:
    """A file to write or to delete."""

    path: Path
    content: bytes | Callable[[Path], object] | None
    """The bytes, or a function that writes them to a given path. None deletes an outdated file."""
    is_own: Callable[[Path], bool]
    """Tells whether the file that is there was written by relctx, and not edited since."""


def write_files(files: Sequence[OutputFile], advice: str, *, force: bool = False) -> None:
    """Write the files, and delete the outdated ones.

    Every file is checked, and then written in full under another name, before any is replaced. So
    a refusal or a full disk changes nothing. `advice` ends the message of a refusal. `force`
    replaces other people's files too, but never deletes one.
    """
    check_files(files, advice, force=force)
    for folder in {Path(os.path.realpath(file.path)).parent for file in files}:
        _delete_abandoned_drafts(folder)
    drafts: dict[Path, Path] = {}
    try:
        for file in files:
            if file.content is not None:
                with _reporting(file.path):
                    target = Path(os.path.realpath(file.path))  # A symbolic link stays a link.
                    name = f".relctx-{os.getpid()}-{uuid.uuid4().hex[:12]}.part"
                    drafts[target] = target.with_name(name)
                    _write_draft(drafts[target], target, file.content)
        for file in files:
            if file.content is None:
                _delete(file)
        for target, draft in drafts.items():
            with _reporting(target):
                draft.replace(target)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def check_files(files: Sequence[OutputFile], advice: str, *, force: bool = False) -> None:
    """Refuse files that must not be replaced. An empty file holds nothing that could be lost."""
    foreign = []
    for file in files:
        if file.content is None:
            continue
        with _reporting(file.path), suppress(FileNotFoundError):
            size = file.path.stat().st_size
            if not file.path.is_file() or is_open_here(file.path):
                raise InputError(
                    f"{file.path}: this is not an ordinary file, or is in use.\nGive another name."
                )
            if size and not force and not file.is_own(file.path):
                foreign.append(str(file.path))
            elif not os.access(file.path, os.W_OK):
                raise InputError(f"{file.path}: it is read-only.\nGive a path that can be written.")
    if foreign:
        first, *others = foreign
        message = f"{first}: relctx did not write it, or it was edited since."
        if others:
            message += f" The same holds for {listed(others, most=_FILES_NAMED)}."
        raise InputError(f"{message}\nNothing was written. {advice}")


def _delete_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts whose process has ended, as a kill leaves them."""
    with suppress(OSError):
        for file in folder.glob(".relctx-*.part"):
            draft = _DRAFT.fullmatch(file.name)
            if draft and not (draft["process"] and psutil.pid_exists(int(draft["process"]))):
                file.unlink(missing_ok=True)


def _write_draft(draft: Path, target: Path, content: bytes | Callable[[Path], object]) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        draft.write_bytes(content)
    else:
        content(draft)
    if target.exists():
        with draft.open("ab") as file:
            os.fsync(file.fileno())  # Otherwise a power cut could lose both versions.
        with suppress(OSError):  # Some file systems have no permissions.
            shutil.copymode(target, draft)


def _delete(file: OutputFile) -> None:
    with _reporting(file.path):
        if file.is_own(file.path):
            file.path.unlink()
            log.info("Deleted %s, which is outdated.", file.path)
        else:
            log.warning("%s is outdated. It was edited, so it is not deleted.", file.path)


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: {error.strerror or error}.\n"
            "Give a path that can be written, on a disk with free space."
        ) from None
