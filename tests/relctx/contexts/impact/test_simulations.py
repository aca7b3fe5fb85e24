"""A small version of scripts/simulations/impact.py."""

import pytest

from scripts.simulations import impact as simulation


@pytest.mark.usefixtures("shuffles_as_asked")
def test_contexts_without_an_effect_are_seldom_rejected():
    """The p-values are read before any correction, for which 19 shuffles give an exact test."""
    found = simulation.simulate((simulation.Scenario(None, repeats=5), 1, 0))
    assert list(found["context"]) == list(simulation.NULL_CONTEXTS)
    assert (found["p_value"] <= 0.05).sum() <= 2
    assert found["p_value"].mean() > 0.2


def test_opposite_effects_are_found():
    found = simulation.simulate((simulation.Scenario(simulation.STRONG, repeats=5), 1, 0))
    assert found["significant"].all()
