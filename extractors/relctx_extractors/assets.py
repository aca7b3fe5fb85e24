"""From a page's references to the images and stylesheets that were saved with it."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import BinaryIO, NamedTuple, Protocol
from urllib.parse import quote, unquote

import ada_url

_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_QUERY_OR_FRAGMENT = re.compile(r"[?#].*", re.DOTALL)
_WEB_SCHEME = re.compile(r"https?://")
_STAND_IN_HOST = "http://saved.invalid"
# Deep, so that a path which climbs out of the root cannot pass for one that starts at it.
_STAND_IN_ROOT = f"{_STAND_IN_HOST}/{'outside/' * 16}root/"

Stamp = str | None
"""Changes whenever an asset does. None where there is no asset."""


class Asset(NamedTuple):
    key: str
    """Its path or URL, against which its own references resolve."""
    length: int
    stamp: str
    open: Callable[[], BinaryIO]


class Store(Protocol):
    """Where assets lie: in a folder, an archive or an MHTML file."""

    def get(self, key: str) -> Asset | None: ...


class Assets(ABC):
    """Finds one page's assets, and remembers every key that it tried."""

    heeds_base = False
    """A saved file's `<base>` names where it came from, and not where its assets lie."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._found: dict[str, Asset | None] = {}
        self.base: str | None = None
        """The page's `<base href>`."""
        self.refused: dict[str, str] = {}
        """The assets that were past a limit, and which."""

    @property
    def stamps(self) -> dict[str, Stamp]:
        return {key: asset.stamp if asset else None for key, asset in self._found.items()}

    def match(self, stamps: Mapping[str, Stamp]) -> bool:
        """Whether the same assets, and no others, stand where the page once looked."""
        found = ((self._store.get(key), stamp) for key, stamp in stamps.items())
        return all((asset.stamp if asset else None) == stamp for asset, stamp in found)

    def find(self, reference: str, referrer: str | None = None) -> Asset | None:
        """The asset that a reference in the page, or in the asset `referrer`, points to."""
        reference = reference.strip()
        return self._first(self._keys(reference, referrer)) if reference else None

    @property
    @abstractmethod
    def address(self) -> str:
        """The URL under which a browser is given the page."""

    @abstractmethod
    def requested(self, url: str) -> Asset | None:
        """The asset that such a browser means by a URL."""

    @abstractmethod
    def _keys(self, reference: str, referrer: str | None) -> Iterator[str]:
        """Where the asset could be, the likeliest key first."""

    def _first(self, keys: Iterator[str]) -> Asset | None:
        for key in keys:
            if key not in self._found:
                self._found[key] = self._store.get(key)
            if asset := self._found[key]:
                return asset
        return None


class AssetsByPath(Assets):
    """Of a file in a folder, a zip or a tar. No path leads above its root."""

    def __init__(self, store: Store, page_path: str) -> None:
        super().__init__(store)
        self._page_path = page_path

    @property
    def address(self) -> str:
        return _STAND_IN_ROOT + quote(self._page_path, errors="surrogateescape")

    def requested(self, url: str) -> Asset | None:
        if url.startswith(_STAND_IN_ROOT):
            return self._first(_paths(url.removeprefix(_STAND_IN_ROOT), ""))
        path = url.removeprefix(_STAND_IN_HOST)
        return None if path.startswith("/outside/") else self.find(path)

    def _keys(self, reference: str, referrer: str | None) -> Iterator[str]:
        if _REMOTE.match(reference):
            return
        folder = posixpath.dirname(referrer or self._page_path)
        if not reference.startswith("/"):
            yield from _paths(reference, folder)
            return
        # In a mirror, the site's root is the given folder or one between that and the page.
        for site_root in accumulate(filter(None, folder.split("/")), posixpath.join, initial=""):
            yield from _paths(reference, site_root)


class AssetsByUrl(Assets):
    """Of a page in a web archive or an MHTML file."""

    heeds_base = True

    def __init__(self, store: Store, page_url: str | None) -> None:
        super().__init__(store)
        self._page_url = page_url or _STAND_IN_ROOT

    @property
    def address(self) -> str:
        return _web_url(self._page_url, None) or _STAND_IN_ROOT

    def match(self, stamps: Mapping[str, Stamp]) -> bool:
        """An asset that has gone lay in another archive, which this run was not given."""
        return super().match({key: stamp for key, stamp in stamps.items() if self._store.get(key)})

    def requested(self, url: str) -> Asset | None:
        return self.find(url)

    def _keys(self, reference: str, referrer: str | None) -> Iterator[str]:
        is_inline = referrer is None or referrer.startswith(f"{_STAND_IN_HOST}/cid/")
        if key := url_key(reference, self._page_base if is_inline else referrer):
            yield key

    @cached_property
    def _page_base(self) -> str:
        return (self.base and _web_url(self.base, self.address)) or self.address


def url_key(reference: str, base: str | None = None) -> str | None:
    """The key of an asset with a URL. A browser may ask by https for what was saved by http."""
    url = _web_url(reference, base or _STAND_IN_ROOT)
    return url and _WEB_SCHEME.sub("http://", url.partition("#")[0], count=1)


def stand_in(url: str) -> str:
    """MHTML names some parts by `cid:` or `file:`, for which a browser makes no request."""
    scheme, colon, rest = url.partition(":")
    if colon and scheme.lower() in ("cid", "file"):
        return f"{_STAND_IN_HOST}/{scheme.lower()}/{rest.lstrip('/')}"
    return url


def _web_url(reference: str, base: str | None) -> str | None:
    reference = stand_in(reference)
    try:
        url = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    return url if _WEB_SCHEME.match(url) else None


def _paths(reference: str, folder: str) -> Iterator[str]:
    """Browsers save under the decoded name; wget may keep the query and the escapes."""
    decoded = unquote(_QUERY_OR_FRAGMENT.sub("", reference).replace("\\", "/"))
    for name in dict.fromkeys((decoded, reference)):
        path = posixpath.normpath(posixpath.join(folder, name.lstrip("/")))
        if path.partition("/")[0] != "..":
            yield path
