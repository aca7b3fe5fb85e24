"""Safari's `.webarchive`: a binary or XML property list that holds one page and its assets."""

import plistlib
from typing import Any, NamedTuple

from relctx_extractors.sources.bundles import bundled_assets, web_url
from relctx_extractors.sources.saved import HTML_TYPES, OpenedPage
from relctx_extractors.sources.sniffing import first_element
from relctx_files.errors import Unreadable


class _Resource(NamedTuple):
    url: str
    media_type: str
    charset: str
    content: bytes


def is_property_list(data: bytes) -> bool:
    return data.startswith(b"bplist00") or first_element(data[:1024]) == ("plist", b"")


def read_webarchive(data: bytes) -> OpenedPage:
    """Read Safari's archive. Its frames are left out, as are those of other saved pages."""
    try:
        archive = plistlib.loads(data)
    except Exception:  # plistlib lets errors of many types escape from damaged data.
        raise Unreadable("a Safari archive that is damaged or cut short") from None
    page = _resource(archive.get("WebMainResource")) if isinstance(archive, dict) else None
    if page is None:
        raise Unreadable("not HTML but a property list without a page")
    if page.media_type.lower() not in (*HTML_TYPES, ""):
        raise Unreadable(f"not HTML but a Safari archive of {page.media_type}")
    listed = archive.get("WebSubresources")
    resources = filter(None, map(_resource, listed if isinstance(listed, list) else []))
    assets = bundled_assets(page.url, (([each.url], each.content) for each in resources))
    return OpenedPage(page.content, page.charset or None, web_url(page.url), assets)


def _resource(fields: Any) -> _Resource | None:
    if not isinstance(fields, dict) or not isinstance(fields.get("WebResourceData"), bytes):
        return None
    names = ("WebResourceURL", "WebResourceMIMEType", "WebResourceTextEncodingName")
    url, media_type, charset = (
        value if isinstance(value := fields.get(name), str) else "" for name in names
    )
    return _Resource(url, media_type, charset, fields["WebResourceData"])
