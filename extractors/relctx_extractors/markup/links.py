"""A page's links, sorted by where they lead.

This needs only the hrefs and the page's URL, so it can be done again when the URL is learned later.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from relctx_extractors.urls import Url, resolve, typed_url

PAGE_EXTENSIONS = frozenset(
    {"html", "htm", "shtml", "xhtml", "php", "asp", "aspx", "jsp", "cfm", "cgi"}
)
_SCHEME = re.compile(r"[\x00-\x20]*([a-zA-Z][a-zA-Z0-9+.-]*):")
# Stands in for an unknown URL. Relative links resolve to its host, and so count as in-host.
_NOWHERE = Url("http://unknown.invalid/", "http", "unknown.invalid", "", "/", "")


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
    """The key of each URL linked to, and its host. Empty for a page without a URL."""


def sort_links(hrefs: Mapping[str, int], base_href: str | None, page_url: str | None) -> Links:
    """Sort hrefs, each with its number of occurrences. A malformed one counts only as a link."""
    url = typed_url(page_url) if page_url else None
    base = url or _NOWHERE
    if base_href:
        base = resolve(base_href, base.href) or base
    home = (url or base).host

    links = Links(url, total=sum(hrefs.values()))
    for href, count in hrefs.items():
        found = _SCHEME.match(href)
        scheme = found[1].lower() if found else "http"
        if scheme == "mailto":
            links.mail += count
        if scheme not in ("http", "https") or (target := resolve(href, base.href)) is None:
            continue
        if target.host == home:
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
