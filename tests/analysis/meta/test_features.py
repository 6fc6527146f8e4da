import numpy as np
import pytest

import scorelens
from scorelens import Study
from tests.support.simulated_matchers import Gallery, searches


def test_probabilities_do_not_depend_on_identities_or_the_gallerys_order(ids, matrices, study_of):
    random, known = np.random.default_rng(1), study_of(matrices())
    withheld = study_of(matrices(), "probe " + ids, [random.permutation(len(ids)) for _ in "AB"])
    predictor = scorelens.meta(known, algorithm="A").predictor
    one, other = (scorelens.predict(study, predictor=predictor).table.probability for study in (known, withheld))
    assert (np.diff(np.sort(matrices()[0])[:, -2:]) == 0).any()
    np.testing.assert_allclose(one, other, rtol=1e-10)


def test_the_gallerys_norms_are_of_other_peoples_searches_in_units_of_each_search():
    random, whose = np.random.default_rng(0), np.arange(30).repeat(60)
    scores, names = searches("zoo", Gallery.of(30, random), whose, random), np.char.mod("s%02d", np.arange(30))
    stored = scorelens.meta(Study.from_matrix(scores, names[whose], names)).predictor.gallery
    rest = np.sort(scores)[:, :-1]
    standardised = (scores - rest.mean(axis=1, keepdims=True)) / rest.std(axis=1, ddof=1, keepdims=True)
    standardised[np.arange(len(whose)), whose] = np.nan
    assert stored.subjects == tuple(names)
    # The pooled searches that each subject starts with are 1% of these.
    assert stored.mean[:-1] == pytest.approx(np.nanmean(standardised, axis=0), abs=0.02)
    assert stored.sd[:-1] == pytest.approx(np.nanstd(standardised, axis=0), abs=0.02)
    assert stored.high[:-1] == pytest.approx(np.nanquantile(standardised, 0.98, axis=0), abs=0.07)
    pooled = np.nanmean(standardised), np.nanstd(standardised), np.nanquantile(standardised, 0.98)
    assert (stored.mean[-1], stored.sd[-1], stored.high[-1]) == pytest.approx(pooled, abs=0.01)
