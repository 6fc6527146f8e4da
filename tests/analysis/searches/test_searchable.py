import pytest

import scorelens

VOXCELEB = "voxceleb/resnetse34v2_H-eval_scores.csv.gz"


def test_voxceleb_is_a_trial_list(real):
    assert round(scorelens.verify(real(VOXCELEB)).table.eer[0], 4) == 0.0240
    by_video = scorelens.mated_pairs(real(VOXCELEB)).groupby("same_video").verified.mean()
    assert by_video.round(2).tolist() == [0.81, 0.99]
    for analysis in (scorelens.identify, scorelens.predict, scorelens.meta):
        with pytest.raises(scorelens.InputError, match="list of trials and not a search"):
            analysis(real(VOXCELEB))
