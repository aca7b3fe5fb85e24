"""URLs as the WHATWG parses them, and the looser form under which two count as the same."""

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
"""With the groups of `_PARTS`: a URL that parsing would leave as it is, as it does most links."""
_ORIGIN = re.compile(r"https?://[^/]+(?=/)")
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?(?:[/?#]|$)")


class Url(NamedTuple):
    href: str
    scheme: str
    host: str
    """In lower case, without a leading `www.`."""
    port: str
    path: str
    query: str

    @property
    def key(self) -> str:
        """Blind to scheme, `www.`, a trailing slash, fragment, `utm_` parameters and escapes."""
        key = self.host + self.port + self.path.rstrip("/")
        if self.query:
            kept = [part for part in self.query.split("&") if not part.startswith("utm_")]
            key += "?" + "&".join(kept) if kept else ""
        return unquote(key, errors="backslashreplace") if "%" in key else key

    @property
    def domain(self) -> str | None:
        """The top-level domain. An IP address has none."""
        label = self.host.rpartition(".")[2]
        return None if label.isdigit() or self.host.startswith("[") else label


def resolve(reference: str, base: str | None = None) -> Url | None:
    """The absolute URL, or None if the reference is malformed or names no host."""
    href = reference
    if base and reference[:1] == "/" and reference[1:2] != "/" and (origin := _ORIGIN.match(base)):
        href = origin[0] + reference
    if not (parts := _PLAIN.fullmatch(href)):
        try:
            href = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
        except ValueError:
            return None
        parts = _PARTS.match(href)
    if parts is None:
        return None
    scheme, host, port, path, query = parts.groups("")
    return Url(href, scheme, host.lower().removeprefix("www.").rstrip("."), port, path, query)


def typed_url(text: str) -> Url | None:
    """A URL as a person gives it in a table, where `example.org/a` means http."""
    return resolve(f"http://{text}" if _BARE_HOST.match(text) else text)
