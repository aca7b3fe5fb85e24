from dataclasses import replace

import pytest

from scripts.simulations.plan import STUDIES, compare


@pytest.mark.parametrize("name", ["interaction", "preference, 8 features"])
def test_effects_and_a_plan_from_its_study_both_find_a_large_effect(name, here):
    study = replace(STUDIES[name], difference=3)
    shares = compare(study, 1, 30, here)
    assert (shares["effects"], shares["pilots"]) == (1, 1)
    assert shares["pilots, no effect"] < 1
