"""The one form in which every document's text is counted."""

import unicodedata

import regex

_UNSPACED = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}"
_VARIANT = r"[[\p{L}\p{Nd}]&&\p{NFKC_Quick_Check=No}]"
_IRREGULAR = regex.compile(rf"[{_INVISIBLE}{_VARIANT}]", regex.VERSION1)
_HIDDEN = regex.compile(rf"{_INVISIBLE}(?<!{_UNSPACED}\u200b)")
_VARIANTS = regex.compile(rf"{_VARIANT}+", regex.VERSION1)
_ASCII = bytes(range(128))


def normalise(text: str) -> str:
    """Return a text in which words that read the same have the same characters.

    Invisible characters go, such as soft hyphens, joiners and marks of direction. A joiner may
    shape the letters, as in Persian or Sinhala, but it never ends a word. A zero-width space stays
    only in scripts without spaces, where it does. Ligatures and other variants of letters and
    digits become the plain ones, and accents are composed. Symbols stay, since NFKC throughout
    would make one word of "Acme™".
    """
    if text.isascii():
        return text
    beyond_ascii = text.encode().translate(None, _ASCII).decode()  # Far less to search.
    if _IRREGULAR.search(beyond_ascii):
        text = _HIDDEN.sub("", text)
        text = _VARIANTS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text)
