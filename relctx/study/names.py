"""What a study file's names refer to: its studies, with their columns, groups and features."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

import pandas as pd

from relctx.contexts.data.corpus import CUSTOM
from relctx.contexts.data.votes import INTERACTION
from relctx.study.inputs import JudgementInput, PageInput
from relctx.study.lines import Place
from relctx.study.study_file import StudyFile
from relctx_extractors.catalogue import CATALOGUE
from relctx_extractors.match_catalogue import MATCH_FEATURES
from relctx_extractors.optional_catalogue import OPTIONAL
from relctx_extractors.records import STORED_TEXT
from relctx_files.tables import snake_case
from relctx_studies.choosing.choices import Choices
from relctx_studies.choosing.studies import apply_choices
from relctx_studies.grouping.design import HOST, QUERY, TOPIC
from relctx_studies.grouping.groups import Context, Splitter, group_key
from relctx_studies.grouping.requested_groups import column_names
from relctx_studies.importing.own_features import free_name

_DERIVED_UNITS = {HOST, TOPIC, QUERY}
"""A derived column of such a name is a unit of the design, which every analysis uses."""


class Names:
    """Looks up the names that a file uses. One that refers to nothing is a mistake at its place."""

    def __init__(
        self, file: StudyFile, judgements: Sequence[JudgementInput], pages: PageInput | None
    ) -> None:
        self.file, self.pages = file, pages
        self._studies = {
            read.study.name: replace(read.study, rows=read.study.rows.assign(page_id=pd.NA))
            for read in judgements
        }
        self.definitions = {
            snake_case(name): context.derive
            for name, context in file.says.contexts.items()
            if context.derive
        }
        """The SQL of each context that the file derives."""
        self.splitter = cache(self._splitter)
        """A study as some choices leave it."""

    def studies(self, place: Place = (), name: str | None = None) -> list[str]:
        """The study that the table at `place` names, or else all of them."""
        if name is None:
            return list(self._studies)
        self.file.require((*place, "study"), "study", name, self._studies)
        return [name]

    def whole(self, study: str, derive: Mapping[str, str] = {}) -> Splitter:
        """A study before any exclusion, with the file's derived contexts and those of `derive`."""
        return self.splitter(study, Choices(derive=tuple({**self.definitions, **derive}.items())))

    def needed_definitions(self, texts: Iterable[str], derive: Mapping[str, str]) -> dict[str, str]:
        """The definitions that some SQL or names use, so that others cannot cause a new run."""
        used = _words(" ".join(texts)) | _DERIVED_UNITS
        needed = []
        for name, sql in reversed({**self.definitions, **derive}.items()):
            if name in used:
                needed.append((name, sql))
                used |= _words(sql)
        return dict(reversed(needed))

    def context(self, place: Place, text: str, splitters: Iterable[Splitter]) -> Context:
        """The columns of a context such as "a,b" or "age:3". One of the studies must have each."""
        known = {name: None for splitter in splitters for name in splitter.columns}
        with self.file.blaming(place):
            columns = tuple(dict.fromkeys(column_names("by", [text])))
        for column in columns:
            self.file.require(place, "column", column.partition(":")[0], known)
        return columns

    def group(self, place: Place, name: str, groups: Sequence[str]) -> str:
        """The group that a name means, whatever its case and spacing."""
        for group in groups:
            if group_key(group) == group_key(name):
                return group
        raise self.file.unknown(place, "group", name, groups)

    def features(self, study: str) -> list[str]:
        """A study's own features, the categories, and the features that its pages will have."""
        stored = self._studies[study]
        described = [free_name(name) for name in stored.page_values.features]
        categories = dict.fromkeys(described, CUSTOM)
        categories |= {free_name(name, described): INTERACTION for name in stored.features}
        computed = []
        if self.pages:
            optional = (OPTIONAL.get(category, ()) for category in sorted(self.pages.categories))
            computed = [*CATALOGUE, *(feature for features in optional for feature in features)]
            has_queries = stored.queries is not None or "query" in stored.roles
            if has_queries and STORED_TEXT in self.pages.categories:
                computed += MATCH_FEATURES
        kinds = [*categories.values(), *(feature.category.value for feature in computed)]
        return [*categories, *dict.fromkeys(kinds), *(feature.name for feature in computed)]

    @cached_property
    def _all_columns(self) -> list[str]:
        """SQL may name the columns of any study. They are NULL in the others."""
        studies = self._studies.values()
        return sorted({name for study in studies for name in (*study.contexts, *study.aliases)})

    def _splitter(self, study: str, choices: Choices) -> Splitter:
        start = self._studies[study]
        if choices.where is not None:  # The contexts are derived once for all conditions.
            start = self.splitter(study, replace(choices, where=None)).study
            choices = Choices(choices.where)
        return Splitter(apply_choices(start, choices, self._all_columns)[0])


def has_context(splitter: Splitter, context: Context) -> bool:
    """Whether a study has each column of a context, with some value."""
    columns = (name.partition(":")[0] for name in context)
    return all(
        name in splitter.columns and splitter.columns[name].notna().any() for name in columns
    )


def groups_of(splitter: Splitter, context: Context) -> list[str]:
    return [group.label["group"] for group in splitter.split(context) if group.values is not None]


def _words(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql.lower()))
