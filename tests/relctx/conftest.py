import pytest

from relctx.contexts.impact import analysis as impact


@pytest.fixture
def shuffles_as_asked(monkeypatch):
    """For a test that reads no verdict of `impact`, which otherwise makes 20 shuffles a context."""
    monkeypatch.setattr(impact, "least_shuffles", lambda tests: 1)
