"""How often the 95% intervals of error rates hold the truth.

uv run python -m benchmarks.validation.rate_coverage [STUDIES]
"""

import sys

import pandas as pd

from tests.support.rate_simulation import EFFECTS, coverage

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000
    print(pd.DataFrame({effects: coverage(count, effects) for effects in EFFECTS}).round(1))
