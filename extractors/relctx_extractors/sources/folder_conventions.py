"""How browsers and collections name the files in a folder, and what that says of each file."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from itertools import accumulate

from relctx_files.compression import plain_name

_ASSET_FOLDER_ENDINGS = """
    archivos arquivos bestanden bylos Dateien datoteke dosyalar elemei failid fails fajlovi
    ficheiros fichiers file filer files fitxategiak fitxers pliki soubory tiedostot
"""
"""How browsers end the name of a page's folder of assets: the list of the Windows shell."""
_ASSET_FOLDER = re.compile(rf"(.+)[_.-](?:{'|'.join(_ASSET_FOLDER_ENDINGS.split())})")
_NUMBERED = re.compile(r"[\w-]*\d(?:\.\d+)*")


def stems(files: Iterable[str]) -> set[str]:
    """Return the names, with and without extension, that an asset folder may be named after."""
    names = (plain_name(unicodedata.normalize("NFC", file)) for file in files)
    return {stem for name in names for stem in (name, posixpath.splitext(name)[0])}


def is_asset_folder(folder: str, stems_beside: Container[str]) -> bool:
    """Return whether a folder holds a page's assets, as `page_files` beside `page.html` does.

    HTML files in such a folder are frames, and are not counted as pages.
    """
    found = _ASSET_FOLDER.fullmatch(unicodedata.normalize("NFC", folder))
    return found is not None and found[1] in stems_beside


def is_among_assets(path: str, page_stems: Container[str]) -> bool:
    """Return whether a path in a zip or tar leads through a folder of assets."""
    folders = accumulate(path.split("/")[:-1], "{}/{}".format)
    return any(is_asset_folder(folder, page_stems) for folder in folders)


def numbered_among_pages(texts: Iterable[str], pages: Iterable[str]) -> set[str]:
    """Return the paths in `texts` that are pages, although those files have no tags.

    Collections such as Syskill and Webert's name their pages 1, 2, 3, and some of those pages are
    empty or plain text. So a numbered file is a page if most numbered files in its folder are.
    """
    numbered = _folders_of_numbered(texts)
    if not numbered:
        return set()
    majority = Counter(_folders_of_numbered(pages).values())
    majority.subtract(numbered.values())
    return {path for path, folder in numbered.items() if majority[folder] > 0}


def _folders_of_numbered(paths: Iterable[str]) -> dict[str, str]:
    """Return the folder of each file whose name ends with a number and has no extension."""
    parts = {path: posixpath.split(path.replace("\\", "/")) for path in paths}
    return {
        path: folder
        for path, (folder, name) in parts.items()
        if _NUMBERED.fullmatch(plain_name(name))
    }
