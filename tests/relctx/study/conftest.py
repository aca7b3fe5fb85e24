import pytest

from relctx.report import writing
from relctx.report.findings import study_findings


@pytest.fixture
def without_writing(monkeypatch):
    """A run gives its findings, but spends no time on a report that the test does not read."""

    def findings(description, folder, *, db, force):
        return study_findings(description, db=db)

    monkeypatch.setattr(writing, "write_study", findings)
