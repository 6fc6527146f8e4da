"""How often a promised error rate is broken in use, and how much is trusted, on synthetic matchers.

uv run python -m benchmarks.validation.promises [closed | open]
"""

import sys
from itertools import cycle

import pandas as pd

from tests.support.deployments import deployments
from tests.support.simulated_matchers import MATCHERS

GALLERIES, DEPLOYMENTS_OF_EACH = 50, 10
# The subjects that it learns from, each one's searches, and the promised risk.
DESIGNS = ((250, 20, 0.01), (250, 20, 0.02), (250, 4, 0.02), (100, 8, 0.05), (40, 10, 0.05))
NON_MATED_SHARES = {"closed": [0.0], "open": [0.1, 0.5]}

if __name__ == "__main__":
    for kind in sys.argv[1:] or NON_MATED_SHARES:
        rows, cases = [], zip(range(GALLERIES), cycle(MATCHERS), cycle(DESIGNS), cycle(NON_MATED_SHARES[kind]))
        for seed, matcher, (subjects, each, risk), share in cases:
            outcomes = deployments(matcher, subjects, each, share, risk, seed, DEPLOYMENTS_OF_EACH)
            rows += [{"matcher": matcher, "searches": subjects * each, **outcome} for outcome in outcomes]
        table = pd.DataFrame(rows)
        print(f"\n{kind} set: the share promised, the share broken, and what is trusted as a part of the most possible")
        for grouped in (table.groupby("rule"), table.groupby(["rule", "searches"])):
            print(grouped[["is_promised", "is_broken", "of_best"]].mean().assign(count=grouped.size()).round(3))
        largest = table[table["searches"] == table["searches"].max()]
        print(largest.pivot_table("of_best", "matcher", "rule").round(2), flush=True)
