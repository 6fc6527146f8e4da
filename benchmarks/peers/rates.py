"""Error rates and their bootstrap, beside score-analysis."""

from collections.abc import Iterator

import numpy as np

import scorelens

from ..support.timing import Row, seconds
from .environment import run_python

SIDE = 5_000
TARGETS = [1e-4, 1e-3, 1e-2]
RESAMPLED_TARGET = 1e-3


def rows() -> Iterator[Row]:
    values = np.random.default_rng(0).standard_normal((SIDE, SIDE), np.float32)
    values[np.diag_indices(SIDE)] += 4

    def study() -> scorelens.Study:
        return scorelens.Study.from_matrix(values, range(SIDE), range(SIDE))

    peer = run_python("score_analysis_rates.py", RESAMPLED_TARGET, values=values, targets=TARGETS)
    table = scorelens.verify(study(), TARGETS).table
    # The peer interpolates between scores, which can move a rate by one mated pair.
    np.testing.assert_allclose([table["eer"][0], *table["fnmr"]], [peer["eer"], *peer["fnmr"]], atol=1.01 / SIDE)
    ours = seconds(lambda: scorelens.verify(study(), TARGETS).table)
    yield Row("EER and operating points, 5,000 × 5,000", "score-analysis", ours, peer["seconds"], 25)
    ours = seconds(lambda: scorelens.verify(study(), RESAMPLED_TARGET, bootstrap=1_000).table, 3)
    yield Row("1,000 resamples of an operating point", "one of score-analysis", ours, peer["replicate_seconds"], 3)
