import gzip
import unicodedata

import pytest

from reading import read
from saving import tarred, zipped
from support import png

PACKERS = {
    "folder": lambda files: files,
    "zip": lambda files: {"a.zip": zipped(files)},
    "tar": lambda files: {"a.tar": tarred(files)},
}


@pytest.fixture(params=PACKERS)
def read_packed(request, here):
    return lambda files: read(here, PACKERS[request.param](files))


def test_a_file_with_evidence_of_html_is_a_page(read_packed):
    files = {
        "by-name.html": "x",
        "index.html.1": "x",
        "What is node.js? - Answers.html": "x",
        "band": '<A NAME="x"></A>\n<TITLE>x</TITLE>',
        "prose": "Welcome to my page.<p>It is old.",
        "headers": "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n<html>x",
        "commented.stm": f"<!-- {'licence ' * 500} --><html>x",
        "www.example.org": "<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'>x",
        "view.php?file=a.css": "<!DOCTYPE html>x",
        "list?type=a.zip": "<html>x",
        "wide": "<p>x".encode("utf-16"),
        "packed.gz": gzip.compress(b"<h1>x</h1>"),
    }
    pages, problems = read_packed(files)
    assert (sorted(pages), problems) == (sorted(files), {})


def test_a_mirrors_scripts_and_assets_are_not_pages_whatever_their_names(read_packed):
    page = "<link rel=stylesheet href='theme.css?ver=4.9'><img src=thumb.php%3Fid=3>"
    files = {
        "index.html": page,
        "theme.css?ver=4.9": "body { background: red }",
        "thumb.php?id=3": png(9, 9),
        **dict.fromkeys(["app.js?ver=1.2", "app.js@ver=1.2", "app.js%3Fv=1", "app.js.1"], "f()"),
        "css?family=Lato": "@font-face { font-family: Lato }",
        "load.php?only=styles": ".a > b{color:red}",
        "js?id=1": "(function(){document.write('<p>')})()",
        "logo": "<svg xmlns='http://www.w3.org/2000/svg'><title>x</title></svg>",
        "README": "<p>These pages were saved in May.",
    }
    pages, problems = read_packed(files)
    assert (list(pages), problems) == (["index.html"], {})
    features = pages["index.html"].features
    assert (features["color_background"], features["image_mean_width"]) == ("red", 9)


def test_any_other_file_is_a_problem_with_its_reason(read_packed):
    files = {
        "paper.pdf": (b"%PDF-1.7", "a PDF"),
        "letter.rtf": (r"{\rtf1 <b>}", "an RTF document"),
        "letter.docx": (zipped({"word/document.xml": ""}), "a word processor's document"),
        "letter.eml": ("MIME-Version: 1.0\nContent-Type: text/html\n\n<p>x", "an e-mail"),
        "api.php?q=1": ('{"html_part": "<p>x</p>"}', "JSON"),
        "feed": ("<?xml version='1.0'?><rss><![CDATA[<html>]]></rss>", "a news feed"),
        "track.gpx": ("<?xml version='1.0'?><gpx><link/></gpx>", "XML"),
        "B01": ("<DOC>\n<DOCNO>1</DOCNO>\n<html>a</html></DOC>", "a TREC collection"),
        "paper.tex": ("Write <b> for bold.", "other text"),
        "tag.php": ("document.write('<p>x</p>')", "other text"),
        "blob": (bytes(range(256)), "binary data"),
    }
    pages, problems = read_packed({name: content for name, (content, _) in files.items()})
    assert (pages, sorted(problems)) == ({}, sorted(files))
    assert [name for name, (_, reason) in files.items() if reason not in problems[name]] == []


@pytest.mark.parametrize("ending", ["_files", "_ficheiros", "-filer", "_pliki", "-Dateien"])
@pytest.mark.parametrize(("saved", "linked"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_asset_folders_in_any_language_and_any_form_of_accents(read_packed, ending, saved, linked):
    folder, link = (unicodedata.normalize(form, f"Ação{ending}") for form in (saved, linked))
    files = {
        "Ação.html": f"<meta charset=utf-8><img src='{link}/i.png'>",
        f"{folder}/i.png": png(9, 9),
        f"{folder}/frame.html": "x",
        f"{folder}/saved_resource": b"\0" * 99,
    }
    pages, problems = read_packed(files)
    assert (list(pages), problems) == (["Ação.html"], {})
    assert pages["Ação.html"].features["image_mean_width"] == 9
