import pytest


@pytest.fixture
def copied_warehouses():
    """The tests of this folder create their warehouses as users do."""
