import pytest

import scorelens


def test_the_demo_has_the_design_of_gbu(demo, pairs):
    cells = scorelens.inspect(demo).table
    assert (len(demo.subjects), len(cells), demo.partitions) == (437, 9, ["Good", "Bad", "Ugly"])
    assert cells[["probes", "gallery", "mated"]].drop_duplicates().to_numpy().tolist() == [[1085, 1085, 3297]]
    assert pairs.groupby("partition").verified.mean().tolist() == pytest.approx([0.98, 0.80, 0.15], abs=0.015)
    assert pairs.groupby("probe_setting").probe_location.nunique().to_dict() == {"Indoor": 7, "Outdoor": 3}


def test_the_demo_is_called_synthetic_everywhere(demo, fit):
    analyses = (scorelens.inspect, scorelens.verify, scorelens.identify, scorelens.predict, scorelens.meta)
    for result in (
        *(analysis(demo) for analysis in analyses),
        fit,
        fit.strata(0),
        fit.means("race", bootstrap=0),
        fit.contour("focus"),
    ):
        assert "These data are synthetic." in result.notes
        assert "synthetic" in result.figure().layout.title.text
