"""Each figure's traces, against the tables of its result."""

import numpy as np
import pytest
from scipy.special import ndtr

RATE_AT = {"probit": (ndtr, ndtr), "log": (lambda x: 10**x,) * 2, "roc": (lambda x: 10**x, lambda y: 1 - y)}


def bars(trace):
    """Each dot, and the ends of its bar."""
    return np.transpose([trace.x, trace.x - trace.error_x.arrayminus, trace.x + trace.error_x.array])


def rows_of(table, name):
    """Those of the partition or else of the algorithm that a trace is named for."""
    if name in table.partition.tolist():
        return table[table.partition == name]
    own = table[table.algorithm == name]
    return own[own.partition == own.partition.iloc[0]]


def assert_among(points, wanted):
    distances = np.abs(np.asarray(points)[:, None] - np.nan_to_num(np.asarray(wanted, float))).max(axis=2)
    assert distances.min(axis=1).max() < 1e-9


@pytest.mark.parametrize("scale", RATE_AT)
def test_the_trade_off(results, scale):
    for rates in results("verify"):
        traces, (x, y) = rates.figure(scale).data, RATE_AT[scale]
        assert len(traces) == 3 * (
            len(rates.algorithms[0].partitions) or 1 if len(rates.algorithms) == 1 else len(rates.algorithms)
        )
        for band, curve, marker in zip(traces[::3], traces[1::3], traces[2::3], strict=True):
            points = np.transpose([x(curve.x), y(curve.y)])
            assert_among(points[:: len(points) // 40 + 1], rows_of(rates.curves, curve.name)[["fmr", "fnmr"]])
            assert_among(np.transpose([x(marker.x), y(marker.y)]), rows_of(rates.points, curve.name)[["fmr", "fnmr"]])
            upper, lower = np.split(y(band.y), 2)
            fnmr = np.interp(
                np.split(x(band.x), 2)[0], *rows_of(rates.curves, curve.name)[["fmr", "fnmr"]][::-1].T.to_numpy()
            )
            assert (lower[::-1] - 1e-9 <= fnmr).all()
            assert (fnmr <= upper + 1e-9).all()


def test_rates_by_threshold(results):
    for rates in results("verify"):
        drawn, curves = rates.figure("threshold"), rates.curves
        for trace, rate in zip(drawn.data, ["fnmr", "fmr"] * len(drawn.data), strict=False):
            rows = rows_of(curves[curves.algorithm == rates.algorithms[0].name], trace.name)
            if len(trace.x):
                assert_among(
                    np.transpose([trace.x, 10**trace.y])[::20], rows[["threshold", rate]].replace(np.inf, np.nan)
                )
        assert [shape.x0 for shape in drawn.layout.shapes] == rates.table.threshold[:1].dropna().tolist()


def test_searches(results):
    for ranks in results("identify"):
        for trace in ranks.figure().data:
            assert_among(np.transpose([trace.x, trace.y]), rows_of(ranks.curves, trace.name)[["rank", "rate"]])
        traces = ranks.figure(open_set=True).data
        for curve, marker in zip(traces[::2], traces[1::2], strict=True):
            for trace, table in ((curve, ranks.open_set_curves), (marker, ranks.open_set)):
                assert_among(np.transpose([10**trace.x, trace.y]), rows_of(table, curve.name)[["fpir", "fnir"]])


@pytest.mark.parametrize("kind", ["fnmr", "fmr"])
def test_groups(results, kind):
    for rates in results("groups"):
        drawn = rates.figure(kind)
        rows = rates.table.set_index("group")[[kind, f"{kind}_lower", f"{kind}_upper"]]
        assert sum(len(trace.x) for trace in drawn.data) == len(rows)
        for trace in (trace for trace in drawn.data if len(trace.x)):
            names = [drawn.layout.yaxis.ticktext[place] for place in trace.y]
            np.testing.assert_allclose(bars(trace), rows.loc[names], atol=1e-12)
        assert drawn.layout.shapes[0].x0 == rates.overall[kind]
        assert rows[kind].max() <= drawn.layout.xaxis.range[1]


def test_the_fmr_between_groups(results):
    for between in (rates.between for rates in results("groups") if rates.between):
        drawn = between.figure()
        (without, logs), names = (trace.z for trace in drawn.data), drawn.layout.yaxis.ticktext
        for cell in between.table.itertuples():
            place = names.index(cell.probe_group), names.index(cell.gallery_group)
            assert (10 ** logs[place] if cell.fmr else without[place]) == pytest.approx(cell.fmr)


def test_differences(results):
    for comparison in results("compare"):
        for trace, (measure, rows) in zip(
            comparison.figure().data, comparison.table.groupby("measure", sort=False), strict=True
        ):
            wanted = 100 * rows[["difference", "difference_lower", "difference_upper"]].to_numpy()
            np.testing.assert_allclose(bars(trace), -wanted[:, [0, 2, 1]] if measure == "rank1" else wanted, atol=1e-9)
        disagreement = comparison.comparisons[0].disagreement
        _, first, second = disagreement.figure().data
        for trace, count in ((first, disagreement.counts["only_first"]), (second, disagreement.counts["only_second"])):
            assert trace.name.endswith(f"{count:,})")
            assert len(trace.x) == min(count, 800)


def test_conditions(results):
    for rates in results("conditions"):
        for trace, (name, rows) in zip(rates.figure().data, rates.table.groupby("algorithm", sort=False), strict=True):
            assert trace.name == name
            np.testing.assert_allclose(bars(trace), rows[["rate", "lower", "upper"]], atol=1e-12)


def test_error_against_discard(results):
    for discards in results("quality"):
        *curves, random, ideal = discards.figure().data
        for trace in curves:
            rows = discards.curves[discards.curves.covariate == trace.name]
            assert_among(np.transpose([trace.x, trace.y]), rows[["discarded", "fnmr"]])
            assert trace.y[0] == pytest.approx(random.y[0])
            shown = trace.x <= ideal.x[-1]
            # The guide is drawn in straight pieces.
            assert (trace.y[shown] >= np.interp(trace.x[shown], ideal.x, ideal.y) - 1e-3).all()
