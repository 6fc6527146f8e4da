"""Studies whose error rates are shown: four large ones, and small random ones."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError

LARGE = [pytest.param(name, marks=pytest.mark.slow) for name in ("london", "voxceleb", "bssr1", "demo")]


def random_study(seed):
    """With ties, failures, missing values, and groups, partitions and algorithms that may or may not differ."""
    random = np.random.default_rng(seed)
    subjects, algorithms = random.choice([6, 14, 40, 90]), 1 + seed % 3
    owners = np.repeat(np.arange(subjects), random.integers(2, 6, subjects))
    samples = pd.DataFrame({"id": [f"i{number}" for number in range(len(owners))], "subject": owners})
    samples["site"] = random.choice(["north", "south", "east"], subjects, p=[0.5, 0.4, 0.1])[owners]
    samples["light"] = random.choice(["day", "dark"], len(owners))
    samples["focus"] = np.where(random.random(len(owners)) < 0.1 * (seed % 2), np.nan, random.random(len(owners)))
    is_gallery = ~samples.duplicated("subject")
    pairs = samples[~is_gallery].merge(samples[is_gallery], how="cross", suffixes=("", "_g"))
    is_mated, gap = pairs.subject == pairs.subject_g, random.choice([0, 1.5])
    lift = random.uniform(1.5, 5) + gap * (np.minimum(pairs.focus, pairs.focus_g).fillna(0.3) - (pairs.site == "south"))
    lists = {}
    for name in "ABC"[:algorithms]:
        scores = (random.normal(size=len(pairs)) + is_mated * (lift + random.choice([0, 1]))).round(
            random.choice([1, 6])
        )
        scores[random.random(len(pairs)) < 0.01 * (seed % 4 == 0)] = np.nan
        lists[name] = pd.DataFrame({"probe": pairs.id, "gallery": pairs.id_g, "score": scores})
        if seed % 5 < 2:
            lists[name]["partition"] = np.array(["dev", "one", "two"])[pairs.subject % 3]
    return scorelens.load(lists, samples)


def settings_for(seed):
    points = [{"fmr": 0.05}, {"fnmr": 0.2}, {"threshold": 1.75}, {"fmr": 0.001}]
    settings = points[seed % 4] | {"confidence": 0.9 if seed % 3 == 1 else 0.95}
    return settings | {"set_on": "dev"} if seed % 5 == 0 else settings


@pytest.fixture(scope="module", params=[*range(12), *LARGE])
def results(request):
    """Gives an analysis's results on one study: none if the study cannot support it."""
    fixture, settings, groupings = request.getfixturevalue, {}, [()]
    if request.param == "london":
        folder = fixture("reference") / "data/london"
        names = [folder / f"{name}_smiling_x_neutral.csv" for name in ("dlib_resnet", "lbp")]
        study, groupings = scorelens.load(names, folder / "covariates.csv"), ["gender", "ethnicity", "pose"]
    elif request.param == "voxceleb":
        study, groupings = fixture("real")("voxceleb/resnetse34v2_H-eval_scores.csv.gz"), ["Gender", "Nationality"]
    elif request.param == "bssr1":
        folder = fixture("reference") / "data/bssr1"
        study = scorelens.load([folder / "face-C.csv", folder / "finger-left.csv"], probes="columns")
    elif request.param == "demo":
        study = fixture("demo")
    else:
        study, settings, groupings = random_study(request.param), settings_for(request.param), ["site", "light"]

    @cache
    def of(analysis):
        own = (
            {"without_mates": True, "confidence": settings.get("confidence", 0.95)}
            if analysis == "identify"
            else settings
        )
        runs = [{"by": by} for by in groupings] if analysis == "groups" else [{}]
        try:
            return [getattr(scorelens, analysis)(study, bootstrap=60, **own, **run) for run in runs]
        except InputError as reason:
            assert any(words in str(reason) for words in ("needs two", "no covariate", "not a search"))
            return []

    return of
