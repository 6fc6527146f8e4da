"""Changes that are made at the same time."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest
from scorelens.analysis.progress import Watcher, watched_by
from scorelens.analysis.study.covariates import Band
from scorelens.analysis.study.filters import Filter
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.cache import CACHE
from scorelens.server.turns import Cancelled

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


def test_a_change_that_is_cancelled_at_any_step_is_not_half_made(workspace, upload):
    """A masked matrix is counted block by block, so even its summary can be cancelled."""

    class Impatient(Watcher):
        steps_left = 0

        def checkpoint(self):
            self.steps_left -= 1
            if self.steps_left < 0:
                raise Cancelled

    study_id, _ = upload("s.csv", b",a1,b1,c1\na2,9,1,2\nb2,2,8,1\nc2,1,3,7\n")
    upload("mask.csv", b",a1,b1,c1\na2,1,,0\nb2,0,1,0\nc2,0,0,1\n", study_id)
    study = workspace.open(LOCAL_USER, study_id)
    study.publish(study.draft)
    assert study.load().scores[0].cells.not_compared == 1
    for steps in count():
        CACHE.forget(study_id)
        with suppress(Cancelled), watched_by(watcher := Impatient()):
            watcher.steps_left = steps
            study.add_filter(Filter.parse("subject!=c1"))
            break
        assert study.spec.filters == ()
    assert steps > 1
    assert workspace.open(LOCAL_USER, study_id).entry.summary.endswith("a subset")


def test_a_study_that_another_window_has_deleted_leaves_the_list(app, client, study):
    body = callback_body("study-list.children", app.callback_map["study-list.children"], lambda *_: 1, study.entry.id)
    study.delete()
    answer = client.post("/_dash-update-component", json=body)
    assert answer.json["response"] == {"study-list": {"children": None}}
