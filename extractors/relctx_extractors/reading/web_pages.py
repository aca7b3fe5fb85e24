"""Find the main content of a web page with Resiliparse, and whether it has an author and a date."""

import re
from collections.abc import Iterator
from dataclasses import replace

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import DOMNode, HTMLTree

from relctx_extractors.markup.scan import BLOCK_EDGE, scan
from relctx_extractors.markup.words import find_words
from relctx_extractors.reading.content import MainContent, marked_up_content
from relctx_files.errors import Unreadable

DEEPEST = 2000
"""The greatest depth of elements. Resiliparse's time grows with its square."""

_LIST_DEPTH = 4
_SHORTEST_ARTICLE = 50
"""With fewer words beside its comments, a page is a thread, and they are its main content."""
_LINE_END = re.compile(r"(<pre>[^<]*)|(?<!<br>)\n")
_AUTHOR = (
    '[name="author" i], [name$=".creator" i], [name="citation_author"], [name="byl"], '
    '[property="article:author"], [rel~="author"], [itemprop~="author"], '
    '[class~="author" i], [class*="byline" i]'
)
_DATE = (
    'time, [name="date" i], [name*=".date" i], [name="pubdate" i], '
    '[name^="citation_"][name$="date"], [property$="published_time"], [property$="modified_time"], '
    '[itemprop~="datePublished"], [itemprop~="dateModified"], '
    '[class~="date" i], [class$="-date" i], [class~="published" i], [class~="timestamp" i]'
)
_LINKED_AUTHOR = re.compile(r'"author"\s*:\s*(?:"[^"]|\[?\s*\{\s*"|\[\s*"[^"])')
_LINKED_DATE = re.compile(r'"date(?:Published|Modified)"\s*:\s*"[^"]')


def page_content(html: str, page_words: int) -> MainContent:
    """Return a page's main content. Raise `Unreadable` if the page is nested too deeply."""
    tree = HTMLTree.parse(html)
    root = tree.document
    _check_depth(root)
    scripts = root.query_selector_all('script[type="application/ld+json"]')
    linked_data = " ".join(script.text for script in scripts)
    has_author = _is_given(root, _AUTHOR) or bool(_LINKED_AUTHOR.search(linked_data))
    has_date = _is_given(root, _DATE) or bool(_LINKED_DATE.search(linked_data))
    _protect_lists(tree)
    markup = scan(_main_markup(tree, with_comments=False))
    if len(find_words(markup.text)) < _SHORTEST_ARTICLE:
        markup = scan(_main_markup(tree, with_comments=True))
    content = marked_up_content(markup)
    return replace(
        content, page_words=page_words, has_author=int(has_author), has_date=int(has_date)
    )


def _main_markup(tree: HTMLTree, *, with_comments: bool) -> str:
    """Return the main content as HTML with only paragraphs, headings, lists and links."""
    markup = extract_plain_text(
        tree,
        preserve_formatting="minimal_html",
        main_content=True,
        links=True,
        alt_texts=False,
        comments=with_comments,
    )
    # A new line is all that remains of other blocks, such as a <div> or a table's row.
    return _LINE_END.sub(lambda found: found[1] or BLOCK_EDGE, markup).replace("<br>\n", "<br>")


def _protect_lists(tree: HTMLTree) -> None:
    """Nest the lists near `<body>` more deeply, because Resiliparse takes all of those for menus.

    It still drops a list that consists of links.
    """
    shallow = ", ".join(f"body > {'* > ' * depth}ul" for depth in range(_LIST_DEPTH - 1))
    for element in list(tree.document.query_selector_all(shallow)):
        for _ in range(_LIST_DEPTH - 1):
            wrapper = tree.create_element("div")
            element.before(wrapper)
            wrapper.append_child(element)


def _is_given(root: DOMNode, selector: str) -> bool:
    """Return whether one of the selected elements has a value. A form's empty field has none."""
    return any(
        (element.getattr("content") or element.getattr("datetime") or element.text).strip()
        for element in root.query_selector_all(selector)
    )


def _check_depth(root: DOMNode) -> None:
    level = [root]
    for _ in range(DEEPEST + 1):
        level = [child for element in level for child in _children(element)]
        if not level:
            return
    raise Unreadable(f"its elements are nested past the limit of {DEEPEST:,}")


def _children(element: DOMNode) -> Iterator[DOMNode]:
    """Yield the child elements. Iterating over Resiliparse's `children` takes far longer."""
    child = element.first_element_child
    while child is not None:
        yield child
        child = child.next_element_sibling
