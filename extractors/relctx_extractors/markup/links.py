"""Count a page's links by where they lead.

This needs only the hrefs and the page's URL, so it can be repeated if the URL is given later.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from relctx_extractors.urls import Url, resolve, typed_url

PAGE_EXTENSIONS = {"html", "htm", "shtml", "xhtml", "php", "asp", "aspx", "jsp", "cfm", "cgi"}
_SCHEME = re.compile(r"[\x00-\x20]*([a-zA-Z][a-zA-Z0-9+.-]*):")
_UNKNOWN_URL = Url("http://unknown.invalid/", "http", "unknown.invalid", "", "/", "")
"""The base for a page without a URL. Relative links resolve to it, and so count as in-host."""


@dataclass
class Links:
    url: Url | None
    total: int = 0
    mail: int = 0
    in_host: int = 0
    out_host: int = 0
    html: int = 0
    non_html: int = 0
    targets: dict[str, str] = field(default_factory=dict)
    """The host of each linked URL, by the URL's key. It is empty for a page without a URL."""


def count_links(hrefs: Mapping[str, int], base_href: str | None, page_url: str | None) -> Links:
    """Count links of each kind. `hrefs` says how often each href occurs.

    A malformed href counts only in the total.
    """
    url = typed_url(page_url) if page_url else None
    base = url or _UNKNOWN_URL
    if base_href:
        base = resolve(base_href, base.href) or base
    page_host = (url or base).host

    links = Links(url, total=sum(hrefs.values()))
    for href, count in hrefs.items():
        found = _SCHEME.match(href)
        scheme = found[1].lower() if found else "http"
        if scheme == "mailto":
            links.mail += count
        if scheme not in ("http", "https") or (target := resolve(href, base.href)) is None:
            continue
        if target.host == page_host:
            links.in_host += count
        else:
            links.out_host += count
        if _leads_to_page(target.path):
            links.html += count
        else:
            links.non_html += count
        if url:
            links.targets[target.key] = target.host
    return links


def _leads_to_page(path: str) -> bool:
    name = path.rpartition("/")[2].partition(";")[0]
    _, dot, extension = name.rpartition(".")
    return not (dot and extension) or extension.lower() in PAGE_EXTENSIONS
