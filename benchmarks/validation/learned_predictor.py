"""The EER of the predictor that is learned from one matcher alone, as the mean over ten seeds of the folds.

uv run python -m benchmarks.validation.learned_predictor [FOLDER]

The synthetic matchers come first. FOLDER has the reference data's bssr1 and london.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scorelens.analysis.meta.features import GALLERY_SIDE

import scorelens
from tests.support.simulated_matchers import MATCHERS, Gallery, searches

SEEDS, SUBJECTS, EACH = 10, 300, 4


def studies(folders: list[str]) -> Iterator[tuple[str, scorelens.Study]]:
    whose, random = np.arange(SUBJECTS).repeat(EACH), np.random.default_rng(0)
    for matcher in MATCHERS:
        scores = searches(matcher, Gallery.of(SUBJECTS, random), whose, random)
        yield f"synthetic, {matcher}", scorelens.Study.from_matrix(scores, whose.tolist(), range(SUBJECTS))
    for folder in map(Path, folders):
        for path in sorted(folder.glob("bssr1/*.csv")):
            yield path.stem, scorelens.load(path, probes="columns")
        for path in sorted(folder.glob("london/*_frontal_gallery.csv")):
            yield path.stem, scorelens.load(path, folder / "london/covariates.csv")


def eers(study: scorelens.Study) -> dict[Any, Any]:
    evaluations = [scorelens.meta(study, seed=seed) for seed in range(SEEDS)]
    table = pd.concat(each.table.set_index("predictor")["eer"] for each in evaluations)
    without = [each.features.set_index("feature")["eer_without"][GALLERY_SIDE] for each in evaluations]
    means, learned = table.groupby("predictor").mean()[["libmr", "gap", "learned"]], table["learned"]
    return {**means, "lowest": learned.min(), "highest": learned.max(), "without gallery": np.mean(without)}


if __name__ == "__main__":
    print((100 * pd.DataFrame({name: eers(study) for name, study in studies(sys.argv[1:])}).T).round(2).to_string())
