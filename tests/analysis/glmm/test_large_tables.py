import scorelens
from tests.support.large_table import FORMULA, mated_table


def test_places_with_very_many_pairs_do_not_mislead_the_search():
    fit = scorelens.fit_glmm(FORMULA, mated_table(100_000), "laplace").to_dict()
    assert fit["converged"]
    assert fit["steps"] < 22
