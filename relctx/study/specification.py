"""What a study file may say. A key that is an option of a command has that option's name.

After a change, run `python -m scripts.write_study_schema`.
"""

import json
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema

from relctx.contexts.effects.questions import QUESTIONS
from relctx.output.vocabulary import WORDS
from relctx.study.values import (
    Count,
    Name,
    NameList,
    NameOrBlank,
    Seed,
    Several,
    Table,
    Words,
    one_of,
)

Question = Annotated[str, one_of(QUESTIONS)]
Word = Annotated[str, one_of(WORDS)]


class Judgements(Table):
    """A study's judgements, with the options of `relctx import`."""

    files: Annotated[Several[Words], Field(min_length=1)]
    """A table or a log, or several files that are read as one. A name may hold * and ?."""
    study: Words | None = None
    """The study's name. The default is the name of its file."""
    about: Words | None = None
    """If the file has several studies: sentences that open this one's methods."""
    column: dict[str, NameOrBlank] = {}
    """The column of each role, as in { page = "doc" }. "" means that there is none."""
    relevant: Several[Name] | None = None
    """The grades that count as relevant: a bound such as ">=4", or a list."""
    scale: Several[Name] | None = None
    """The grades in order: "1..5", or a list."""
    off_scale: Literal["refuse", "unjudged"] = "refuse"
    """What a value does that is not on the scale."""
    unjudged: NameList = []
    """Values that mean no answer."""
    stack: Annotated[dict[str, list[Name]], Field(min_length=1, max_length=1)] | None = None
    """A new context, and the columns of grades that are its groups."""
    feature: NameList = []
    """Columns of numbers that are features of a judgement."""
    page_features: Words | None = None
    """A table of your own features, with a row for each page."""
    join: Several[Words] = []
    """Tables, such as questionnaires, whose columns are added."""
    on: Several[dict[str, Name]] = []
    """The key of each joined table, as in { user_id = "id" }: the judgements' column, then its."""
    qrels: Words | None = None
    """TREC qrels that give each row its grade."""
    queries: Words | None = None
    """The topics' queries: a table, or a TREC topics file."""
    language: Words | None = None
    """The language of the queries, such as "german". By default the texts decide."""
    mapping: Words | None = None
    """For a log of events: "searchx", or a TOML file that describes the log."""
    no_header: bool = False
    """Whether the first row is data. The columns are then named 1, 2 and so on."""
    rename: dict[str, Name] = {}
    """New names for columns, as in { 3 = "rank" }."""
    rows: Words | None = None
    """An SQL condition. Only the file's rows that satisfy it are read."""
    unnest: Several[Name] = []
    """Columns of lists, whose items each get a row."""
    name_pattern: Words | None = None
    """Columns from the files' names, as in "{judge}_{prompt}.txt"."""
    keep: NameList = []
    """Columns to store, although they look personal."""
    date_order: Literal["dmy", "mdy"] | None = None
    """Whether dates give the day or the month first."""
    skip_bad_rows: bool = False
    """Whether to leave out rows that cannot be read, and count them."""


class Pages(Table):
    """The saved pages, with the options of `relctx extract`."""

    paths: Several[Words] = []
    """Folders, archives or single pages. A name may hold * and ?."""
    urls: Words | None = None
    """A table with the columns file and url."""
    page_scores: Words | None = None
    """A table of scores by URL or host, in place of PageRank."""
    include: Several[Words] = []
    """Other kinds of document to read: "text" and "pdf"."""
    with_categories: Several[Words] = Field([], alias="with")
    """Optional categories: "reading" and "appearance"; "text" or "semantic" for match."""
    sentence_model: Words | None = None
    """For "semantic", a folder that holds the model."""
    screenshots: Words | None = None
    """A folder of images, each named after its page."""
    judged_only: bool = False
    """Whether to read only the documents that are judged."""
    capture: Literal["first", "last"] | None = None
    """Which to keep, where an archive holds a page twice with other content."""
    render: bool = False
    """Whether to measure the pages in Chromium."""
    render_timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """The seconds allowed for rendering a page. The default is 30."""


class Exclusion(Table):
    """Judgements that every analysis leaves out."""

    when: Words
    """An SQL condition. A judgement is left out if it is true, and stays if it is NULL."""
    reason: Words
    """Why, in a few words, such as "the item was not opened"."""
    study: Words | None = None
    """The study that it applies to. The default is every study."""


class Context(Table):
    """A context: a column, a cut such as "age:3", or a new one that is derived."""

    label: Words | None = None
    """What the paper calls it."""
    definition: Words | None = None
    """A sentence for the methods that defines it."""
    unit: Words | None = None
    """For numbers, the word that follows "per" in a trend, such as "year"."""
    derive: Words | None = None
    """SQL that makes it from the columns, and from the contexts above it."""
    groups: dict[str, Words] | list[Name] = {}
    """The groups in order, each with its label. A list gives only their order."""
    ordered: bool = True
    """Whether the order of `groups` means something, so that a trend can be tested."""
    reference: Name | None = None
    """The group that each other one is compared with."""


class AnalysisOptions(Table):
    """The options that all analyses have."""

    study: Words | None = None
    """Its study, if the file has several."""
    where: Several[Words] = []
    """SQL conditions that its judgements must satisfy, besides not being excluded."""
    derive: dict[str, Words] = {}
    """New contexts for it alone, or other SQL for those of [contexts]."""
    relevant: Several[Name] | None = None
    """Another threshold than that of [judgements]."""
    features: Several[Name] = []
    """Only these features or categories."""
    seed: Seed | None = None
    """The seed of its random draws, in place of the file's."""


class EffectOptions(AnalysisOptions):
    """The options of `relctx effects`."""

    subset: Words | None = None
    """Words for the judgements that `where` keeps, such as "first visits"."""
    outcome: Name = "relevant"
    """What is predicted: "relevant", "grade", or a column of numbers or of yes and no."""
    adjust: Several[Name] = []
    """Columns within whose levels the groups are compared."""
    cluster: Several[Name] = []
    """Further units to generalise over, such as a school."""
    fixed: Several[Name] = []
    """Units not to generalise over, such as "topic"."""
    order: dict[str, list[Name]] = {}
    """For a context, its groups in another order than that of [contexts]."""
    reference: dict[str, Name] = {}
    """For a context, another reference than that of [contexts]."""
    resamples: Count = 4999
    """The sign flips behind each p-value that concerns features."""


class Test(EffectOptions):
    """One question about one context."""

    name: Words
    """What the paper calls it, such as "H1"."""
    statement: Words | None = None
    """What it asks or predicts, in your words. It heads the result."""
    by: Name | None = None
    """The context. "a,b" crosses two, and "a:3" cuts numbers into three ranges."""
    interaction: Several[Name] = []
    """Two contexts, in place of `by`: does the effect of the first depend on the second?"""
    question: Question | None = None
    """The default is "rate" with `by`, "interaction" with `interaction`, else "association"."""


class Hypothesis(Test):
    """A test that was planned. The hypotheses are corrected for their number."""


class Check(Test):
    """A hypothesis again, with other choices. Each key replaces that of the hypothesis."""

    of: Words
    """The name of the hypothesis."""
    keep_excluded: bool = False
    """Whether the judgements of [[exclude]] are analysed too."""


class ByContexts(AnalysisOptions):
    """The options of an analysis of several contexts."""

    by: Several[Name] = []
    """The contexts. "a,b" crosses two, and "a:3" cuts numbers into three ranges."""
    all_contexts: bool = Field(False, alias="all")
    """Whether to add every context of 2 to 12 values, and the pairs that are large enough."""


class Exploration(ByContexts, EffectOptions):
    """Tests that were not planned. They are corrected as a family of their own."""

    interaction: Several[Name] = []
    """Interactions, each as "a,b"."""


class Gains(ByContexts):
    """How well relevance is predicted in each group, with the options of `relctx contexts`."""

    model: Words = "aode"
    """The classifier: "pooled", or any model of `relctx compare`."""
    folds: Annotated[Count, Field(ge=2)] = 10
    """The folds of the cross-validation."""
    repeats: Count = 10
    """The repeats of the cross-validation."""
    inner_repeats: Count = 1
    """The repeats of the cross-validation that selects features."""
    fold_by: Name = "auto"
    """What shares a fold: "auto", "content", "host" or a column."""
    thesis: bool = False
    """Whether to add the optimistic gains of Masegosa's thesis."""
    shuffle_labels: bool = False
    """Whether to add a run on shuffled labels, which shows what noise alone gives."""


class Impact(ByContexts):
    """Whether a model for each group predicts better, with the options of `relctx impact`."""

    permutations: Count = 199
    """The shuffles of each context."""
    repeats: Count | None = None
    """The repeats of the cross-validation. The default is as many as the shuffles."""
    fold_by: Name = "auto"
    """What shares a fold: "auto", "content", "host" or a column."""


class Judges(AnalysisOptions):
    """How far judges agree with a reference, with the options of `relctx judges`."""

    reference: Annotated[dict[str, Name], Field(min_length=1, max_length=1)]
    """The judgements to compare with, as in { judge = "nist" }."""
    by: Several[Name] = []
    """What makes a judge. "a,b" crosses two contexts. The default is the participant."""
    runs: Several[Words] = []
    """TREC runs: files, folders or archives. A name may hold * and ?."""
    measure: Words = "nDCG@10"
    """The runs' measure, as ir_measures spells it."""
    resamples: Count = 4999
    """The sign flips behind each p-value that concerns features."""


class Work(Table):
    """A published work, which `about` cites by its key, as in [@lu2018]."""

    authors: Annotated[Several[Words], Field(min_length=1)]
    """Each as "Family name, given names", or the name of an organisation."""
    year: Count
    """The year of its publication."""
    title: Words
    """Its title."""
    venue: Words
    """Where it appeared: the journal or the proceedings, with any volume and pages."""


class Specification(Table):
    """A relctx study file. Its paths are relative to its folder."""

    title: Words = "Relevance in context"
    """The title of the paper and the report."""
    authors: Several[Words] = []
    """The paper's authors."""
    abstract: Words | None = None
    """The paper's abstract."""
    about: Words | None = None
    """Sentences that open the methods: what was done, and where the data comes from."""
    references: dict[str, Work] = {}
    """The works that `about` cites. A key has small letters, digits and hyphens."""
    seed: Seed = 1
    """The seed of all random draws."""
    judgements: Annotated[Several[Judgements], Field(min_length=1)]
    pages: Pages | None = None
    exclude: Several[Exclusion] = []
    words: dict[Word, Words] = {}
    """What the study calls its things, as in participant = "reader" and relevant = "liked"."""
    labels: dict[str, Words] = {}
    """What the paper calls each feature, outcome or other column."""
    definitions: dict[str, Words] = {}
    """A sentence for the methods that defines each feature, outcome or other column."""
    contexts: dict[str, Context] = {}
    """Each context's label, groups and reference."""
    hypothesis: Several[Hypothesis] = []
    check: Several[Check] = []
    explore: Several[Exploration] = []
    gains: Gains | None = None
    impact: Impact | None = None
    judges: Judges | None = None


class _TomlSchema(GenerateJsonSchema):
    """TOML has no null, and a key's name needs no title."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> dict[str, Any]:
        if not schema.get("default"):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> str:
    """The JSON Schema of a study file, with which editors complete and check it."""
    schema = Specification.model_json_schema(schema_generator=_TomlSchema)
    return json.dumps({"$schema": _TomlSchema.schema_dialect, **schema}, indent=2) + "\n"
