"""How often `check` gives a wrong verdict at 95%, and how often a study of the planned size passes.

uv run python -m benchmarks.validation.verdicts [limits] [plans] [--studies N]
"""

import argparse
from itertools import product

import pandas as pd

from tests.support import verdict_simulation as simulation
from tests.support.rate_simulation import EFFECTS, Design

SUBJECTS, PILOT_SUBJECTS = 120, 80
MOST_SAMPLES = (5, 2)


def limits(studies: int) -> None:
    """Print each case's worst limit."""
    kinds = (simulation.at_limits, simulation.of_the_worst_group, simulation.against_a_baseline)
    cases = pd.concat(
        simulation.wrong_verdicts(kind, Design(SUBJECTS, effects, MOST_SAMPLES), studies).assign(effects=effects)
        for kind, effects in product(kinds, EFFECTS)
    )
    print(cases.pivot_table(["passes", "fails"], "case", "effects", "max", sort=False).round(1).to_string())


def plans(studies: int) -> None:
    for measure, effects in product(("fnmr", "fmr"), EFFECTS):
        size, passes = simulation.planned_without_scores(measure, effects, studies)
        print(f"plan, {measure.upper()}, {effects} effects: {size} subjects pass in {passes:.1f}%")
    for case, effects in product(simulation.PILOTED, EFFECTS):
        size, passes = simulation.planned_from_pilots(case, Design(PILOT_SUBJECTS, effects, MOST_SAMPLES), studies)
        print(f"subjects_needed, {case}, {effects} effects: {size} subjects pass in {passes:.1f}%")


def main() -> None:
    parts = {"limits": limits, "plans": plans}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--studies", type=int, default=500)
    given = parser.parse_args()
    for part in given.parts or parts:
        parts[part](given.studies)


if __name__ == "__main__":
    main()
