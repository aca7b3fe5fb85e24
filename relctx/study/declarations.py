"""What a study file says of all its analyses: the contexts, the exclusions and the labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from relctx.arguments import as_choices
from relctx.contexts.effects.outcome import GRADE, RELEVANT
from relctx.contexts.effects.term import context_key
from relctx.report.references import CITATION
from relctx.study import specification
from relctx.study.lines import Place
from relctx.study.names import Names, groups_of, has_context
from relctx.study.study_file import StudyFile
from relctx_files.tables import snake_case
from relctx_studies.choosing.choices import Choices
from relctx_studies.grouping.groups import Context


@dataclass(frozen=True)
class DeclaredContext:
    """A table below `[contexts]`, with its groups spelled as in the data."""

    place: Place
    columns: Context
    says: specification.Context
    groups: list[str]
    """In order."""
    labels: dict[str, str]
    reference: str | None


@dataclass(frozen=True)
class AppliedExclusion:
    """What one `[[exclude]]` leaves out of one study, after those above it."""

    study: str
    reason: str
    condition: str
    """SQL that holds for the judgements that stay."""
    judgements: int


@dataclass(frozen=True)
class Declarations:
    contexts: dict[str, DeclaredContext]
    """By their `context_key`."""
    exclusions: list[AppliedExclusion]
    labels: dict[str, str]
    definitions: dict[str, str]


def declarations_of(names: Names) -> Declarations:
    _check_citations(names.file)
    _check_definitions(names)
    exclusions = list(_exclusions(names))
    contexts: dict[str, DeclaredContext] = {}
    for name, says in names.file.says.contexts.items():
        context = _declared_context(names, name, says, exclusions)
        if contexts.setdefault(context_key(context.columns), context) is not context:
            message = f"the context {name} is described twice.\nMerge the two tables."
            raise names.file.mistake(context.place, message)
    labels = _by_column(names, "labels", names.file.says.labels)
    definitions = _by_column(names, "definitions", names.file.says.definitions)
    for context in contexts.values():
        name = ",".join(context.columns)
        labels |= {name: context.says.label} if context.says.label else {}
        definitions |= {name: context.says.definition} if context.says.definition else {}
    return Declarations(contexts, exclusions, labels, definitions)


def _check_citations(file: StudyFile) -> None:
    texts: dict[Place, str | None] = {("about",): file.says.about}
    for position, says in enumerate(file.says.judgements):
        texts["judgements", position, "about"] = says.about
    cited = {key: place for place, text in texts.items() for key in CITATION.findall(text or "")}
    for key, place in cited.items():
        file.require(place, "reference", key, file.says.references)
    for key in file.says.references:
        if not re.fullmatch("[a-z0-9-]+", key):
            message = f'"{key}" cannot be a key.\nUse small letters, digits and hyphens.'
            raise file.mistake(("references", key), message)
        if key not in cited:
            message = f"the reference {key} is not cited.\nWrite [@{key}] in `about`."
            raise file.mistake(("references", key), message)


def _check_definitions(names: Names) -> None:
    """Add one derived context after the other, so that an error names the right one."""
    definitions = []
    for name, says in names.file.says.contexts.items():
        if says.derive:
            definitions.append(f"{name}={says.derive}")
            with names.file.blaming(("contexts", name, "derive")):
                for study in names.studies():
                    names.splitter(study, Choices.parse([], definitions, None, []))


def _declared_context(
    names: Names, name: str, says: specification.Context, exclusions: list[AppliedExclusion]
) -> DeclaredContext:
    place = ("contexts", name)
    splitters = list(map(names.whole, names.studies()))
    columns = names.context(place, name, splitters)
    known: list[str] = []
    if says.groups or says.reference is not None:
        for study in names.studies():  # The ranges of a cut depend on what is excluded.
            conditions = [each.condition for each in exclusions if each.study == study]
            splitters.insert(0, names.splitter(study, as_choices(conditions, names.definitions)))
        with names.file.blaming(place):
            having = [splitter for splitter in splitters if has_context(splitter, columns)]
            known = list({group: None for each in having for group in groups_of(each, columns)})

    groups: list[str] = []
    labels = says.groups if isinstance(says.groups, dict) else {}
    for position, given in enumerate(says.groups):
        at = (*place, "groups", given if labels else position)
        if (group := names.group(at, given, known)) in groups:
            raise names.file.mistake(at, f'the group "{group}" is named twice.\nName it once.')
        groups.append(group)
    reference = says.reference and names.group((*place, "reference"), says.reference, known)
    by_group = dict(zip(groups, labels.values(), strict=False))  # A list has no labels.
    return DeclaredContext(place, columns, says, groups, by_group, reference)


def _exclusions(names: Names) -> Iterator[AppliedExclusion]:
    def count_kept(study: str, conditions: list[str]) -> int:
        return len(names.splitter(study, as_choices(conditions, names.definitions)).columns)

    conditions: dict[str, list[str]] = defaultdict(list)
    for position, says in enumerate(names.file.says.exclude):
        place = ("exclude", position)
        # A comment at the end of the SQL runs to the end of its line.
        bracketed = f"({says.when}\n)" if "--" in says.when else f"({says.when})"
        for study in names.studies(place, says.study):
            before = count_kept(study, conditions[study])
            conditions[study].append(f"{bracketed} IS NOT TRUE")
            with names.file.blaming((*place, "when"), {"where": "when"}):
                count_kept(study, [says.when])  # It must be one whole expression.
                after = count_kept(study, conditions[study])
            if not after:
                message = f"no judgement of {study} is left.\n`when` names those to leave out."
                raise names.file.mistake((*place, "when"), message)
            yield AppliedExclusion(study, says.reason, conditions[study][-1], before - after)


def _by_column(names: Names, key: str, texts: dict[str, str]) -> dict[str, str]:
    """A table of texts, each under the name of a column, a feature or a study."""
    known = [RELEVANT.name, GRADE.name]
    studies = names.studies()
    for study in studies:
        known += [*names.whole(study).columns, *names.features(study)]
    says = names.file.says
    for table in (*says.hypothesis, *says.check, *says.explore):
        known += map(snake_case, table.derive)
    spelled = {name: name if name in studies else snake_case(name) for name in texts}
    for name, spelling in spelled.items():
        names.file.require((key, name), "column or feature", spelling, [*known, *studies])
    return {spelled[name]: text for name, text in texts.items()}
