import pytest

import scorelens


def test_derived_covariates_move_with_their_parents(pairs):
    """Three ways to write one model give one set of means."""

    def rates(terms, factor):
        return (
            scorelens.fit_glmm(f"verified ~ {terms} + (1|subject)", pairs)
            .means(factor, bootstrap=0)
            .table.rate.tolist()
        )

    crossed = rates("probe_expression*gallery_expression", "probe_expression")
    assert rates("probe_expression + gallery_expression + same_expression", "probe_expression") == pytest.approx(
        crossed, abs=1e-6
    )
    assert rates("probe_expression + expression_pair", "probe_expression") == pytest.approx(crossed, abs=1e-6)
    assert rates("expression_pair + same_expression", "expression_pair") == pytest.approx(
        rates("expression_pair", "expression_pair"), abs=1e-6
    )
