"""Read a container: a file that holds many pages, and perhaps other containers."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from relctx_extractors.kinds import HTML_ONLY, DocumentKind, Kinds
from relctx_extractors.sources import httrack, text_files
from relctx_extractors.sources.entries import Capture, Entry, Member, member_location
from relctx_extractors.sources.file_types import (
    FileType,
    Kind,
    classify_among_others,
    extension,
    is_har,
)
from relctx_extractors.sources.har import read_har
from relctx_extractors.sources.judged import Judged
from relctx_extractors.sources.page_tables import read_json_lines, read_parquet
from relctx_extractors.sources.saved import PageLocation, Problem, Skipped
from relctx_extractors.sources.text_collections import read_ms_marco, read_text_table, read_trec
from relctx_files import limits
from relctx_files.archives import ArchivedFile, tar_files, zip_files
from relctx_files.compression import Stream, decompressed, read_within_limit
from relctx_files.databases import open_file
from relctx_files.errors import Unreadable
from relctx_files.limits import UnpackLimit, UnpackLimitExceeded, check_size
from relctx_files.paths import is_hidden

_JSON_LINE = re.compile(rb'[^\[{]*\{ *"')
_PLAYWRIGHT_HAR = "har.har"
_PLAYWRIGHT_BODY = re.compile(r"[0-9a-f]{40}(?:\.\w+)?")


def unpack(
    container: PageLocation,
    scratch: Path,
    included: Kinds = HTML_ONLY,
    judged: Judged | None = None,
) -> Iterator[Entry]:
    """Yield a container's entries in order. At any damage, yield a `Problem` and stop."""
    try:
        file = open_file(container.file)
    except OSError as error:
        yield Problem(container, f"it cannot be read: {error.strerror}")
        return
    unpacker = _Unpacker(UnpackLimit(os.fstat(file.fileno()).st_size), scratch, included, judged)
    try:
        with file, decompressed(file, unpacker.limit) as stream:
            yield from unpacker.entries(stream, container)
    except (Unreadable, UnpackLimitExceeded) as error:
        yield Problem(container, str(error))


def _text_collection(
    stream: Stream, container: PageLocation, judged: Judged | None
) -> Iterator[Entry] | None:
    """The entries of a TREC file or a table of texts. JSON Lines and Parquet have other readers."""
    head, ending = stream.peek(), extension(container.name)
    if text_files.is_trec_collection(head):
        return read_trec(stream, container)
    if ending == "tsv" and (columns := text_files.ms_marco_columns(head)):
        return read_ms_marco(stream, container, columns, judged)
    if ending == "json":
        is_table = text_files.is_text_table(ending, head) and not _JSON_LINE.match(head)
    else:
        is_table = ending in text_files.TABLE_EXTENSIONS
    return read_text_table(stream, container) if is_table else None


@dataclass(frozen=True)
class _Unpacker:
    limit: UnpackLimit
    scratch: Path
    included: Kinds
    judged: Judged | None
    depth: int = 1

    def entries(self, stream: Stream, container: PageLocation) -> Iterator[Entry]:
        head, with_text = stream.peek(), DocumentKind.TEXT in self.included
        if self.depth > limits.NESTING:
            raise Unreadable(f"archives are nested past the limit of {limits.NESTING}")
        if re.match(rb"\s*(?:WARC/|filedesc://)", head):
            yield from self._captures(stream, container)
        elif with_text and (rows := _text_collection(stream, container, self.judged)):
            yield from self._rows(rows)
        elif head.startswith(b"PK"):
            with self._on_disk(stream, container) as path, open(path, "rb") as file:
                yield from self._zip(list(zip_files(file, self.limit)), container)
        elif head.startswith(b"PAR1"):
            with self._on_disk(stream, container) as path:
                yield from self._rows(read_parquet(path, container, self.limit, with_text))
        elif is_har(head) or (head and extension(container.name) == "har"):
            yield from read_har(stream, container, {})
        elif extension(container.name) in ("json", "jsonl", "ndjson") or head.startswith(b"{"):
            yield from self._rows(read_json_lines(stream, container, with_text))
        elif head[257:262] == b"ustar" or extension(container.name) == "tar":
            yield from self._members(tar_files(stream, self.limit), container)
        else:
            raise Unreadable("it is not the archive that its name says" if head else "it is empty")

    def _captures(self, stream: Stream, container: PageLocation) -> Iterator[Entry]:
        """Yield the needed entries of a web archive."""
        from relctx_extractors.sources.warc import read_warc  # warcio is slow to load.

        for entry in read_warc(stream, container, self.limit):
            # A redirect that comes later may lead to a capture that is named by its URL.
            is_named_by_url = (
                isinstance(entry, Capture) and entry.location.name == entry.location.url
            )
            if is_named_by_url or self._is_needed(entry):
                yield entry

    def _rows(self, rows: Iterator[Entry]) -> Iterator[Entry]:
        """Yield the needed rows of a collection, up to the limit."""
        needed = filter(self._is_needed, rows)
        yield from islice(needed, limits.DOCUMENTS)
        if next(needed, None):
            raise Unreadable(
                f"it holds more than the limit of {limits.DOCUMENTS:,} documents; import the "
                "judgements, then extract with --judged-only"
            )

    def _is_needed(self, entry: Entry) -> bool:
        """Whether an entry is anything but a document that `--judged-only` leaves out."""
        if not (self.judged and isinstance(entry, Capture) and entry.is_page):
            return True
        return self.judged.may_name(entry.location, entry.kind)

    def _zip(self, files: list[ArchivedFile], container: PageLocation) -> Iterator[Entry]:
        """Read a zip. If Playwright wrote it, its files are the bodies of one HAR file."""
        by_path = {file.path: file for file in files}
        har = by_path.pop(_PLAYWRIGHT_HAR, None)
        if har and all(map(_PLAYWRIGHT_BODY.fullmatch, by_path)):
            with har.open() as stream:
                yield from read_har(stream, container, by_path)
        else:
            yield from self._members(files, container)

    def _members(self, files: Iterable[ArchivedFile], container: PageLocation) -> Iterator[Entry]:
        for file in files:
            names = file.path.split("/")
            is_copy = httrack.CACHE_FOLDER in names and not file.path.endswith(httrack.LOG)
            if not is_hidden(file.path) and not is_copy:
                try:
                    yield from self._member(file, container)
                except Unreadable as error:
                    yield Problem(member_location(container, file.path), str(error))

    def _member(self, file: ArchivedFile, container: PageLocation) -> Iterator[Entry]:
        with file.open() as raw, decompressed(raw, self.limit) as stream:
            file_type = classify_among_others(file.path, stream.peek(), self.included)
            if file.path.endswith(httrack.LOG):
                file_type = FileType(Kind.ASSET)
            if file_type.kind is Kind.CONTAINER:
                inner = replace(self, depth=self.depth + 1)
                yield from inner.entries(stream, member_location(container, file.path))
            if file_type.kind is Kind.OTHER and file_type.reason:
                yield Skipped(member_location(container, file.path), file_type.reason)
            if file_type.kind in (Kind.CONTAINER, Kind.OTHER):
                return
            check_size(file.size)
            content = read_within_limit(stream)
        yield Member(container, file.path, content, file_type)

    @contextmanager
    def _on_disk(self, stream: Stream, container: PageLocation) -> Iterator[str]:
        """Give the stream's data as a file, because zip and Parquet are read from the end."""
        if stream.seekable():
            yield container.file
            return
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            path = os.path.join(folder, "inner")
            with open(path, "wb") as copy:
                shutil.copyfileobj(stream, copy)
            yield path
