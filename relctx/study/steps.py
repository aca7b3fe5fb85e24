"""The analyses that a study file asks for, each checked against the data before any is run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from relctx.arguments import as_choices
from relctx.contexts.data.folding import AUTO, CONTENT
from relctx.contexts.effects.analysis import EFFECTS, context_effects
from relctx.contexts.effects.inference.feature_tests import ALPHA
from relctx.contexts.effects.outcome import GRADE, RELEVANT, outcome_named
from relctx.contexts.effects.settings import effect_settings
from relctx.contexts.effects.term import context_key
from relctx.contexts.gains.analysis import GAINS, context_gains
from relctx.contexts.impact.analysis import IMPACT, context_impact
from relctx.contexts.protocol.modelling import choose_model
from relctx.contexts.runs.analysis import Analysis
from relctx.output.text import listed
from relctx.study.declarations import Declarations
from relctx.study.files import digest_of
from relctx.study.lines import Place
from relctx.study.names import Names, groups_of, has_context
from relctx.study.specification import (
    AnalysisOptions,
    ByContexts,
    EffectOptions,
    Exploration,
    Gains,
    Impact,
)
from relctx_files.tables import snake_case
from relctx_studies.grouping.design import HOST, Design
from relctx_studies.grouping.groups import Context, Splitter
from relctx_studies.grouping.requested_groups import choose_contexts, column_names

_NO_STORED_PAGES = pd.DataFrame(columns=["url", "content_hash"])
_GROUPS_NAMED = 12
_QUESTIONS_OF_A_CONTEXT = 3
_UNNAMED_SUBSET = "a subset that the study file defines"


@dataclass(frozen=True)
class Step:
    """One call of a command's function, for one study."""

    place: Place
    title: str
    """What the progress messages call it."""
    analysis: Analysis
    function: Callable[..., object]
    arguments: dict[str, Any]
    """All that decide its result."""
    subset: str = ""
    """Words for the judgements that it keeps, beyond the exclusions."""
    inputs: str = ""
    """A hash of the files that it reads besides the warehouse."""

    @property
    def study(self) -> str:
        return str(self.arguments["study"])

    @property
    def digest(self) -> str:
        return digest_of(self.analysis.command, self.arguments, self.inputs)


@dataclass(frozen=True)
class Scope:
    """What a table of the file analyses in one study."""

    place: Place
    study: str
    contexts: list[Context]
    interactions: list[Context]
    keeps_excluded: bool = False


class Planner:
    """Turns the tables of a file into steps."""

    def __init__(self, names: Names, declared: Declarations) -> None:
        self.names, self.file, self._declared = names, names.file, declared

    def steps(self) -> Iterator[Step]:
        """The steps of all tables but the hypotheses and their checks."""
        says = self.file.says
        for position, exploration in enumerate(says.explore):
            for scope in self._scopes(("explore", position), exploration):
                yield self._exploration(scope, exploration)
        if says.gains:
            for scope in self._scopes(("gains",), says.gains):
                yield from self._gains(scope, says.gains)
        if says.impact:
            for scope in self._scopes(("impact",), says.impact):
                yield self._impact(scope, says.impact)

    def whole(self, place: Place, study: str, says: AnalysisOptions) -> Splitter:
        """A study with every column that a table may name, and all its judgements."""
        with self.file.blaming((*place, "derive")):
            return self.names.whole(study, dict(as_choices(derive=says.derive).derive))

    def interactions(
        self, place: Place, texts: Sequence[str], splitters: Sequence[Splitter]
    ) -> list[Context]:
        place = (*place, "interaction")
        with self.file.blaming(place):
            pairs = effect_settings(interaction=texts)["interaction"]
        return [self.names.context(place, pair, splitters) for pair in pairs]

    def effects(self, title: str, scope: Scope, says: EffectOptions) -> Step:
        place = scope.place
        named = [says.outcome, *says.adjust, *says.cluster, *says.fixed]
        arguments = self.common_arguments(scope, says, named)
        kept = self.kept(scope, arguments)
        with self.file.blaming(place):
            arguments |= effect_settings(
                adjust=says.adjust,
                cluster=says.cluster,
                fixed=says.fixed,
                interaction=[",".join(pair) for pair in scope.interactions],
                outcome=says.outcome,
                resamples=says.resamples,
            )
        columns = list(self.whole(place, scope.study, says).columns)
        outcomes = [RELEVANT.name, GRADE.name, *columns]
        self.file.require((*place, "outcome"), "column", arguments["outcome"], outcomes)
        with self.file.blaming((*place, "outcome")):
            outcome_named(says.outcome).values(kept)

        design = Design.of(kept, _NO_STORED_PAGES)
        units = [*design.units, *([HOST] if self.names.pages else [])]
        for key in ("adjust", "cluster"):
            for name in arguments[key]:
                self.file.require((*place, key), "column", name.partition(":")[0], columns + units)
        units += [*design.columns.values(), *design.other_names]
        for name in arguments["fixed"]:
            self.file.require((*place, "fixed"), "unit", name, units)
        tested = [
            *scope.contexts,
            *scope.interactions,
            [arguments["outcome"]],
            arguments["cluster"],
        ]
        with self.file.blaming(place):  # It refuses a study whose participants are in doubt.
            design.tested_among(tested).without(())
        arguments |= self._orders_and_references(scope, says, kept)
        subset = says.subset or (_UNNAMED_SUBSET if says.where else "")
        return Step(place, title, EFFECTS, context_effects, arguments, subset)

    def kept(self, scope: Scope, arguments: dict[str, Any]) -> Splitter:
        """The judgements that a step analyses."""
        with self.file.blaming(scope.place):
            choices = as_choices(arguments["where"], arguments["derive"], arguments["relevant"])
            kept = self.names.splitter(scope.study, choices)
        if kept.study.judged.empty:
            raise self.file.mistake(
                (*scope.place, "where"),
                "no judgement satisfies `where`.\nText must match in its letter case.",
            )
        return kept

    def _exploration(self, scope: Scope, says: Exploration) -> Step:
        """It gets enough resamples for a result to be significant among all its tests."""
        tests = _QUESTIONS_OF_A_CONTEXT * len(scope.contexts) + len(scope.interactions)
        resamples = max(says.resamples, least_resamples(tests))
        raised = says.model_copy(update={"resamples": resamples})
        return self.effects("the exploratory tests", scope, raised)

    def _gains(self, scope: Scope, says: Gains) -> Iterator[Step]:
        with self.file.blaming((*scope.place, "model")):
            choose_model(says.model)
        arguments = self._prediction_arguments(scope, says)
        arguments |= says.model_dump(include={"model", "folds", "inner_repeats", "thesis"})
        step = Step(scope.place, "the gains", GAINS, context_gains, arguments)
        yield step
        if says.shuffle_labels:
            shuffled = arguments | {"shuffle_labels": True}
            yield replace(step, title="the gains on shuffled labels", arguments=shuffled)

    def _impact(self, scope: Scope, says: Impact) -> Step:
        if not scope.contexts:
            raise self.file.mistake(scope.place, "there is no context to test.\nAdd `by`.")
        arguments = self._prediction_arguments(scope, says) | {"permutations": says.permutations}
        return Step(scope.place, "the impact", IMPACT, context_impact, arguments)

    def _prediction_arguments(self, scope: Scope, says: Gains | Impact) -> dict[str, Any]:
        self.require_features(scope, "predict relevance from")
        arguments = self.common_arguments(scope, says, [says.fold_by])
        self.kept(scope, arguments)
        known = [AUTO, CONTENT, HOST, *self.whole(scope.place, scope.study, says).columns]
        self.file.require((*scope.place, "fold_by"), "column", snake_case(says.fold_by), known)
        return arguments | {"fold_by": says.fold_by, "repeats": says.repeats}

    def require_features(self, scope: Scope, purpose: str) -> None:
        if not self.names.features(scope.study):
            raise self.file.mistake(
                (*scope.place, "question"),
                f"{scope.study} has no features to {purpose}.\n"
                "Add [pages], or `feature` or `page_features` to [judgements].",
            )

    def _scopes(self, place: Place, says: ByContexts) -> Iterator[Scope]:
        """Each study that has some of a table's contexts, with those contexts."""
        studies = self.names.studies(place, says.study)
        wholes = [self.whole(place, study, says) for study in studies]
        asked = [
            self.names.context((*place, "by", position), text, wholes)
            for position, text in enumerate(says.by)
        ]
        texts = says.interaction if isinstance(says, Exploration) else []
        pairs = self.interactions(place, texts, wholes)
        for context in (*asked, *pairs):
            if not any(has_context(whole, context) for whole in wholes):
                message = f"no study has values of {listed(context)}.\nName another context."
                raise self.file.mistake((*place, "by"), message)
        for study, whole in zip(studies, wholes, strict=True):
            contexts = [context for context in asked if has_context(whole, context)]
            scope = Scope(place, study, contexts, [p for p in pairs if has_context(whole, p)])
            if says.all_contexts:
                scope = replace(scope, contexts=self._every_context(scope, says))
            if scope.contexts or scope.interactions or not (asked or pairs):
                yield scope

    def _every_context(self, scope: Scope, says: ByContexts) -> list[Context]:
        derived = [*self.names.definitions, *says.derive]
        kept = self.kept(scope, self.common_arguments(scope, says, derived))
        with self.file.blaming((*scope.place, "all")):
            by = [",".join(context) for context in scope.contexts]
            [(_, contexts)] = choose_contexts([kept.study], by, all_contexts=True)
        return list(filter(None, contexts))

    def common_arguments(
        self, scope: Scope, says: AnalysisOptions, further_columns: Sequence[str]
    ) -> dict[str, Any]:
        place, by = scope.place, [",".join(context) for context in scope.contexts]
        exclusions = [] if scope.keeps_excluded else self._declared.exclusions
        where = [each.condition for each in exclusions if each.study == scope.study] + says.where
        with self.file.blaming(place):
            choices = as_choices(None, says.derive, says.relevant, says.features)
        known = self.names.features(scope.study)
        for name in choices.features:
            position = next(n for n, text in enumerate(says.features) if name in _listed(text))
            self.file.require((*place, "features", position), "feature or category", name, known)
        for position, condition in enumerate(says.where):  # An error then names the right one.
            with self.file.blaming((*place, "where", position)):
                every = {**self.names.definitions, **dict(choices.derive)}
                self.names.splitter(scope.study, as_choices(condition, every))
        columns = [column for pair in scope.interactions for column in pair]
        columns += (name for text in further_columns for name in _listed(text))
        return {
            "study": scope.study,
            "by": by,
            "where": where,
            "derive": self.names.needed_definitions([*by, *where, *columns], dict(choices.derive)),
            "relevant": choices.relevant,
            "features": list(choices.features),
            "seed": self.file.says.seed if says.seed is None else says.seed,
        }

    def _orders_and_references(
        self, scope: Scope, says: EffectOptions, kept: Splitter
    ) -> dict[str, dict[str, Any]]:
        """Those of `[contexts]` for the contexts that are tested, unless the table has its own."""
        factors = [(column,) for pair in scope.interactions for column in pair]
        tested = {context_key(context): context for context in (*scope.contexts, *factors)}
        orders: dict[str, tuple[Place, list[str]]] = {}
        references: dict[str, tuple[Place, str]] = {}
        for key, declared in self._declared.contexts.items():
            if key in tested and declared.groups and declared.says.ordered:
                orders[key] = (*declared.place, "groups"), list(declared.groups)
            if key in tested and declared.reference is not None:
                references[key] = (*declared.place, "reference"), declared.reference

        whole = self.whole(scope.place, scope.study, says)

        def tested_context(place: Place, name: str) -> tuple[str, list[str]]:
            with self.file.blaming(place):
                key = context_key(column_names("by", [name]))
                self.file.require(place, "tested context", key, tested)
                return key, groups_of(kept, tested[key]) + groups_of(whole, tested[key])

        for name, order in says.order.items():
            place = (*scope.place, "order", name)
            key, known = tested_context(place, name)
            orders[key] = place, [self.names.group(place, group, known) for group in order]
        for name, group in says.reference.items():
            place = (*scope.place, "reference", name)
            key, known = tested_context(place, name)
            references[key] = place, self.names.group(place, group, known)

        with self.file.blaming((*scope.place, "by")):
            present = {key: groups_of(kept, context) for key, context in tested.items()}
        for key, (place, group) in references.items():
            if group not in present[key]:
                message = f'no judgement of the reference "{group}" is left.\nGive another group.'
                raise self.file.mistake(place, message)
        return {
            "order": {key: self._order(*orders[key], present[key]) for key in orders},
            "reference": {key: group for key, (_, group) in references.items()},
        }

    def _order(self, place: Place, order: list[str], present: list[str]) -> list[str]:
        """An order of the groups that are left. It must place them all."""
        if lacking := [f'"{group}"' for group in present if group not in order]:
            raise self.file.mistake(
                place,
                f"this order of the groups lacks {listed(lacking, _GROUPS_NAMED)}.\n"
                "Name every group, or exclude some.",
            )
        return [group for group in order if group in present]


def least_resamples(tests: int) -> int:
    """With fewer sign flips, no p-value stays below the level after the correction."""
    return round(tests / ALPHA) - 1


def _listed(text: str) -> list[str]:
    """The names in a text such as "a,b" or "age:3"."""
    return [snake_case(name.partition(":")[0]) for name in text.split(",")]
