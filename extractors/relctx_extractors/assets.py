"""Find a page's assets: the images and stylesheets that were saved with it."""

import base64
import binascii
import hashlib
import io
import ntpath
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import BinaryIO, Protocol
from urllib.parse import quote, unquote, unquote_to_bytes

from relctx_extractors.urls import absolute_url

_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|[/\\]{2}")
_QUERY_OR_FRAGMENT = re.compile(r"[?#].*", re.DOTALL)
_WEB_SCHEME = re.compile(r"https?://")
_PLACEHOLDER_HOST = "http://saved.invalid"
_PLACEHOLDER_ROOT = f"{_PLACEHOLDER_HOST}/{'outside/' * 16}root/"
"""The URL that represents a folder's root.

It is deep, so that a path which climbs out of the root cannot be mistaken for one inside it.
"""

Stamp = str | None
"""A text that changes whenever an asset changes, or None if the asset does not exist."""


@dataclass(frozen=True)
class Asset:
    key: str
    """The asset's path or URL, against which its own references are resolved."""
    length: int
    stamp: str
    open: Callable[[], BinaryIO] = field(compare=False)


class Store(Protocol):
    """A collection of assets: a folder, an archive or an MHTML file."""

    def get(self, key: str) -> Asset | None: ...


class Assets(ABC):
    """Finds one page's assets, and records every key that it tried."""

    uses_base = False
    """Whether `<base>` affects the search. In a saved file, it names only the original site."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._found: dict[str, Asset | None] = {}
        self.base: str | None = None
        """The page's `<base href>`."""
        self.refused: dict[str, str] = {}
        """The reason why each asset was left out, such as a size limit, by key."""

    @property
    def stamps(self) -> dict[str, Stamp]:
        return {key: asset.stamp if asset else None for key, asset in self._found.items()}

    def match(self, stamps: Mapping[str, Stamp]) -> bool:
        """Return whether every key that the page once tried still has the same stamp."""
        found = ((self._store.get(key), stamp) for key, stamp in stamps.items())
        return all((asset.stamp if asset else None) == stamp for asset, stamp in found)

    def find(self, reference: str, referrer: str | None = None) -> Asset | None:
        """Return the asset for a reference in the page, or in the stylesheet `referrer`."""
        reference = reference.strip()
        if is_embedded(reference):
            return _embedded(reference)
        return self._first(self._keys(reference, referrer)) if reference else None

    @property
    @abstractmethod
    def address(self) -> str:
        """The URL at which the page is given to a browser for rendering."""

    @abstractmethod
    def requested(self, url: str) -> Asset | None:
        """Return the asset for a URL that the browser requests while rendering."""

    @abstractmethod
    def _keys(self, reference: str, referrer: str | None) -> Iterator[str]:
        """Yield the keys that the asset could have, the most likely first."""

    def _first(self, keys: Iterator[str]) -> Asset | None:
        for key in keys:
            if key not in self._found:
                self._found[key] = self._store.get(key)
            if asset := self._found[key]:
                return asset
        return None


class AssetsByPath(Assets):
    """The assets of a page in a folder, a zip or a tar. No path leads above the root."""

    def __init__(self, store: Store, page_path: str) -> None:
        super().__init__(store)
        self._page_path = page_path

    @property
    def address(self) -> str:
        return _PLACEHOLDER_ROOT + quote(self._page_path, errors="surrogateescape")

    def requested(self, url: str) -> Asset | None:
        if url.startswith(_PLACEHOLDER_ROOT):
            return self._first(_paths(url.removeprefix(_PLACEHOLDER_ROOT), ""))
        path = url.removeprefix(_PLACEHOLDER_HOST)
        return None if path.startswith("/outside/") else self.find(path)

    def _keys(self, reference: str, referrer: str | None) -> Iterator[str]:
        """Yield the paths that the asset could have, the most likely first.

        For a reference that starts with "/", the site's root may be the given folder or any folder
        between that and the page.
        """
        if _REMOTE.match(reference):
            return
        folder = posixpath.dirname(referrer or self._page_path)
        if not reference.startswith("/"):
            yield from _paths(reference, folder)
            return
        for site_root in accumulate(filter(None, folder.split("/")), posixpath.join, initial=""):
            yield from _paths(reference, site_root)


class AssetsByUrl(Assets):
    """The assets of a page in a web archive or an MHTML file."""

    uses_base = True

    def __init__(self, store: Store, page_url: str | None) -> None:
        super().__init__(store)
        self._page_url = page_url or _PLACEHOLDER_ROOT

    @property
    def address(self) -> str:
        return _web_url(self._page_url, None) or _PLACEHOLDER_ROOT

    def match(self, stamps: Mapping[str, Stamp]) -> bool:
        """Compare stamps, ignoring missing assets: their archive was not given to this run."""
        return super().match({key: stamp for key, stamp in stamps.items() if self._store.get(key)})

    def requested(self, url: str) -> Asset | None:
        return self.find(url)

    def _keys(self, reference: str, referrer: str | None) -> Iterator[str]:
        is_inline = referrer is None or referrer.startswith(f"{_PLACEHOLDER_HOST}/cid/")
        if key := url_key(reference, self._page_base if is_inline else referrer):
            yield key

    @cached_property
    def _page_base(self) -> str:
        return (self.base and _web_url(self.base, self.address)) or self.address


def content_digest(content: bytes) -> str:
    """Return the hash that identifies the content of a page or an asset."""
    return hashlib.sha256(content).hexdigest()


def is_embedded(reference: str) -> bool:
    return reference[:5].lower() == "data:"


def _embedded(data_url: str) -> Asset | None:
    """Return the asset that a `data:` URL holds."""
    header, _, payload = data_url.partition(",")
    data = unquote_to_bytes(payload)
    if header.lower().endswith(";base64"):
        try:
            data = base64.b64decode(data + b"==")  # Browsers forgive missing padding.
        except binascii.Error:
            return None
    return Asset(data_url, len(data), "", lambda: io.BytesIO(data)) if data else None


def url_key(reference: str, base: str | None = None) -> str | None:
    """Return the key for an asset's URL. It ignores the fragment, and treats https as http."""
    url = _web_url(reference, base or _PLACEHOLDER_ROOT)
    return url and _WEB_SCHEME.sub("http://", url.partition("#")[0], count=1)


def placeholder_url(url: str) -> str:
    """Turn MHTML's `cid:` and `file:` URLs into http URLs, so that a browser requests them."""
    scheme, colon, rest = url.partition(":")
    if colon and scheme.lower() in ("cid", "file"):
        return f"{_PLACEHOLDER_HOST}/{scheme.lower()}/{rest.lstrip('/')}"
    return url


def _web_url(reference: str, base: str | None) -> str | None:
    url = absolute_url(placeholder_url(reference), base)
    return url if _WEB_SCHEME.match(url) else None


def _paths(reference: str, folder: str) -> Iterator[str]:
    """Yield the paths for a reference: decoded, as browsers save it, then as wget may keep it."""
    decoded = unquote(_QUERY_OR_FRAGMENT.sub("", reference).replace("\\", "/"))
    for name in dict.fromkeys((decoded, reference)):
        path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")))
        if path != "." and not _leads_outside(path):
            yield path


def _leads_outside(path: str) -> bool:
    r"""Return whether a path leaves its root on any system.

    The file system must never see such a path. On Windows, merely asking about `\\server\share`
    sends the user's credentials to that server.
    """
    if "\\" not in path and ":" not in path:
        return path.partition("/")[0] in ("", "..")
    on_windows = ntpath.normpath(path)
    is_absolute = on_windows.startswith("\\") or on_windows[1:2] == ":" or path[1:2] == ":"
    return is_absolute or ".." in (path.partition("/")[0], on_windows.partition("\\")[0])
