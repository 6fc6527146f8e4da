import pytest
from scorelens.analysis.demo.definition import Definition
from scorelens.components.serving import prepare_demo
from scorelens.server import demo
from scorelens.server.accounts import DEMO_USER, LOCAL_USER
from scorelens.server.workspace import Workspace

from tests.support.client import User
from tests.support.forked_server import killed_afterwards


@pytest.mark.slow
def test_a_users_demo_shows_what_was_computed_ahead_and_a_restart_computes_nothing(workspace, wait_until, monkeypatch):
    whole = Definition.read()
    smaller = {
        "formula": "verified ~ partition + race + (1|subject)",
        "subjects_by_images": [20, 20, 20, 20],
        "rates": {"Matcher A": whole.rates["Matcher A"]},
    }
    monkeypatch.setattr(Definition, "read", lambda: whole.model_copy(update=smaller))

    def jobs(owner):
        return [tuple(row) for row in workspace.database.run("SELECT state, run FROM jobs WHERE owner = ?", owner)]

    prepare_demo(workspace)
    wait_until(lambda: not demo.original(workspace).jobs.any_under_way())
    prepared = jobs(DEMO_USER)
    assert [state for state, _ in prepared] == ["done", "done"]
    prepare_demo(Workspace(workspace.folder))
    assert jobs(DEMO_USER) == prepared

    with killed_afterwards(workspace.folder) as link:  # another process, which has nothing in memory
        user = User(link)
        study = user.call("open-demo", "/").partition("/studies/")[2][:12]
        assert "2,000 resamples" in user.page(f"/studies/{study}/covariates")
        assert "Download the report" in user.page(f"/studies/{study}/report")
        assert "Use the ticked terms" in user.page(f"/studies/{study}/covariates?covariates_tab=selection")
        assert jobs(LOCAL_USER) == []
        assert '"poll"' in user.page(f"/studies/{study}/covariates?seed=7")  # other settings are computed anew
