"""What figures hold."""

from dataclasses import replace

from scorelens.components.plotting import figure

import scorelens


def test_figures_stay_small_whatever_the_number_of_scores(demo):
    rates, compared = scorelens.verify(demo, bootstrap=20), scorelens.compare(demo, bootstrap=20)
    many = replace(rates, algorithms=rates.algorithms * 10)
    drawn = [figure(found, scale=scale) for found in (rates, many) for scale in ("probit", "log", "roc", "threshold")]
    drawn += [
        figure(compared),
        figure(compared.comparisons[0].disagreement),
        scorelens.quality(demo, bootstrap=0).figure(),
    ]
    assert max(len(found.to_json()) for found in drawn) < 10**6
