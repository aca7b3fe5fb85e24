"""A run with other choices stands beside the main result."""

from dataclasses import replace

import pandas as pd
import pytest

import relctx
from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.runs.freshness import current_results
from relctx_warehouse.connection import locate, reading
from warehouses import once


def table():
    rows = pd.DataFrame({"page": range(160), "device": ["phone", "desk"] * 80})
    return rows.assign(participant=rows["page"] // 20, grade=rows["page"] * 7 % 5)


def store(study):
    relctx.import_judgements(study, study="study", relevant=">=2")


@pytest.fixture(autouse=True)
def stored(here):
    store_table()


@once
def store_table():
    store(table())


def analyse(*runs):
    for choices in runs:
        relctx.context_effects(**{"by": "device", "resamples": 19, "jobs": 1} | choices)


def results_after(*runs, analysis=EFFECTS):
    analyse(*runs)
    with reading(locate(None)) as connection:
        return current_results(connection, [analysis], None, [])


def places(results, context="device"):
    """The runs of a context's main results, and those of its checks."""
    checked = [check.result for check in results.checks]
    return tuple(
        [result.run_id for result in found if result.context == context]
        for found in (results.main, checked)
    )


WHERE = {"where": "participant > 0"}


def test_the_first_run_stays_the_main_one_until_it_is_repeated_or_removed(cli):
    assert places(results_after(WHERE, {})) == ([1], [2])
    results = results_after(WHERE | {"resamples": 39, "seed": 2})
    assert (places(results), list(results.replaced_runs["run_id"])) == (([3], [2]), [1])
    assert set(results.rows["effect_summary"]["run_id"]) == {3}
    assert cli("remove", "--run", "1", "--run", "3").code == 0
    assert places(results_after()) == ([2], [])


def test_each_definition_of_a_derived_context_is_a_try_of_its_own():
    tries = [{"by": "late", "derive": f"late=participant > {limit}"} for limit in (3, 4)]
    results = results_after(*tries)
    assert places(results, "late") == ([1], [2])
    assert [check.result.variant for check in results.checks] == [
        ("--derive 'late=participant > 4'",)
    ]
    assert places(results, "all") == ([2], [])  # The undivided study does not use the definition.


def test_each_outcome_has_a_main_run():
    results = results_after({}, WHERE | {"outcome": "grade"}, {"outcome": "grade"})
    assert places(results) == ([1, 2], [3])
    assert {check.main.run_id for check in results.checks} == {2}


def test_a_run_on_changed_data_yields_its_place_until_it_is_repeated():
    analyse({}, WHERE)
    study = table()
    study.loc[0, "grade"] = 4
    store(study)
    results = results_after()
    assert places(results) == ([2], [])  # Only a judgement that its condition leaves out changed.
    assert [(run.run_id, run.contexts) for run in results.outdated] == [
        (1, {"study": ["all", "device"]})
    ]
    results = results_after({})
    assert (places(results), results.outdated) == (([3], [2]), [])


def test_a_run_of_another_method_is_outdated_and_holds_no_place(monkeypatch):
    analyse({})
    later = replace(EFFECTS, method=EFFECTS.method + 1)
    monkeypatch.setattr("relctx.contexts.effects.analysis.EFFECTS", later)
    results = results_after(WHERE, analysis=later)
    assert places(results) == ([2], [])
    [outdated] = results.outdated
    assert outdated.command == "relctx effects --by device --resamples 19"
    assert "method" in outdated.cause
    results = results_after({}, analysis=later)
    assert (places(results), results.outdated) == (([2], [3]), [])


def test_a_study_that_the_analysis_refuses_only_outdates_its_runs():
    def refuse(context, settings):
        raise relctx.InputError("The participant is in doubt.")

    results = results_after({}, analysis=replace(EFFECTS, digest=refuse))
    assert (results.main, [run.run_id for run in results.outdated]) == ([], [1])
