"""The runner and the freshness check, with a toy analysis that fits no model."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import relctx
from relctx.contexts.runs.analysis import Analysis
from relctx.contexts.runs.freshness import current_results
from relctx.contexts.runs.runner import Runner
from relctx.parallel import Workers
from relctx_warehouse.connection import reading, writing
from support import rows, write
from warehouses import once

SIZES = Analysis(
    command="sizes",
    views=("sizes",),
    digest=lambda context, settings: f"{settings['unit']} {len(context.votes.pages)}",
    includes_whole_study=False,
)


def import_study(pages):
    lines = [f"p{n},{n % 2},{'ab'[n % 3 == 0]},{'cd'[n % 2]},{n}" for n in range(pages)]
    write(".", {"s.csv": "\n".join(["page,grade,g,h,x", *lines])})
    relctx.import_judgements("s.csv", features="x")


@pytest.fixture(autouse=True)
def study(here):
    store_study()


@once
def store_study():
    import_study(6)
    with writing(Path("relctx.duckdb")) as connection:
        connection.execute(
            "create table _sizes (run_id bigint, study varchar, context varchar, groups bigint, "
            "share double); create view sizes as from _sizes"
        )


def count_groups(by, analysis=SIZES):
    runner = Runner(analysis, {"unit": "group"}, by, False, None, None, 1, Workers(1, None))
    tasks = [(context.label, context.groups) for context in runner.contexts]
    found = pd.DataFrame({"groups": runner.compute(len, tasks, "Counting", 1)})
    found = found.join(pd.DataFrame(context.label for context in runner.contexts))
    sizes = runner.frame("sizes", found)
    runner.finish({"sizes": sizes})
    return sizes


def current(analysis=SIZES):
    with reading(Path("relctx.duckdb")) as connection:
        return current_results(connection, [analysis], None, [])


def test_a_result_has_the_columns_and_types_of_its_view(here):
    sizes = count_groups("g")
    assert list(sizes) == ["study", "context", "groups", "share"]
    assert [dtype.kind for dtype in sizes.dtypes] == ["O", "O", "i", "f"]
    assert rows(relctx.query("from sizes")) == [(1, "s", "g", 2, None)]
    assert not list(here.glob(".*"))


@pytest.mark.parametrize(("is_ordered", "contexts"), [(False, ["h,g"]), (True, ["g,h", "h,g"])])
def test_a_later_run_replaces_the_result_of_the_same_context(is_ordered, contexts):
    analysis = replace(SIZES, is_ordered=is_ordered)
    count_groups("g,h", analysis)
    count_groups("h,g", analysis)
    assert list(current(analysis).rows["sizes"]["context"]) == contexts


def test_a_result_is_current_only_while_its_digest_stays_the_same():
    count_groups("g")
    import_study(7)
    assert current().rows["sizes"].empty
    assert [run.contexts for run in current().outdated] == [{"s": ["g"]}]
    import_study(6)
    assert (len(current().rows["sizes"]), current().outdated) == (1, [])


def test_an_analysis_of_contexts_needs_one():
    with pytest.raises(relctx.InputError, match="There is no context to test"):
        count_groups([])


def test_given_digests_are_stored_without_reading_the_data_again():
    def unwanted(context, settings):
        pytest.fail("The digest was computed.")

    analysis = replace(SIZES, digest=unwanted)
    runner = Runner(analysis, {"unit": "group"}, "g", False, None, None, 1, Workers(1, None))
    runner.finish({"sizes": pd.DataFrame([runner.contexts[0].label])}, digests=["group 6"])
    assert [result.context for result in current().main] == ["g"]


@pytest.mark.parametrize("contexts", [["g*h"], ["h,g", "g*h"]])
def test_an_interaction_is_a_result_of_its_own_on_the_crossed_groups(contexts):
    count_groups("g,h")
    runner = Runner(SIZES, {"unit": "group"}, "h,g", False, None, None, 1, Workers(1, None))
    runner.finish({"sizes": pd.DataFrame({"study": "s", "context": contexts})})
    crossed = (2, "h,g") if len(contexts) > 1 else (1, "g,h")
    assert rows(current().rows["sizes"][["run_id", "context"]]) == [crossed, (2, "g*h")]
    import_study(7)
    assert "g*h" in current().outdated[-1].contexts["s"]
