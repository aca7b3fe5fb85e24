import pytest

from relctx.contexts.protocol.folds import Settings
from relctx.contexts.protocol.start_up import min_tasks_per_process, starting_workers_early
from relctx.parallel import Workers
from relctx.parallel.local import LocalPool


@pytest.mark.parametrize(
    ("jobs", "judgements", "starts"), [(2, 1000, True), (2, 999, False), (1, 10**6, False)]
)
def test_workers_that_start_early_are_worth_fewer_tasks(monkeypatch, jobs, judgements, starts):
    submitted = []
    monkeypatch.setattr(LocalPool, "submit", lambda *arguments: submitted.append(arguments))
    with starting_workers_early(Workers(jobs), judgements):
        assert min_tasks_per_process(200, Settings()) == (1 if starts else 10)
    assert len(submitted) == (2 if starts else 0)
    assert min_tasks_per_process(200, Settings()) == 10
