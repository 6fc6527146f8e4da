"""How often the model of false matches finds an idle covariate, covers the true FMRs, and finds a doubling.

uv run python -m benchmarks.validation.false_match_model [STUDIES]
"""

import sys

import pandas as pd

from tests.support.false_match_simulation import SHARES, doubling_outcomes, null_outcomes, percentages


def main() -> None:
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
    nulls = {name: percentages([row for seed in seeds for row in null_outcomes(seed, name)]) for name in SHARES}
    print(pd.DataFrame(nulls).round(1).to_string())
    sizes = {"one probe and one gallery sample": (1, 1), "1 to 3 and 1 to 2": (3, 2)}
    power = {
        name: percentages([row for seed in seeds for row in doubling_outcomes(seed, "moderate", most)])
        for name, most in sizes.items()
    }
    print(pd.DataFrame(power).round(1).to_string())


if __name__ == "__main__":
    main()
