"""Synthetic matrices with the bookkeeping that GCT, GEO, HTSeq, STAR and featureCounts add."""

import numpy as np
import pytest

from relctx.experiments.datasets.matrix import read_matrix
from support import write

LABELS = "sample,class\na,x\nb,y\nc,x\nd,y\n"
PLAIN = "id|a|b|c|d\ng|1|5|2|7\nh|3|4|6|9\n"
FILES = {
    "GCT 1.2": "#1.2\n2|4\nName|Description|a|b|c|d\ng|na|1|5|2|7\nh|na|3|4|6|9\n",
    "GCT 1.3": "#1.3\n2|4|1|1\nid|score|a|b|c|d\nage|na|30|41|25|60\ng|8|1|5|2|7\nh|2|3|4|6|9\n",
    "GEO": '!Series_title|"A study"\n\n!Sample_title|"1"|"2"|"3"|"4"\n'
    f"!series_matrix_table_begin\n{PLAIN}!series_matrix_table_end\n",
    "HTSeq": PLAIN + "__no_feature|9|8|9|9\n__too_low_aQual|0|1|0|0\n",
    "STAR": PLAIN.replace("g|", "N_unmapped|9|8|9|9\nN_noFeature|1|1|2|1\ng|"),
    "featureCounts": "# Program:featureCounts v2.0.1\nGeneid|Chr|Start|End|Strand|Length|a|b|c|d\n"
    "g|1|10|90|+|81|1|5|2|7\nh|2|20|70|-|51|3|4|6|9\n",
    "totals": "id|a|b|c|d|Total\ng|1|5|2|7|15\nh|3|4|6|9|22\nTotal|4|9|8|16|37\n",
    "totals of rows": "id|g|h|Sum\na|1|3|4\nb|5|4|9\nc|2|6|8\nd|7|9|16\nMean|3.75|5.5|9.25\n",
}


def read(here, text):
    write(here, {"m.txt": text.replace("|", "\t"), "l.csv": LABELS})
    return read_matrix("m.txt", None, "l.csv", None)


@pytest.mark.parametrize("kind", FILES)
def test_bookkeeping_is_neither_a_sample_nor_a_gene(here, kind):
    found = read(here, FILES[kind])
    assert (found.samples, found.genes) == (list("abcd"), ["g", "h"])
    assert found.values.T.tolist() == [[1, 5, 2, 7], [3, 4, 6, 9]]


def test_a_gene_may_have_a_number_for_its_name(here):
    assert read(here, PLAIN.replace("g|", "1e30|")).genes == ["1e30", "h"]


@pytest.mark.parametrize("values", ["1,021.5|5.5|2,000|7", "1.021,5|5,5|2.000|7"])
def test_thousands_separators_in_a_matrix(here, values):
    found = read(here, PLAIN.replace("1|5|2|7", values))
    np.testing.assert_array_equal(found.values[:, 0], [1021.5, 5.5, 2000, 7])
