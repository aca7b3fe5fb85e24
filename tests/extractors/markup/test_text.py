import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from relctx_extractors.assets import AssetsByUrl
from relctx_extractors.markup.words import count_words
from relctx_extractors.page import read_page
from support import features_of

CASES = {
    "text after the end": ("<p>one</p></body></html><p>two", {"text_words": 2, "tag_p": 2}),
    "deep nesting": ("<font>w " * 3000 + "<p>end", {"text_words": 3001, "tag_font": 3000}),
    "late body": (
        "<b>x</b><body bgcolor=red onload=f()>",
        {"color_background": "red", "attr_bgcolor": 1, "attr_onload": 1},
    ),
    "late html": ("x<HTML lang=en><head lang=en>", {"attr_lang": 2}),
    "body in a comment": ("<!-- <body bgcolor=red> -->x", {"attr_bgcolor": 0}),
    "huge text node": ("x" * 22_000_000 + "<h1>", {"tag_heading": 1}),
    "NUL byte": ("<html>\0<body>end", {"text_words": 1}),
    "empty": ("", {"text_words": 0, "page_length": 0, "text_entropy": 0, "image_bytes": 0}),
    "only end tags": ("</p></div></br>", {"text_words": 0, "tag_p": 0, "tag_br": 0}),
    "no implied tags": ("text<td>cell", {"tag_p": 0, "tag_tr": 0, "tag_table": 0, "tag_td": 1}),
    "inline tags": ("<b>W</b>or<WBR>d<!-- c -->s</SPAN >!", {"text_words": 1}),
    "other tags": ("a<br>b<img>c<label>d</label>e<x-y>f", {"text_words": 6}),
    "stray end tags": ("a</p>b</DIV>c</body>d", {"text_words": 4}),
    "hidden text": (
        "<title>a</title><script>b='</p>'</script><style>c</style><template><p>d</template>"
        "<iframe>e</iframe><noembed>f</noembed><noframes>g</noframes><!-- h --><noscript>i",
        {"text_words": 1},
    ),
    "tags in a script": ("<script>write('<p><a href=x>')</script>", {"tag_p": 0, "links": 0}),
    "nested templates": ("<template><template>a</template><img></template>b", {"text_words": 1}),
    "entities and NFC": (
        "caf&eacute; cafe&#x301; CAFÉ",
        {"text_words": 3, "text_distinct_words": 1},
    ),
    "soft hyphens": (
        "Die Ver&shy;si&shy;che&shy;rung zahlt den Scha&shy;den nicht.",
        {"text_words": 6},
    ),
    "a hidden break in a keyword": (
        "<a href=x>con&shy;<b>tact</b></a>",
        {"anchor_word_contact": 1},
    ),
    "case folding": ("Straße STRASSE", {"text_distinct_words": 1, "text_entropy_pct": 0}),
    "separators": ("don't a_b x&nbsp;y 3.14", {"text_words": 8, "text_digits": 3}),
    "Han and kana": ("東京はabcカナ 한국어", {"text_words": 7}),
    "marks": ("हिन्दी भाषा", {"text_words": 2}),
    "other digits": ("٢٠٢٤ x² ½", {"text_digits": 4, "text_words": 2}),
    "capitals": ("I A4 MP3 ÉTÉ Abc ДОМ Aب", {"text_upper_words": 3}),
    "whole keywords": (
        "homes Home hotel tel: contacts",
        {"word_home": 1, "word_tel": 1, "word_contact": 0},
    ),
    "e-mail": (
        "E-Mail email e-mails voice-mail <a href=x>e-mail",
        {"word_email": 3, "anchor_word_email": 1},
    ),
    "adjacent anchors": ("<a href=a>x</a><a href=b>y</a>", {"text_words": 1, "anchor_words": 2}),
    "anchor without href": ("<a name=a>x</a>", {"anchor_words": 0, "links": 0}),
    "anchor round a table": ("<a href=x>a<table><td>b<td>c</table>d</a> e", {"anchor_words": 4}),
    "anchor closed in a block": ("<a href=x><div>a</a> b</div>c", {"anchor_words": 1}),
    "unclosed anchor in a cell": ("<table><td><a href=x>a<td>b</table>c", {"anchor_words": 1}),
    "script in an anchor": ("<a href=x>a<script>b</script></a>", {"anchor_words": 1}),
    "line ends": ("a\r\nb\rc\n", {"page_length": 6}),
    "repeated attribute": ("<p ALIGN=a align=b>", {"attr_align": 1}),
}


@pytest.mark.parametrize("case", CASES)
def test_markup(here, case):
    html, expected = CASES[case]
    features = features_of(here, html)
    assert {name: features[name] for name in expected} == expected


@given(st.text("aZ9 -_é\u0301ßЖ東カ\u00a0\u2028²٣.'\x1e", max_size=30))
def test_the_quick_word_split_equals_a_walk_through_the_characters(text):
    words, in_word = 0, False
    for character in text:
        is_own_word = character in "東カ"
        is_part = not is_own_word and bool(regex.match(r"[\p{L}\p{M}\p{Nd}]", character))
        stays_with_own_word = character == "\u0301" and in_word is None
        words += is_own_word or (is_part and not in_word and not stays_with_own_word)
        in_word = None if is_own_word or stays_with_own_word else is_part
    assert count_words(text).total == words


FRAGMENTS = (
    "< > </ <a <img <template> </template> <pre> </pre> <table> <td> </table> <style> </style> "
    "<script> </script> <body <base <link <!-- --> href= src= style= class= bgcolor= srcset= "
    "rel=stylesheet width=9 \" ' { } ( ) : ; , body color background var(--a) --a url( @media "
    "@import data:,x http://[ \\ \0 \x01 é word &#0; #fff rgb( 1e999px"
).split(" ")


@given(
    st.lists(st.sampled_from([*FRAGMENTS, " "]), max_size=60).map("".join).map(str.encode)
    | st.binary()
)
def test_any_bytes_make_a_page(data):
    page = read_page(data, AssetsByUrl({}, None))
    assert page.size.height >= 800
    assert page.text.distinct <= page.text.total <= len(page.source.text)
