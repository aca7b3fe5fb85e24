"""Text without tags is a page only on the evidence of its name or its neighbours."""

import pytest

from reading import read
from saving import zipped

FILES = {
    **dict.fromkeys(["goats/1", "goats/2", "goats/3", "goats/5", "few/1"], "<title>x</title>"),
    "goats/4": "",
    "goats/5-813528929": "Plain words.",
    "goats/Makefile": "all: pages",
    "few/2": "Plain words.",
    "few/3": "",
}


@pytest.mark.parametrize("files", [FILES, {"a.zip": zipped(FILES)}], ids=["folder", "zip"])
def test_a_numbered_text_is_a_page_if_most_numbered_files_beside_it_are(here, files):
    pages, problems = read(here, files)
    assert sorted(problems) == ["few/2", "few/3", "goats/Makefile"]
    assert sorted([*pages, *problems]) == sorted(FILES)
    assert problems["few/3"] == "it is empty"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('{"error": "<b>Not found</b>"}', "not HTML but JSON"),
        ("<?xml version='1.0'?><feed><title>x</title></feed>", "not HTML but a news feed"),
        ("<svg><title>x</title></svg>", "not HTML but an SVG image"),
        ("[1] A reference {in braces}", None),
        ("<app-root>x</app-root>", None),
        ("<svg hidden></svg><p>An icon comes first.</p>", None),
    ],
)
def test_a_file_named_html_is_a_page_unless_it_is_in_another_format(here, content, reason):
    assert read(here, {"a.html": content})[1].get("a.html") == reason
