"""The sentences and the figures of failure prediction, fusion and the data, each against its own table."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scorelens.analysis.errors import Lacking
from scorelens.components.exhibit import exhibits
from scorelens.components.meta.titles import PREDICTORS
from scorelens.components.plotting import figure, words_of

import scorelens
from scorelens import Study

RANDOM = [f"random {seed}" for seed in range(6)]
SEARCHES = [*RANDOM, "bssr1", "london", "demo"]
RATE = r"([\d.]+)%(?: \(90% interval ([\d.]+)% to ([\d.]+)%\))?"
QUICK = {"bootstrap": 100, "confidence": 0.9}


def random_study(seed):
    """Two synthetic matchers: from nearly useless to flawless, some with ties, failures and probes without a mate."""
    random = np.random.default_rng(seed)
    size, each, lift = [(12, 2, 2), (60, 3, 1), (40, 4, 2.5), (30, 2, 9), (80, 2, 3), (25, 3, 0.3)][seed]
    subjects = np.repeat(np.arange(size + 3 * (seed % 2)), each)
    probes, gallery = [f"p{number}" for number in range(len(subjects))], [f"g{number}" for number in range(size)]
    samples = pd.DataFrame({"id": probes + gallery, "subject": [f"s{name}" for name in (*subjects, *range(size))]})
    samples["pose"] = random.choice(["front", "side", None], len(samples))
    samples["focus"] = random.random(len(samples)).round(3)
    frames = {}
    for name in "AB":
        values = random.normal(size=(len(subjects), size)) + lift * (subjects[:, None] == np.arange(size))
        values[random.random(values.shape) < 0.02 * (seed % 3)] = np.nan
        frames[name] = pd.DataFrame(values.round(1 if seed == 4 else 5), probes, gallery)
    return scorelens.load(frames, samples, probes="rows", distance=False)


@pytest.fixture(scope="module")
def named(request):
    def load(name):
        if name in RANDOM:
            return random_study(RANDOM.index(name))
        if name == "demo":
            return scorelens.subset(request.getfixturevalue("demo"), "gender=female")
        data = request.getfixturevalue("reference") / "data"
        if name == "bssr1":
            return scorelens.load(sorted(data.glob("bssr1/*.csv")), probes="columns")
        if name == "london":
            return scorelens.load(sorted(data.glob("london/*_frontal_gallery.csv")), data / "london/covariates.csv")
        return request.getfixturevalue("real")(f"voxceleb/{next(data.glob('voxceleb/*.gz')).name}")

    return load


@pytest.fixture(scope="module", params=SEARCHES)
def study(request, named):
    return named(request.param)


@pytest.fixture(scope="module", params=[1, 5])
def evaluated(request, study):
    return scorelens.meta(study, algorithm=study.algorithms[0], rank=request.param, **QUICK)


def shown(result):
    return {exhibit.name: exhibit for exhibit in exhibits(result)}


def numbers(pattern, sentence):
    match = re.search(pattern, sentence)
    assert match, sentence
    return [float(text.replace(",", "")) for text in match.groups() if text is not None]


def as_percent(*rates):
    return pytest.approx([100 * rate for rate in rates], abs=0.0501)


def listed_after(start, sentence):
    match = re.search(f"{start} (.*?)\\.(?: |$)", sentence)
    return set(re.split(", | and | or ", match[1])) if match else set()


def check_rivals(sentence, rivals, lowest_eer):
    """`rivals` has the interval of the lowest EER less each other one, by the others' names."""
    is_lower = rivals.difference_upper < 0
    is_alike = ~is_lower & (lowest_eer - rivals.difference_lower < 1.25 * lowest_eer)
    assert listed_after("shown to be lower than that of", sentence) == set(rivals.index[is_lower])
    if is_lower.any():
        assert listed_after("practically the same as that of", sentence) == set(rivals.index[is_alike])
        assert listed_after("cannot tell it from that of", sentence) == set(rivals.index[~is_lower & ~is_alike])
    else:
        assert "lowest" not in sentence
        assert ("practically the same." if is_alike.all() else "cannot tell which is best") in sentence


def test_the_trade_off(evaluated):
    sentence, probes = shown(evaluated)["mret"].finding, evaluated.predictions.table
    assert numbers(r"in ([\d,]+) of ([\d,]+) searches", sentence) == [(~probes.correct).sum(), len(probes)]
    eers = evaluated.table.set_index("predictor").drop(columns="algorithm")
    if probes.correct.all():
        assert "error rate" not in sentence
        return
    assert numbers(f"error rate of {RATE}", sentence) == as_percent(*eers.loc["weibull"])
    lowest = eers.eer[["top_score", "t_norm", "gap"]].idxmin()
    assert numbers(f"{PREDICTORS[lowest]}, has {RATE}", sentence) == as_percent(*eers.loc[lowest])
    assert (eers.eer_lower <= eers.eer).equals(eers.eer.notna())
    assert (eers.eer < eers.eer_upper).equals(eers.eer.notna())


def test_the_best_predictor_is_among_those_that_see_the_same_scores(evaluated):
    exhibit = shown(evaluated)["best"]
    eers, differences = exhibit.tables[0].frame.set_index("predictor").eer.dropna(), exhibit.tables[1].frame
    if eers.empty:
        assert exhibit.finding.startswith("Too few")
        return
    alone, _, helped = exhibit.finding.partition(" Given the scores of")
    like = eers.drop("learned", errors="ignore")
    rivals = differences[(differences.predictor == like.idxmin()) & (differences.rival != "learned")]
    assert dict(zip(rivals.rival, rivals.difference, strict=True)) == dict(like.min() - like.drop(like.idxmin()))
    check_rivals(alone, rivals.set_index(rivals.rival.map(PREDICTORS)), like.min())
    if "lowest" in alone:
        assert numbers(f"{PREDICTORS[like.idxmin()]} has the lowest EER, {RATE}", alone)[:1] == as_percent(like.min())
    else:
        assert numbers(r"from ([\d.]+)% to ([\d.]+)%", alone) == as_percent(like.min(), like.max())
    assert bool(helped) == ("learned" in eers)
    if helped:
        (row,) = differences[(differences[["predictor", "rival"]] == "learned").any(axis=1)].itertuples()
        assert {row.predictor, row.rival} == {"learned", "learned_alone"}
        assert ("shown to be lower" in helped) == (row.predictor == "learned" and row.difference_upper < 0)
        assert numbers(r"has ([\d.]+)%.* its ([\d.]+)% alone", helped) == as_percent(eers.learned, eers.learned_alone)


def test_the_decision_point(evaluated):
    exhibit, probes = shown(evaluated)["decision"], evaluated.predictions.table
    for row, is_right, verb in zip(
        exhibit.tables[0].frame.itertuples(), (True, False), ("doubted", "trusted"), strict=True
    ):
        trusted = probes.predicted_success[probes.correct == is_right]
        assert (row.trusted, row.doubted) == (trusted.sum(), (~trusted).sum())
        if len(trusted):
            count, total, *rates = numbers(f"([\\d,]+) in ([\\d,]+) are {verb}: {RATE}", exhibit.finding)
            assert (count, total) == ((trusted != is_right).sum(), len(trusted))
            assert rates == as_percent(count / total, row.lower, row.upper)
    (sentence,) = evaluated.predictions.findings
    assert numbers(r"In ([\d,]+) of ([\d,]+)", sentence) == [(~probes.predicted_success).sum(), len(probes)]


def test_the_mret_figure(evaluated):
    drawn, curves = evaluated.figure(), evaluated.curves
    lines = [trace for trace in drawn.data if "EER" in (trace.name or "")]
    assert len(lines) == max(evaluated.table.eer.notna().sum(), 1)
    names = {title: name for name, title in PREDICTORS.items()} | {"Learned, with other algorithms": "learned"}
    for trace in lines if evaluated.table.eer.notna().any() else ():
        name = names[trace.name.partition(" (")[0]]
        own = curves[curves.predictor == name]
        assert set(zip(trace.x, trace.y, strict=True)) <= set(zip(own.mrfar, own.mrmdr, strict=True))
        assert numbers(RATE, trace.name) == as_percent(evaluated.table.set_index("predictor").eer[name])
    doubted, trusted = shown(evaluated)["decision"].tables[0].frame.misjudged
    np.testing.assert_allclose([*drawn.data[-1].x, *drawn.data[-1].y], [trusted, doubted])
    (bars,) = evaluated.predictions.figure().data
    assert bars.y.sum() == np.isfinite(evaluated.predictions.table.log_hazard).sum()


def test_the_learned_predictor(evaluated):
    if evaluated.algorithms[0].predictor is None:
        with pytest.raises(scorelens.InputError, match="at least 10"):
            scorelens.reliability(evaluated)
        return
    result, probes = scorelens.reliability(evaluated), evaluated.predictions.table.sort_values("learned", kind="stable")
    to_check, referral, calibration = result.findings
    after = result.referral.iloc[(result.referral.referred_rate - 0.1).abs().argmin()]
    unsure, rest = probes[probes.learned < 0.9], probes[probes.learned > after.cut_off]
    counts = [len(unsure), len(probes), (~unsure.correct).sum(), (~probes.correct).sum()]
    assert numbers(r"gives ([\d,]+) of the ([\d,]+) .* ([\d,]+) of the ([\d,]+)", to_check) == counts
    assert numbers(r"certain (\d+)%", referral) == [round(100 - 100 * len(rest) / len(probes))]
    assert numbers(f"in {RATE} of the rest", referral) == as_percent(rest.correct.mean(), after.lower, after.upper)
    assert numbers(f"against {RATE}", referral) == as_percent(probes.correct.mean())
    bins = probes.groupby(pd.cut(probes.learned, [-1, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]), observed=True)
    gap = (bins.correct.sum() - bins.learned.sum()).abs().sum() / len(probes)
    assert numbers(r"([\d.]+) points", calibration) == as_percent(gap)
    outside = result.table.query("predicted_rate < lower or predicted_rate > upper")
    assert numbers(r"In (\d+) of (\d+)", calibration) == [len(outside), len(bins)]

    (dots,) = result.figure().data
    wanted = [bins.learned.mean(), bins.correct.mean(), result.table.upper, result.table.lower]
    np.testing.assert_allclose(
        [dots.x, dots.y, dots.y + dots.error_y.array, dots.y - dots.error_y.arrayminus], wanted, atol=1e-12
    )
    observed, bound = result.figure(referral=True).data
    rows = result.referral
    np.testing.assert_allclose([np.nan_to_num(observed.y), bound.y], [rows.wrong / rows.remaining, rows.bound])


def test_what_would_be_trusted_and_what_carries_it(evaluated):
    cards, probes, rules = shown(evaluated), evaluated.predictions.table, evaluated.rules.set_index("predictor")
    trusted = probes.learned > 0.5 if "learned" in rules.index else probes.predicted_success
    assert numbers(f"trusts {RATE}", cards["rules"].finding) == as_percent(trusted.mean())
    if trusted.any():
        assert numbers(f"{RATE} of those fail", cards["rules"].finding) == as_percent(
            1 - probes.correct[trusted].mean()
        )
    wanted = as_percent(*rules.filter(like="non_mated_trusted").loc["weibull"])
    assert numbers(f"Weibull fit would trust {RATE}", cards["rules"].finding) == wanted
    if "learned" in rules.index:
        features, finding = evaluated.features, cards["features"].finding
        assert numbers(f"EER of {RATE}", finding) == as_percent(evaluated.table.set_index("predictor").eer["learned"])
        assert numbers(f"alone is {RATE}", finding) == as_percent(features.eer_alone.min())
        assert ("is shown to do worse" in finding) == (features.rise_lower > 0).any()
        assert features.rise.between(features.rise_lower, features.rise_upper).all()


def test_the_words_follow_the_rank_and_the_level(evaluated):
    results = [evaluated, *([scorelens.reliability(evaluated)] if evaluated.algorithms[0].predictor else [])]
    words = []
    for exhibit in (exhibit for result in results for exhibit in exhibits(result)):
        words += [exhibit.finding, exhibit.caption, *exhibit.notes]
        words += [column.header for table in exhibit.tables for column in table.readable(1)]
        words += [words_of(figure(exhibit.plot.result, **exhibit.plot.options))] if exhibit.plot else []
    text = "\n".join(words)
    assert not re.search("95% interval|Intervals are 95%|nan", text)
    speaks_of_top_match = re.search(r"(right|wrong) top match|top match is (right|wrong)", text, re.IGNORECASE)
    header = shown(evaluated)["decision"].tables[0].readable()[0].header
    assert (bool(speaks_of_top_match), header) == (
        (True, "Top match") if evaluated.settings.rank == 1 else (False, "Mate")
    )


def test_the_sweep(study):
    sweep = scorelens.tail_sweep(study, **QUICK)
    (sentence,), rows = sweep.findings, sweep.table.set_index("tail")
    assert "This is the first" in sweep.notes[-1]
    np.testing.assert_array_equal([sweep.figure().data[-1].x, sweep.figure().data[-1].y], [rows.index, rows.eer])
    if rows.eer.isna().all():
        assert sweep.best_tail is None
        assert "too few" in sentence
        return
    lowest = rows.eer.idxmin()
    check_rivals(sentence, rows.drop(lowest).rename(str), rows.eer.min())
    assert sweep.best_tail == (lowest if (rows.difference_upper < 0).any() else None)
    if sweep.best_tail:
        wanted = rows.loc[lowest, ["eer", "eer_lower", "eer_upper"]]
        assert numbers(f"{lowest} has the lowest equal error rate, {RATE}", sentence) == as_percent(*wanted)
    assert numbers(f"average {RATE}", sentence) == as_percent(sweep.cross_validated_error)


def test_the_goodness_of_fit(study):
    goodness = scorelens.goodness_of_fit(study)
    groups = goodness.table.groupby("predictor", sort=False)
    for trace, (name, rows) in zip(goodness.figure().data, groups, strict=True):
        np.testing.assert_array_equal([trace.x, trace.y], [rows.expected, rows.fitted_rate])
        said = numbers(f"([\\d.]+) points for the {PREDICTORS[name]}(?:,|\\.| and)", goodness.findings[0])
        assert said == as_percent((rows.expected - rows.fitted_rate).abs().max())


def test_a_perfect_fit_lies_on_the_diagonal_however_short_the_tail():
    scores = np.random.default_rng(0).random((4000, 30))
    rows = scorelens.goodness_of_fit(Study.from_matrix(scores, range(4000), range(30), distance=False), 5).table
    # The true CDF at the i-th lowest of four scores has a beta distribution.
    medians = [stats.beta(place, 5 - place).median() for place in (1, 2, 3, 4)]
    np.testing.assert_allclose(rows.expected.unique(), medians, atol=0.006)


def test_one_probe(study):
    fits = scorelens.tail_fit(study, study.scores[0].probes.ids[0])
    (fit,), (sentence,) = fits.probes, fits.findings
    top, point = numbers(r"scores (-?[\d.]+\d|\d).*point of (-?[\d.]+\d|\d)", sentence)
    assert (top, point) == pytest.approx((fits.table.score.iloc[0], fit.decision_score), rel=1e-4)
    assert ("lies beyond" in sentence) == fit.predicted_success == (top < point if fits.distance else top > point)
    bars, _, marker = fits.figure().data
    assert (bars.customdata.sum(), *marker.x) == (len(fits.table) - 1, fit.top)


def test_the_fusion(study):
    fusion = scorelens.fusion(study, weights="equal", confidence=0.9)
    (sentence,), ranks = fusion.findings, fusion.table.drop_duplicates("algorithm").set_index("algorithm")
    correct, gains = ranks.rank1_correct, fusion.gains.set_index("algorithm")
    best = correct.iloc[1:].idxmax()
    counts = numbers(f"in ([\\d,]+) of ([\\d,]+) searches, against ([\\d,]+) for {best}, the best alone", sentence)
    assert counts == [correct.iloc[0], ranks.probes.iloc[0], correct[best]]
    gain, lower, upper = (counts[0] - counts[2]) / counts[1], gains.gain_lower[best], gains.gain_upper[best]
    assert numbers(r"is (\S+) points \(90% interval (\S+) to (\S+)\)", sentence) == as_percent(gain, lower, upper)
    assert ("to be better" in sentence, "to be worse" in sentence) == (lower > 0, upper < 0)
    assert ("cannot tell" in sentence) == (lower <= 0 <= upper and max(-lower, upper) >= 0.02)
    first_ranks = [trace.y[0] for trace in fusion.figure().data if trace.name in ranks.index]
    np.testing.assert_allclose(first_ranks, ranks.rank1_rate)


def test_a_fusion_is_set_against_an_input_on_that_inputs_searches():
    values = np.random.default_rng(0).normal(size=(2, 60, 60)) + np.multiply.outer([1.5, 9], np.eye(60))
    ids = [f"s{number}" for number in range(60)]
    frames = {"all": pd.DataFrame(values[0], ids, ids), "some": pd.DataFrame(values[1], ids, ids).iloc[:15, :20]}
    fusion = scorelens.fusion(scorelens.load(frames, probes="rows", diagonal="mated"), "z_score", weights="equal")
    assert "in 15 of 15 searches, against 15 for some, the input on which it gains least" in fusion.findings[0]
    assert "A search of some has 20 candidates, and one of the fusion 60" in fusion.notes[-1]


@pytest.mark.parametrize("name", [*SEARCHES, "voxceleb"])
def test_the_data(named, name):
    study = named(name)
    histogram, inspection = scorelens.distributions(study), scorelens.inspect(study, algorithm=study.algorithms[0])
    cells, counts = inspection.table.sum(numeric_only=True), histogram.table.drop(columns="score")
    assert numbers(r"([\d,]+) mated pairs and ([\d,]+) non", histogram.findings[0]) == [cells.mated, cells.non_mated]
    failed = cells.failed_mated + cells.failed_non_mated
    assert (f"leaves out {failed:,} failed" in histogram.findings[0]) == (failed > 0)
    for trace, (_, column) in zip(histogram.figure().data, counts.items(), strict=True):
        np.testing.assert_allclose([trace.x, trace.y], [histogram.table.score, column / column.sum()])
    for trace in inspection.figure().data:
        assert sum(trace.y) == cells[trace.name.lower().replace("-", "_").replace(" ", "_")]
    for covariate in inspection.covariates.itertuples():
        assert (f"{covariate.name} ({covariate.missing:,})" in inspection.findings[0]) == (covariate.missing > 0)
        tabulation = scorelens.tabulate(study, covariate.name)
        totals, (bars,) = tabulation.counts.iloc[:, 0], tabulation.figure().data
        values = totals.drop(["(missing)", "(others)"], errors="ignore")
        assert numbers(r"Of ([\d,]+) .*, with ([\d,]*\d)", tabulation.findings[0]) == [totals.sum(), values.max()]
        assert (f"is {values.idxmax()}, with" in tabulation.findings[0]) == ((values == values.max()).sum() == 1)
        assert list(bars.y) == list(totals)
    if name == "voxceleb":
        with pytest.raises(Lacking, match="list of trials"):
            scorelens.meta(study)


@pytest.mark.parametrize("seed", range(len(RANDOM)))
def test_the_suspects_and_the_matrix_against_the_scores_written_out(seed):
    study = random_study(seed)
    scores = study.scores[0]
    is_mated = scores.probes.subjects[:, None] == scores.gallery.subjects
    mated, non_mated = (pd.Series(scores.values[chosen]).dropna() for chosen in (is_mated, ~is_mated))
    shares = (mated < non_mated.max()).mean(), (non_mated > mated.min()).mean()
    for sentence, share in zip(scorelens.suspects(study).findings, shares, strict=True):
        assert numbers(RATE, sentence) == as_percent(share) if share else sentence.startswith("No ")
    tiles = scorelens.heat_map(study, by_subject=False)
    assert numbers(r"(\d+) probes against (\d+)", tiles.findings[0]) == list(scores.values.shape)
    np.testing.assert_allclose(tiles.figure().data[0].z, scores.values, rtol=1e-6)
