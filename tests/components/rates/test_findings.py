"""Each claim of a sentence, against the table that stands beside it."""

import re

import numpy as np
import pytest
from scorelens.components.exhibit import exhibits

NUMBER = r"\d+(?:\.\d+)?%"
# A rate, the words after it, and its interval.
RATE = re.compile(rf"({NUMBER})([^%(]*?) \((?:{NUMBER} interval )?({NUMBER}) to ({NUMBER})\)")
WORDS = {"fnmr": "FNMR", "fmr": "FMR", "eer": "EER", "rank1": "rank-1 accuracy"}


def shows(text, value):
    """Whether a percentage is the value, to the digits that it has."""
    return abs(float(text[:-1]) - 100 * value) <= 0.5001 * 10.0 ** -len(text[:-1].partition(".")[2])


def assert_states(stated, row, name, mirrored=False):
    values = row[name], row[f"{name}_lower"], row[f"{name}_upper"]
    values = (1 - values[0], 1 - values[2], 1 - values[1]) if mirrored else values
    assert all(map(shows, (stated[0], *stated[2:]), values)), (stated, values)


@pytest.mark.parametrize("analysis", ["verify", "identify", "groups", "compare", "conditions", "quality"])
def test_all_that_is_shown_has_the_chosen_level_and_no_missing_number(results, analysis):
    for result in results(analysis):
        texts = [repr(result), *(f"{each.caption} {each.method}" for each in exhibits(result))]
        levels = re.findall(r"(\d+)% interval|Intervals are (\d+)%", " ".join(texts))
        assert {int("".join(level)) for level in levels} == {round(100 * result.settings.confidence)}
        assert not re.search(r"\b(nan|inf|None)\b|–%|– to", " ".join(result.findings))


def test_verification(results):
    for rates in results("verify"):
        lead, crossing = rates.findings
        name = re.search(r", (?:at the [^,]*, )?(.+?) (?:verifies|accepts)", lead)[1]
        rows = rates.table[rates.table.algorithm == name].set_index("partition")
        for stated in RATE.findall(lead):
            if stated[1].startswith(" in "):
                assert stated[1][4:] != rates.settings.set_on
                row, is_fmr = rows.loc[stated[1][4:]], "It accepts" in lead
            else:
                row, is_fmr = rows.iloc[0], "non-mated" in stated[1]
            assert_states(stated, row, "fmr" if is_fmr else "fnmr", mirrored=not is_fmr)
        # No rate is left without its interval, but for the target.
        assert len(re.findall(NUMBER, RATE.sub("", lead))) == ("target" in lead)
        if rates.settings.set_on or rows.false_matches.iloc[0] < 10:
            assert "of non-mated" in lead
        if "No other algorithm errs less" in lead:
            free = "fmr" if rates.settings.fnmr else "fnmr"
            assert rows[free].iloc[0] == rates.table.drop_duplicates("algorithm")[free].min()
        assert_states(*RATE.findall(crossing), rates.table.iloc[0], "eer")


def test_searches(results):
    for ranks in results("identify"):
        closed, opened = ranks.findings
        name, right, searches = re.match(r"(.+) ranks the mate first in ([\d,]+) of ([\d,]+)", closed).groups()
        row = ranks.table[ranks.table.algorithm == name].iloc[0].rename({"rank1_rate": "rank1"})
        assert (right, searches) == (f"{row.rank1_correct:,}", f"{row.probes:,}")
        assert_states(*RATE.findall(closed), row, "rank1")
        point = ranks.open_set[ranks.open_set.algorithm == re.search(r"\), (.+) misses", opened)[1]].iloc[0]
        for stated, rate in zip(RATE.findall(opened), ("fpir", "fnir"), strict=True):
            assert_states(stated, point, rate)


@pytest.mark.parametrize("kind", ["fnmr", "fmr"])
def test_groups(results, kind):
    for rates in results("groups"):
        (sentence,) = (each.finding for each in exhibits(rates) if each.name == f"group-{kind}")
        rows, pairs = rates.table.set_index("group"), rates.differences.query("measure == @kind")
        if pairs.empty:
            assert rows[kind].count() < 2 or "nothing to compare" in sentence
            continue
        compared = rows.loc[list({*pairs.higher, *pairs.lower}), kind]
        assert ("among groups of at least 10" in sentence) == (len(compared) < rows[kind].count())
        named = [stated[1].removeprefix(" for ") for stated in RATE.findall(sentence)]
        for name, stated in zip(named, RATE.findall(sentence), strict=True):
            if name == " in every group":
                assert all(shows(stated[0], rate) for rate in compared)
            else:
                assert_states(stated, rows.loc[name], kind)
        outcomes = [words in sentence for words in ("more than chance", "are alike", "cannot tell")]
        widest = rates.inequity.set_index(["measure", "summary"]).loc[kind, "max_over_min"]
        assert sum(outcomes) == 1
        assert outcomes[0] == pairs.differs.any() == (widest.value_lower > 1)
        if outcomes[0]:
            pair, (high, low) = pairs.set_index(["higher", "lower"]).loc[tuple(named[:2])], rows.loc[named[:2]].iloc
            assert pair.ratio_lower == widest.value_lower
            assert f"at least {pair.ratio_lower:.2f} times" in sentence or pair.ratio_lower < 1.01
            assert high[f"{kind}_lower"] > low[f"{kind}_lower"]
            assert high[f"{kind}_upper"] > low[f"{kind}_upper"]
            assert compared.max() in rows.loc[named, kind].tolist()
        elif len(named) == 2:
            assert rows.loc[named, kind].tolist() == [compared.min(), compared.max()]
        if "factor of 1.25" in sentence:
            assert widest.value_upper < 1.25
        if room := re.search(r"up to ([\d.]+) times", sentence):
            assert float(room[1]) == pytest.approx(widest.value_upper, abs=0.005)


def test_pairs_within_and_between_groups(results):
    for between in (rates.between for rates in results("groups") if rates.between):
        pooled, cells = between.pooled.set_index("pairs"), between.table
        for stated in RATE.findall(between.findings[0]):
            assert_states(stated, pooled.loc[stated[1].strip()], "fmr")
        within = cells[cells.probe_group == cells.gallery_group]
        assert pooled.loc["within a group", "false_matches"] == within.false_matches.sum()
        assert pooled.non_mated.sum() == cells.non_mated.sum()


def test_comparisons(results):
    for comparison in results("compare"):
        for pair in comparison.comparisons:
            for row in pair.differences.itertuples():
                assert row.difference_lower <= row.difference <= row.difference_upper
                (sentence,) = (part for part in re.split(r"\. (?=[A-Z])", pair.verdict) if WORDS[row.measure] in part)
                reach = max(-row.difference_lower, row.difference_upper)
                if row.difference_lower > 0 or row.difference_upper < 0:
                    winner = pair.first if (row.difference > 0) == (row.measure == "rank1") else pair.second
                    name, words = re.escape(winner), WORDS[row.measure]
                    assert re.search(rf"^{name} is better than|{name} (has )?the better [^.:]*{words}", sentence)
                elif "are alike" in sentence:
                    assert reach < (0.02 if row.measure == "rank1" else 0.25 * min(row.first_rate, row.second_rate))
                else:
                    assert "cannot be told apart" in sentence
                    room = re.search(rf"([\d.]+) points in {WORDS[row.measure]}", sentence)[1]
                    assert float(room) == pytest.approx(100 * reach, rel=0.005)
        if best := re.match("(.+) is better than each", comparison.verdict):
            own = comparison.table.query("first == @best[1] or second == @best[1]")
            assert own.groupby(["first", "second"]).better.agg(lambda names: set(names.dropna()) == {best[1]}).all()


def test_conditions(results):
    for rates in results("conditions"):
        (sentence,), rows = rates.findings, rates.table
        own = rows[rows.algorithm == rates.best]
        own = own[own.subjects >= 10] if "at least 10 subjects" in sentence else own
        stated = RATE.findall(sentence)
        assert shows(stated[0][0], own.rate.min())
        assert shows(stated[-1][0], own.rate.max())
        for (_, _, lower, upper), rate in zip(stated, (own.rate.min(), own.rate.max()), strict=False):
            assert shows(lower, own.lower[own.rate == rate].min())
            assert shows(upper, own.upper[own.rate == rate].max())
        if rows.algorithm.nunique() > 1:
            assert ("Shown to verify more" in sentence) == (rows.lead_lower > 0).any()
            assert ("most at every level" in sentence) == (rows.lead_upper.max() < 0)
            assert ("cannot tell" in sentence) == (rows.lead_lower.max() <= 0 and rows.lead_upper.max() >= 0.02)


def test_quality(results):
    for discards in results("quality"):
        (sentence,), rows = discards.findings, discards.table.set_index("covariate")
        row = rows.loc[re.search("by (.+?) takes", sentence)[1]]
        for stated, rate in zip(RATE.findall(sentence)[:2], ("fnmr", "fnmr_after"), strict=True):
            assert_states(stated, row, rate)
        assert ("It predicts failure:" in sentence) == (row.gain_lower > 0) == (rows.gain_lower > 0).any()
        assert ("the other way round" in sentence) == (rows.gain_upper < 0).any()
        if not np.isnan(row.gain):
            assert row.gain_lower <= row.gain <= row.gain_upper + 1e-12
            assert f"{row.gain:.0%} ({row.gain_lower:.0%} to {row.gain_upper:.0%})" in sentence
