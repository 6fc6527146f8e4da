"""How often the intervals of failure predictors' EERs hold the truth, and how often equal predictors are ranked.

uv run python -m benchmarks.validation.predictor_coverage
"""

from tests.support.predictor_simulation import coverage

STUDIES = 300
# Subjects, each one's searches, the share that fails, the true EER, and the subjects' share of the variance.
DESIGNS = (
    (100, 1, 0.05, 0.10, 0.0),
    (500, 1, 0.10, 0.02, 0.0),
    (500, 1, 0.10, 0.10, 0.0),
    (20, 10, 0.10, 0.15, 0.3),
    (20, 10, 0.30, 0.15, 0.6),
    (100, 9, 0.40, 0.10, 0.3),
    (400, 3, 0.30, 0.20, 0.6),
)

if __name__ == "__main__":
    print(
        "subjects, searches each, failing, EER, shared: covered; ranked of 8 equal, of 2 equal, of 2 a factor 3 apart"
    )
    for design in DESIGNS:
        pairs = (coverage(*design, STUDIES, 2, lowest)[1] for lowest in (None, design[3] / 3))
        print(*design, *(f"{share:.1%}" for share in (*coverage(*design, STUDIES), *pairs)), flush=True)
