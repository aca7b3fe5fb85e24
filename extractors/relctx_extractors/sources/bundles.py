"""What MHTML, Safari's archives and SingleFile's zips share: one page, packed with its assets."""

import io
from collections.abc import Iterable
from functools import partial

from relctx_extractors.assets import Asset, AssetsByUrl, content_digest, url_key


def bundled_assets(page_url: str | None, parts: Iterable[tuple[list[str], bytes]]) -> AssetsByUrl:
    """Return a page's assets. Each of `parts` is the URLs of one asset, and its content."""
    store: dict[str, Asset] = {}
    assets = AssetsByUrl(store, page_url)
    stamps: dict[bytes, str] = {}  # A property list can hold one content under many URLs.
    for urls, content in parts:
        keys = [key for url in urls if url and (key := url_key(url, assets.address))]
        if keys and content not in stamps:
            stamps[content] = content_digest(content)
        for key in keys:
            opener = partial(io.BytesIO, content)
            store.setdefault(key, Asset(keys[0], len(content), stamps[content], opener))
    return assets


def web_url(address: str) -> str | None:
    """Return the address if it is on the web. A page may also be saved from a local file."""
    return address if address.lower().startswith(("http:", "https:")) else None
