import pytest

import scorelens
from scorelens import InputError


@pytest.mark.parametrize(("share", "counts"), [(0.1, "1 and 7"), (0.9, "7 and 1")])
def test_a_share_that_leaves_too_few_subjects_is_named(album, tmp_path, share, counts):
    with pytest.raises(InputError, match=f"share of {share} gives them {counts}. Choose a share nearer"):
        scorelens.match(album, tmp_path / "study", training_share=share)
