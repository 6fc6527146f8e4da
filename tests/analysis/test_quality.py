import numpy as np
import pytest

import scorelens


def test_error_against_discard(every_pair, loaded):
    pairs, samples = every_pair(symmetric=True)
    study = loaded(samples.assign(noise=np.random.default_rng(5).random(96), blur=-samples.focus), (pairs, "matrix"))
    quality = scorelens.quality(study, fmr=0.05)
    assert quality.table.set_index("covariate").predicts_failure.to_dict()["focus"] == "yes"
    assert quality.table.set_index("covariate").predicts_failure["noise"] == "not shown"
    mated = pairs[pairs.mated]
    for point in quality.curves.query("covariate == 'focus'").itertuples():
        kept = mated[np.minimum(mated.focus, mated.focus_g) >= point.kept_from - 1e-15]
        assert (point.mated, point.fnmr) == (len(kept), (kept.score <= quality.threshold).mean())
    assert scorelens.quality(study, "blur", 0.05, lower_is_better=True).table.gain[0] == quality.table.gain[0]


def test_a_perfect_measure_gains_all(write):
    lines = [f"m{pair},m{pair},{pair},{pair}" for pair in range(100)]
    study = scorelens.load(write("\n".join(["probe,gallery,score,q", "m1,m2,0,1", *lines])))
    assert scorelens.quality(study, threshold=9.5).table[["fnmr", "fnmr_after", "gain"]].iloc[
        0
    ].tolist() == pytest.approx([0.1, 0, 1])
    assert scorelens.quality(study, threshold=9.5).table.predicts_failure[0] == "too few to tell"
