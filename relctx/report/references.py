"""The works that a report's methods cite, for the page and for BibTeX."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from relctx.output.latex import latex_text
from relctx.output.vocabulary import Vocabulary

CITATION = re.compile(r" ?\[@([^\]]*)\]")
"""How a study file cites a work."""


@dataclass(frozen=True)
class Reference:
    """A published work. Its `fields` are named as in BibTeX, and are plain text."""

    kind: str
    authors: tuple[str, ...]
    """Each as "Family name, given names"."""
    year: int
    title: str
    fields: Mapping[str, str]
    study_key: str = ""
    """Its key in the study file, if it comes from there."""

    @property
    def family_names(self) -> list[str]:
        return [author.partition(",")[0] for author in self.authors]

    @property
    def key(self) -> str:
        """The prefix keeps it from clashing with a key in the user's own bibliography."""
        if self.study_key:
            return f"relctx:study:{self.study_key}"
        return f"relctx:{self.family_names[0].split()[0].lower()}{self.year}"

    @property
    def citation(self) -> str:
        """The short form, as in "Nadeau and Bengio, 2003"."""
        names = self.family_names
        return f"{' and '.join(names) if len(names) < 3 else names[0] + ' et al.'}, {self.year}"

    @property
    def in_full(self) -> str:
        title = self.title if self.title.endswith((".", "?", "!")) else f"{self.title}."
        return f"{'; '.join(self.authors)} ({self.year}). {title} {self.source.rstrip('.')}."

    @property
    def source(self) -> str:
        """Where the work appeared."""
        if self.kind == "article":
            return "{journal} {volume}({number}), {pages}".format_map(self.fields)
        if self.kind == "phdthesis":
            return f"PhD thesis, {self.fields['school']}"
        return self.fields["howpublished" if self.kind == "misc" else "publisher"]


Paragraph = Sequence[str | Reference]
"""Plain text, with each cited work in the place of its citation."""


def reworded(paragraph: Paragraph, vocabulary: Vocabulary) -> Paragraph:
    """A paragraph of ours with the study's own nouns."""
    return [vocabulary.reworded(part) if isinstance(part, str) else part for part in paragraph]


def with_citations(text: str, works: Mapping[str, Reference]) -> Paragraph:
    """A study file's text, with each work in the place of its key."""
    return [works[part] if place % 2 else part for place, part in enumerate(CITATION.split(text))]


def cited(paragraphs: Iterable[Paragraph]) -> list[Reference]:
    """The works that the paragraphs cite, in alphabetical order."""
    works = {part.key: part for each in paragraphs for part in each if isinstance(part, Reference)}
    return sorted(works.values(), key=lambda work: work.in_full.casefold())


def bibtex(references: Iterable[Reference]) -> str:
    """A .bib file. A title has double braces, so that no style changes its capitals."""
    entries = []
    for work in references:
        fields = {"author": " and ".join(map(_bibtex_name, work.authors))}
        fields["title"] = f"{{{_bibtex_text(work.title)}}}"
        fields |= {name: _bibtex_text(value) for name, value in work.fields.items()}
        fields["year"] = str(work.year)
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        entries.append(f"@{work.kind}{{{work.key},\n{lines}}}\n")
    return "\n".join(entries)


def _bibtex_name(author: str) -> str:
    """Braces keep BibTeX from dividing the name of an organisation."""
    is_person = author.count(",") == 1 and "and" not in author.lower().split()
    return _bibtex_text(author) if is_person else f"{{{_bibtex_text(author)}}}"


def _bibtex_text(text: str) -> str:
    """BibTeX counts even an escaped brace."""
    latex = latex_text(text).replace(r"\{", r"\textbraceleft{}")
    return latex.replace(r"\}", r"\textbraceright{}").translate(_BIBTEX_SIGNS)


_BIBTEX_SIGNS = str.maketrans({"é": r"{\'e}", "ó": r"{\'o}", "\N{EN DASH}": "--"})


def _article(
    authors: str,
    year: int,
    title: str,
    place: tuple[str, int, int | str, str],
    doi: str | None = None,
) -> Reference:
    """`place` is the journal, the volume, the number and the pages."""
    journal, volume, number, pages = place
    fields = {"journal": journal, "volume": str(volume), "number": str(number)}
    fields["pages"] = pages.replace("-", "\N{EN DASH}")
    if doi:
        fields["doi"] = doi
    return Reference("article", tuple(authors.split("; ")), year, title, fields)


AODE = _article(
    "Webb, Geoffrey I.; Boughton, Janice R.; Wang, Zhihai",
    2005,
    "Not so naive Bayes: Aggregating one-dependence estimators",
    ("Machine Learning", 58, 1, "5-24"),
    "10.1007/s10994-005-4258-6",
)
BIAS_REDUCTION = _article(
    "Bell, Robert M.; McCaffrey, Daniel F.",
    2002,
    "Bias reduction in standard errors for linear regression with multi-stage samples",
    ("Survey Methodology", 28, 2, "169-181"),
)
CLUSTERING = _article(
    "Cameron, A. Colin; Gelbach, Jonah B.; Miller, Douglas L.",
    2011,
    "Robust inference with multiway clustering",
    ("Journal of Business & Economic Statistics", 29, 2, "238-249"),
    "10.1198/jbes.2010.07136",
)
CORRECTED_T = _article(
    "Nadeau, Claude; Bengio, Yoshua",
    2003,
    "Inference for the generalization error",
    ("Machine Learning", 52, 3, "239-281"),
    "10.1023/A:1024068626366",
)
FALSE_DISCOVERIES = _article(
    "Benjamini, Yoav; Hochberg, Yosef",
    1995,
    "Controlling the false discovery rate: A practical and powerful approach to multiple testing",
    ("Journal of the Royal Statistical Society: Series B", 57, 1, "289-300"),
    "10.1111/j.2517-6161.1995.tb02031.x",
)
HOLM = _article(
    "Holm, Sture",
    1979,
    "A simple sequentially rejective multiple test procedure",
    ("Scandinavian Journal of Statistics", 6, 2, "65-70"),
)
KAPPA = _article(
    "Cohen, Jacob",
    1960,
    "A coefficient of agreement for nominal scales",
    ("Educational and Psychological Measurement", 20, 1, "37-46"),
    "10.1177/001316446002000104",
)
KRIPPENDORFF = _article(
    "Hayes, A. F.; Krippendorff, K.",
    2007,
    "Answering the call for a standard reliability measure for coding data",
    ("Communication Methods and Measures", 1, 1, "77-89"),
    "10.1080/19312450709336664",
)
MAXIMUM_STATISTIC = Reference(
    "book",
    ("Westfall, P. H.", "Young, S. S."),
    1993,
    "Resampling-Based Multiple Testing: Examples and Methods for p-Value Adjustment",
    {"publisher": "Wiley", "address": "New York"},
)
PREDICTION_POWERED = _article(
    "Angelopoulos, Anastasios N.; Bates, Stephen; Fannjiang, Clara; Jordan, Michael I.; "
    "Zrnic, Tijana",
    2023,
    "Prediction-powered inference",
    ("Science", 382, 6671, "669-674"),
    "10.1126/science.adi6000",
)
SATTERTHWAITE = _article(
    "Satterthwaite, F. E.",
    1946,
    "An approximate distribution of estimates of variance components",
    ("Biometrics Bulletin", 2, 6, "110-114"),
    "10.2307/3002019",
)
SIGN_FLIPS = _article(
    "Hemerik, Jesse; Goeman, Jelle J.; Finos, Livio",
    2020,
    "Robust testing in generalized linear models by sign flipping score contributions",
    ("Journal of the Royal Statistical Society: Series B", 82, 3, "841-864"),
    "10.1111/rssb.12369",
)
THESIS = Reference(
    "phdthesis",
    ("Masegosa Arredondo, Andrés Ramón",),
    2009,
    "Models of Supervised Classification: Applications to Genomics and Information Retrieval",
    {"school": "University of Granada", "isbn": "978-84-692-3115-9"},
)
WRAPPERS = _article(
    "Kohavi, R.; John, G. H.",
    1997,
    "Wrappers for feature subset selection",
    ("Artificial Intelligence", 97, "1-2", "273-324"),
)
