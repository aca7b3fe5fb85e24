"""What a paper calls each feature and category. Every feature's label can follow "the"."""

from relctx_extractors.catalogue import CATALOGUE
from relctx_extractors.match_catalogue import MATCH_LABELS

CATEGORY_LABELS = {
    "vis_tag": "visual markup",
    "other": "keywords",
    "other_tag": "other markup",
    "match": "match with the query",
    "custom": "page-level",
    "interaction": "judgement-level",
    "combined": "all features",
}
"""The categories whose names are not words for them."""

_COUNTED = {
    "text_words": "words",
    "text_distinct_words": "distinct words",
    "text_digits": "digits",
    "text_upper_words": "words in capitals",
    "anchor_words": "words in links",
    "anchor_distinct_words": "distinct words in links",
    "anchor_digits": "digits in links",
    "anchor_upper_words": "link words in capitals",
    "stylesheets": "style sheets",
    "images": "images",
    "bg_images": "background images",
    "tag_heading": "headings",
    "tag_p": "paragraphs",
    "tag_li": "list items",
    "tag_br": "line breaks",
    "tag_hr": "horizontal rules",
    "tag_table": "tables",
    "tag_tr": "table rows",
    "tag_td": "table cells",
    "tag_th": "table headers",
    "tag_form": "forms",
    "tag_input": "input fields",
    "tag_script": "scripts",
    "links": "links",
    "mail_links": "e-mail links",
    "in_host_links": "internal links",
    "out_host_links": "external links",
    "html_links": "links to web pages",
    "non_html_links": "links to other files",
    "area_links": "image-map links",
    "reading_words": "words in the main text",
    "reading_headings": "headings in the main text",
    "reading_list_items": "list items in the main text",
    "screen_colors": "colours",
}
_MEASURED = {
    "text_entropy": "entropy of the text",
    "text_entropy_pct": "relative entropy of the text",
    "anchor_entropy": "entropy of the link text",
    "anchor_entropy_pct": "relative entropy of the link text",
    "page_length": "length of the source",
    "page_width": "page width",
    "page_height": "page height",
    "page_area_pct": "page area",
    "image_area_pct": "share of the page in images",
    "image_bytes": "file size of the images",
    "image_mean_width": "mean image width",
    "image_mean_height": "mean image height",
    "bg_image_area_pct": "share of the page in background images",
    "bg_image_bytes": "file size of the background images",
    "bg_image_mean_width": "mean width of background images",
    "bg_image_mean_height": "mean height of background images",
    "color_foreground": "text colour",
    "color_background": "background colour",
    "url_levels": "depth of the URL",
    "url_domain": "top-level domain",
    "pagerank": "PageRank",
    "host_pagerank": "PageRank of the host",
    "reading_share_pct": "share of words in the main text",
    "reading_link_pct": "share of the main text in links",
    "reading_sentence_length": "sentence length",
    "reading_word_length": "word length",
    "reading_lix": "reading difficulty",
    "reading_variety": "lexical variety",
    "reading_language": "language",
    "reading_has_author": "presence of an author",
    "reading_has_date": "presence of a date",
    "screen_colorfulness": "colourfulness",
    "screen_color_entropy": "entropy of the colours",
    "screen_main_color_pct": "share of the commonest colour",
    "screen_brightness": "brightness",
    "screen_contrast": "contrast",
    "screen_saturation": "saturation",
    "screen_edge_pct": "edge density",
    "screen_sharp_pct": "figure-ground contrast",
    "screen_empty_pct": "share of empty space",
    "screen_picture_pct": "share of pictures",
    "screen_symmetry": "symmetry",
    "screen_jpeg_bits": "compressed size of the screen",
}
_BY_PREFIX = {
    "tag_": "number of <{}> tags",
    "attr_": "number of “{}” attributes",
    "word_": "count of the word “{}”",
    "anchor_word_": "count of “{}” in links",
}

FEATURE_LABELS = {
    **{
        feature.name: template.format(feature.name.removeprefix(prefix))
        for feature in CATALOGUE
        for prefix, template in _BY_PREFIX.items()
        if feature.name.startswith(prefix)
    },
    **{name: f"number of {things}" for name, things in _COUNTED.items()},
    **_MEASURED,
    **MATCH_LABELS,
}
