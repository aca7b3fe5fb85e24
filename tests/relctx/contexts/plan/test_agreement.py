import runpy
from dataclasses import replace
from pathlib import Path

import pytest

AGREEMENT = runpy.run_path(str(Path(__file__).with_name("agreement.py")))


@pytest.mark.parametrize("name", ["interaction", "preference, 8 features"])
def test_effects_and_a_plan_from_its_study_both_find_a_large_effect(name, here):
    study = replace(AGREEMENT["STUDIES"][name], difference=3)
    shares = AGREEMENT["compare"](study, 1, 30, here)
    assert (shares["effects"], shares["pilots"]) == (1, 1)
    assert shares["pilots, no effect"] < 1
