"""The methods as a paper prints them, under their headings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from relctx.contexts.runs.freshness import Result
from relctx.output.text import capitalised, listed
from relctx.report.evidence import studies
from relctx.report.evidence.gathering import Evidence
from relctx.report.methods.data import data_paragraphs
from relctx.report.methods.measures import measure_paragraphs
from relctx.report.parts.section import Section
from relctx.report.references import Paragraph


class Chapter(NamedTuple):
    heading: str
    paragraphs: list[Paragraph]


def methods(evidence: Evidence, sections: Sequence[Section]) -> Iterator[Chapter]:
    for study in evidence.studies:
        data, measures = data_paragraphs(evidence, study), measure_paragraphs(evidence, study)
        if len(evidence.studies) > 1:
            yield Chapter(capitalised(evidence.vocabulary.label(study)), [*data, *measures])
        else:
            yield Chapter("Data", list(data))
            yield Chapter("Measures", list(measures))
    analysis = [paragraph for section in sections for paragraph in section.method(evidence)]
    if options := " ".join(_options(evidence)):
        analysis.append([options])
    yield Chapter("Analysis", [*analysis, [" ".join(_software(evidence))]])


def _options(evidence: Evidence) -> Iterator[str]:
    """The options of the main results, other than those that the data and the measures tell."""
    results = [*evidence.main, *(test.result for test in evidence.tests_of("exploratory"))]
    results = list({id(result): result for result in results}.values())
    told = ("order", "reference", "outcome") if evidence.description else ("where", "relevant")
    using: dict[str, list[Result]] = {}
    for result in results:
        for option, words in studies.options_in_words(evidence, result).items():
            if option not in told:
                using.setdefault(words, []).append(result)
    for words, concerned in using.items():
        scope = studies.named_results(concerned, evidence.vocabulary)
        if evidence.description:
            scope = scope.replace("the effects", "the exploratory effects", 1)
        elif len(concerned) == len(results):
            scope = "all results"
        yield f"We computed {scope} with {words}."


def _software(evidence: Evidence) -> Iterator[str]:
    """A study file's paper names no library, so that it is the same on every machine."""
    found: dict[str, dict[str, None]] = {}
    for versions in evidence.runs["versions"]:
        for name, number in versions.items():
            found.setdefault("Python" if name == "python" else name, {})[number] = None
    named = {name: f"{name} {' and '.join(numbers)}" for name, numbers in found.items()}
    if named:
        program = named.pop("relctx")
        libraries = "" if evidence.description else f" ({listed(list(named.values()))})"
        seeds = [str(seed) for seed in sorted(evidence.runs["seed"].unique())]
        plural = "s" * (len(seeds) > 1)
        yield f"We used {program}{libraries}, with the random seed{plural} {listed(seeds)}."
    if evidence.description:
        yield (
            "One study file specifies all exclusions and analyses. Its SHA-256 checksum is "
            f"{evidence.description.checksum}."
        )
