"""Parse URLs by the WHATWG standard, and decide when two URLs mean the same page."""

import re
from typing import NamedTuple
from urllib.parse import unquote

import ada_url

_PARTS = re.compile(
    r"([^:]+)://(?:[^/@]*@)?(\[[^\]]*\]|[^/:?#]+)(:\d+)?([^?#]*)(?:\?([^#]*))?", re.DOTALL
)
_PLAIN = re.compile(
    r"(https?)://((?>(?:(?!xn--)[a-z0-9-]++\.)+)[a-z]++)()"
    r"((?>(?:/(?!\.)[\w.,:;=+~-]*+)+))(?:\?([\w.,:;=+~%&/-]++))?",
    re.ASCII,
)
"""Matches a URL that parsing would not change, as most links are. Its groups are `_PARTS`'s."""
_ORIGIN = re.compile(r"https?://[^/]+(?=/)")
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?(?:[/?#]|$)")


class Url(NamedTuple):
    href: str
    scheme: str
    host: str
    """The host in lower case, without a leading `www.`."""
    port: str
    path: str
    query: str

    @property
    def key(self) -> str:
        """The form in which URLs are compared.

        It ignores the scheme, `www.`, a trailing slash, the fragment, `utm_` parameters and
        percent-escapes.
        """
        key = self.host + self.port + self.path.rstrip("/")
        if self.query:
            kept = [part for part in self.query.split("&") if not part.startswith("utm_")]
            if kept:
                key += "?" + "&".join(kept)
        return unquote(key, errors="backslashreplace") if "%" in key else key

    @property
    def levels(self) -> int:
        """The number of non-empty segments in the path."""
        return len([segment for segment in self.path.split("/") if segment])

    @property
    def domain(self) -> str | None:
        """The top-level domain. An IP address has none."""
        label = self.host.rpartition(".")[2]
        return None if label.isdigit() or self.host.startswith("[") else label


def absolute_url(reference: str, base: str | None) -> str:
    """Return a reference as a whole URL in its normal form, or "" if it is malformed."""
    try:
        return ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return ""


def resolve(reference: str, base: str | None = None) -> Url | None:
    """Return the absolute URL, or None if the reference is malformed or names no host."""
    href = reference
    if base and reference[:1] == "/" and reference[1:2] != "/" and (origin := _ORIGIN.match(base)):
        href = origin[0] + reference
    if not (parts := _PLAIN.fullmatch(href)):
        href = absolute_url(reference, base)
        parts = _PARTS.match(href)
    if parts is None:
        return None
    scheme, host, port, path, query = parts.groups("")
    return Url(href, scheme, host.lower().removeprefix("www.").rstrip("."), port, path, query)


def typed_url(text: str) -> Url | None:
    """Parse a URL that a person typed in a table, where `example.org/a` means http."""
    if _BARE_HOST.match(text):
        return resolve(f"http://{text}")
    return resolve(text) if ":" in text else None  # Parsing is slow to refuse a plain id.
