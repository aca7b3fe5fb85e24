"""The lines, rows and columns of an expression file that are neither samples nor genes."""

import re

from relctx_files.tables import TableFile, snake_case

_GEO_LINE = re.compile(r'^"?!.*', re.MULTILINE)
_GCT_START = re.compile(r"#1\.[23]\W*?\n\d+\s\d+(?:\t(\d+)\t(\d+))?[^\n]*")
_TOTAL = re.compile(
    r"(?:grand_|row_|col(?:umn)?_)?(?:totals?|sums?|means?|average|median)(?:_counts?|_reads)?"
    r"|lib(?:rary)?_size"
    r"|no_feature|ambiguous|too_low_a_qual|not_aligned|alignment_not_unique"  # HTSeq.
    r"|n_(?:unmapped|multimapping|no_feature|ambiguous)"  # STAR.
)
_ANNOTATION = re.compile(
    r"(?:gene_|transcript_|effective_|eff_)?"
    r"(?:description|desc|length|len|width|chr|chrom|chromosome|start|end|strand|symbol|name|id)"
    r"|entrez\w*|gweight|gorder|gc(?:_content)?"
)


def without_preamble(file: TableFile) -> tuple[TableFile, int, int]:
    """Empty the lines of a GEO series matrix or a GCT file that are not its table.

    Also return how many columns after the first, and how many rows after the header, a GCT file
    declares to be descriptions.
    """
    text = file.text if file.is_text else ""
    if "!series_matrix_table_begin" in text:
        return TableFile(file.name, _GEO_LINE.sub("", text).encode()), 0, 0
    if found := _GCT_START.match(text):
        table = TableFile(file.name, ("\n" + text[found.end() :]).encode())
        return table, int(found[1] or 0), int(found[2] or 0)
    return file, 0, 0


def is_total(name: str) -> bool:
    """Whether the name is that of a total, or of the reads that a counting tool left over."""
    return _TOTAL.fullmatch(snake_case(name)) is not None


def describes_genes(name: str) -> bool:
    """Whether the name is that of a property of each gene, such as its length."""
    return _ANNOTATION.fullmatch(snake_case(name)) is not None
