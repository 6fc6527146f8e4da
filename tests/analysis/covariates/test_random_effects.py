import numpy as np
import pytest

import scorelens


def test_random_effects_find_the_hard_subjects(simulated):
    data = simulated(lambda d: d.a + d.luck * (d.partition == "Ugly"), each=60)
    effects = scorelens.fit_glmm("verified ~ partition + a + (1|subject)", data).random_effects()
    within = effects.by_partition
    assert ((within.sd_lower < [1, 2]) & (within.sd_upper > [1, 2])).all()
    assert (within.ratio * within.mean_log_odds.abs()).tolist() == pytest.approx([effects.table.sd[0]] * 2)
    truth = 1.5 * data.groupby("subject").luck.first()[effects.levels.level.astype(int)].to_numpy()
    assert effects.levels.effect.is_monotonic_increasing
    assert np.corrcoef(truth, effects.levels.effect)[0, 1] > 0.95


def test_intervals_of_subjects_effects_cover_them(simulated):
    data = simulated(lambda d: 0.5 * d.a)
    levels = scorelens.fit_glmm("verified ~ a + (1|subject)", data).random_effects().levels
    truth = data.groupby("subject").luck.first()[levels.level.astype(int)].to_numpy()
    assert ((levels.effect_lower < truth) & (truth < levels.effect_upper)).mean() == pytest.approx(0.95, abs=0.03)
