"""Changes that are made at the same time."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from scorelens.analysis.study.covariates import Band
from scorelens.analysis.study.filters import Filter
from scorelens.server.accounts import LOCAL_USER

from scorelens import InputError
from tests.support.client import callback_body, owners_client


def test_two_editors_who_each_add_ten_conditions_end_with_twenty(app, study):
    output, callback = next(item for item in app.callback_map.items() if "filter-problem" in item[0])
    values = {"filter-column": "focus", "address": f"/studies/{study.entry.id}/data"}

    def add_ten(editor):
        client = owners_client(app)
        for number in range(10):
            body = callback_body(output, callback, lambda name, prop: values.get(name, 1), "add")
            entered = {"test": "<", "values": str(100 * editor + number)}
            body["state"][0] = [{"id": {"filter": key}, "property": "value", "value": entered[key]} for key in entered]
            assert "panel-address" in client.post("/_dash-update-component", json=body).text

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(add_ten, (1, 2)))
    assert sorted(map(str, study.spec.filters)) == [f"focus < {end}" for end in (*range(100, 110), *range(200, 210))]


def test_changes_of_different_kinds_are_all_kept_in_the_study_and_its_draft(study):
    old, new = Filter.parse("focus<5"), Filter.parse("focus<6")
    study.add_filter(old)
    study.save_draft(study.draft)
    changes = [
        (study.remove_filter, old),
        (study.add_filter, new),
        (study.add_filter, new),
        (study.rename, "Renamed"),
        (study.set_band, Band.typed("focus", "0.5", "")),
    ]
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda change: change[0](change[1]), changes))
    for spec in (study.spec, study.draft):
        assert (spec.filters, spec.name, len(spec.bands)) == ((new,), "Renamed", 1)


def test_a_request_that_began_before_the_study_was_opened_sees_its_files(workspace, upload, examples):
    study_id, _ = upload("matrix.csv", (examples / "matrix.csv").read_bytes())
    early, other = (workspace.open(LOCAL_USER, study_id) for _ in range(2))
    other.publish(other.draft)
    assert early.draft.file_names == ["matrix.csv"]


def test_a_change_does_not_bring_back_a_deleted_studys_folder(study):
    draft = study.draft
    study.delete()
    with pytest.raises(InputError, match="just been deleted"):
        study.save_draft(draft)
    assert not study.folder.exists()
