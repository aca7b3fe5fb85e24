"""A run with other choices stands beside the main result."""

import pandas as pd
import pytest

import relctx
from relctx.contexts.effects.analysis import EFFECTS
from relctx.contexts.runs.freshness import current_results
from relctx_warehouse.connection import locate, reading


@pytest.fixture(autouse=True)
def study():
    rows = pd.DataFrame({"page": range(160), "device": ["phone", "desk"] * 80})
    rows = rows.assign(participant=rows["page"] // 20, grade=rows["page"] * 7 % 5)
    rows.to_csv("study.csv", index=False)
    relctx.import_judgements("study.csv", relevant=">=2")
    return rows


def results_after(*runs):
    for choices in runs:
        relctx.context_effects("device", resamples=19, **choices)
    with reading(locate(None)) as connection:
        return current_results(connection, [EFFECTS], None, [])


def test_the_run_with_the_fewest_options_is_the_main_one():
    results = results_after({"relevant": ">=3"}, {}, {}, {"where": "device <> 'x'"})
    assert set(results.rows["effect_summary"]["run_id"]) == {3}
    checks = {check.description: check.result.run_id for check in results.checks}
    assert checks == {"with --relevant '>=3'": 1, "with --where \"device <> 'x'\"": 4}


def test_a_check_names_only_what_differs_from_the_main_result():
    where = {"where": "participant > 0"}
    results = results_after(where, where | {"outcome": "grade"})
    assert {check.description for check in results.checks} == {"with --outcome grade"}
    assert {result.exclusions.judgements for result in results.main} == {20}


def test_a_result_stays_current_when_only_excluded_judgements_change(study):
    results_after({"where": "participant > 0"}, {})
    study.loc[0, "grade"] = 4
    study.to_csv("study.csv", index=False)
    relctx.import_judgements("study.csv", relevant=">=2")
    results = results_after()
    assert {result.run_id for result in results.main} == {1}
    assert "effects of study by device" in results.outdated
