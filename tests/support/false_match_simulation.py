"""Simulated studies whose false match rates are known exactly, and what the model of false matches says of them.

Non-mated scores are normal with variance 1, of which a share belongs to the two subjects. Only gender shifts them.
`dress` goes with gender, `site` has a level of 15 subjects, `clinic` one of 3, and `age` is a number.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import norm

import scorelens
from scorelens import Study

SHARES = {"none": 0.0, "moderate": 0.1, "strong": 0.4}
FMR = 0.01
THRESHOLD = norm.isf(FMR)
# The FMR of two men, of a man and a woman, and of two women. Both have a mean of 1%.
DOUBLINGS = {"within both genders": np.array([4, 2, 4]) / 300, "among women": np.array([4, 4, 8]) / 500}
# Each has gender in full, so that its other terms are truly idle.
FORMULAS = (
    "matched ~ gender_pair + site_pair + dress_pair",
    "matched ~ gender_pair + same_site + same_dress + clinic_pair",
    "matched ~ gender_pair + probe_site + gallery_site + age_mean + age_diff",
    "matched ~ gender_pair + same_site + which_site_both_have",
)


def simulated(seed: int, effects: str, rates: np.ndarray, subjects: int = 200, most: tuple[int, int] = (3, 2)) -> Study:
    """A subject has from one to the `most` probes and gallery samples."""
    random, share = np.random.default_rng(seed), SHARES[effects]
    women = np.arange(subjects) % 2
    table = pd.DataFrame(
        {
            "subject": np.arange(subjects),
            "gender": np.array(["m", "f"])[women],
            "dress": np.array(["suit", "gown"])[women ^ (random.random(subjects) < 0.2)],
            "site": random.permutation(np.append(["small"] * 15, np.resize(["east", "west"], subjects - 15))),
            "clinic": random.permutation(np.append(["tiny"] * 3, ["large"] * (subjects - 3))),
            "age": random.choice([20, 30, 40, 50, 60], subjects),
        }
    )
    probes, gallery = (np.repeat(np.arange(subjects), random.integers(each, size=subjects) + 1) for each in most)
    lure = np.sqrt(share / 2) * random.standard_normal(subjects)
    values = (THRESHOLD - norm.isf(rates))[women[probes, None] + women[gallery]] + lure[probes, None] + lure[gallery]
    values += np.sqrt(1 - share) * random.standard_normal(values.shape) + 6 * (probes[:, None] == gallery)
    return Study.from_matrix(values, probes.tolist(), gallery.tolist(), covariates=table)


def null_outcomes(seed: int, effects: str, formulas: tuple[str, ...] = FORMULAS) -> Iterator[tuple[str, str, bool]]:
    """Whether each idle term is found, and whether all the intervals of each factor's adjusted FMRs hold the truth."""
    rates = DOUBLINGS["among women"]
    study = simulated(seed, effects, rates)
    of_genders = {"m/m": rates[0], "m/f": rates[1], "f/m": rates[1], "f/f": rates[2]}
    for formula in formulas:
        fit = scorelens.false_match_model(study, formula, threshold=THRESHOLD)
        for term, p in fit.tests[["term", "p"]].to_numpy()[1:]:
            yield "found", term, p < 0.05
        genders = fit.means("gender_pair").table
        truths = genders["level"].map(of_genders)
        if formula == formulas[0]:
            yield "covered", "gender_pair", bool(truths.between(genders["lower"], genders["upper"]).all())
        # Any other level's truth is the FMR at the study's own mix of genders.
        overall = np.average(truths, weights=genders["pairs"])
        for factor in fit.formula.fixed_columns[1:]:
            if not factor.startswith("age"):
                means = fit.means(factor).table
                yield "covered", factor, ((means["lower"] <= overall) & (overall <= means["upper"])).all()


def doubling_outcomes(seed: int, effects: str, most: tuple[int, int]) -> Iterator[tuple[str, str, bool]]:
    """Whether each doubling is found by the test of gender's pairs, and the first by that of the same gender too."""
    for name, rates in DOUBLINGS.items():
        study = simulated(seed, effects, rates, most=most)
        for term in ("gender_pair", "same_gender") if rates[0] == rates[2] else ("gender_pair",):
            fit = scorelens.false_match_model(study, f"matched ~ {term} + site_pair", fmr=FMR)
            yield f"doubling {name}", term, fit.tests["p"].iloc[0] < 0.05


def percentages(outcomes: list[tuple[str, str, bool]]) -> "pd.Series[float]":
    return 100 * pd.DataFrame(outcomes, columns=["what", "term", "holds"]).groupby(["what", "term"])["holds"].mean()
