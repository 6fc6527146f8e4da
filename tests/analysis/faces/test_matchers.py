import numpy as np
import pytest
from PIL import Image
from scorelens.analysis.faces import chips
from scorelens.analysis.faces.matchers import LocalRegionPCA
from scorelens.analysis.study.embeddings import Embeddings

import scorelens
from tests.support.photographs import accuracy, with_side_light

PROBES = "expression=smiling"


def test_pca_is_equation_4_on_subjects_that_did_not_train_it(album, tmp_path, command):
    command("match", album, "--matcher", "pca", "--out", tmp_path / "study")
    (scores,) = scorelens.load(tmp_path / "study/study.toml").scores
    tested = {name.split("/")[0] for name in scores.probes.ids}

    def columns(paths):
        return np.array([np.asarray(Image.open(path), float)[chips.OVAL] for path in paths]).T

    training = columns(path for path in album.glob("*/*") if path.parent.name not in tested)
    mean = training.mean(axis=1, keepdims=True)
    components = np.linalg.svd(training - mean, full_matrices=False)[0][:, :11].T
    projected = components @ (columns(album / name for name in scores.probes.ids) - mean)
    assert (len(tested), training.shape[1]) == (4, 12)
    np.testing.assert_allclose(
        scores.values, -np.linalg.norm(projected[:, :, None] - projected[:, None], axis=0), rtol=1e-6, atol=1e-3
    )


def test_lrpca_is_a_correlation_of_whitened_and_weighted_regions(album):
    faces = np.array([np.asarray(Image.open(path)) for path in sorted(album.glob("*/*"))])
    matcher = LocalRegionPCA.trained(faces[:12], np.arange(12) // 3)
    both = matcher.vectors(faces[12:])
    assert (len(matcher.spaces), both.shape[1]) == (14, 14 * 23)
    np.testing.assert_allclose(
        np.vstack(list(Embeddings(both, both, matcher.METRIC, None).rows())), np.corrcoef(both), atol=1e-6
    )


@pytest.mark.slow
def test_lrpca_beats_pca_under_side_light(eyes, tmp_path):
    rates = accuracy(with_side_light(eyes, tmp_path, PROBES), tmp_path / "study", PROBES, seed=0)
    assert rates.rank1["LRPCA"] > 0.85
    assert rates.rank1["PCA"] < 0.5
