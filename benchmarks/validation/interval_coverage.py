"""How often the intervals cover the truth, and how often a covariate with no effect is marked.

uv run python -m benchmarks.validation.interval_coverage [STUDIES] [REPLICATES]
"""

import sys

from scorelens.analysis.parallel import core_count, process_pool

from tests.support.model_simulation import simulate


def main(studies: str = "500", replicates: str = "800") -> None:
    print((100 * simulate(int(studies), int(replicates), process_pool(core_count()))).round(1).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
