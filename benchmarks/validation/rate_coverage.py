"""How often the 95% intervals of error rates hold the truth, and how wide they are beside another release's.

uv run python -m benchmarks.validation.rate_coverage [PART]... [--studies N] [--cases FILE.csv]
uv run python -m benchmarks.validation.rate_coverage --widths FILE.csv [--against OTHER.csv]

To compare widths, write OTHER.csv with the interpreter that has the other release installed.
"""

import argparse
from itertools import product

import pandas as pd

from tests.support import rate_simulation as simulation
from tests.support.rate_simulation import EFFECTS, REPLICATES, Design, summary

# The most probes and gallery samples of a subject, by the number of subjects.
SIZES = {15: (7, 3), 40: (7, 3), 150: (7, 3), 1_000: (3, 1)}
# Each part takes a few minutes: what it estimates, in how many studies, and of how many subjects.
PARTS = {
    "thresholds": (simulation.at_thresholds, 600, (15, 40, 150, 1_000)),
    "targets": (simulation.at_targets, 200, (15, 40, 150, 1_000)),
    "groups": (simulation.of_groups, 200, (40, 150, 1_000)),
    "differences": (simulation.of_differences, 200, (15, 150)),
}
KEYS = ["subjects", "effects", "of", "case", "errors"]
STUDIES_FOR_WIDTHS = 20


def coverage(part: str, studies: int | None) -> pd.DataFrame:
    outcomes, usual_studies, sizes = PARTS[part]
    return pd.concat(
        summary(outcomes, Design(subjects, effects, SIZES[subjects]), studies or usual_studies).assign(
            subjects=subjects, effects=effects
        )
        for subjects, effects in product(sizes, EFFECTS)
    )


def widths() -> pd.DataFrame:
    """Of the cases with at least 150 subjects and 100 expected errors."""
    frames = []
    for subjects, effects in product((150, 1_000), EFFECTS):
        design = Design(subjects, effects, SIZES[subjects])
        cases = [summary(simulation.at_thresholds, design, STUDIES_FOR_WIDTHS, bootstrap=REPLICATES)]
        cases.append(summary(simulation.at_targets, design, STUDIES_FOR_WIDTHS))
        # So that each of the three groups has 150 subjects.
        cases.append(
            summary(simulation.of_groups, Design(max(subjects, 450), effects, SIZES[subjects]), STUDIES_FOR_WIDTHS)
        )
        frames.append(pd.concat(cases).assign(subjects=subjects, effects=effects))
    return pd.concat(frames).query("errors >= 100").round({"errors": 0}).set_index(KEYS)[["width"]]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--studies", type=int)
    for option in ("--cases", "--widths", "--against"):
        parser.add_argument(option)
    given = parser.parse_args()
    if given.widths:
        (own := widths()).to_csv(given.widths)
        if given.against:
            ratios = own["width"] / pd.read_csv(given.against, keep_default_na=False).set_index(KEYS)["width"]
            print(ratios.groupby("of").agg(["min", "max"]).round(2))
        return
    cases = pd.concat(coverage(part, given.studies) for part in given.parts or PARTS)
    if given.cases:
        cases.to_csv(given.cases, index=False)
    print(cases.pivot_table("coverage", "of", ["subjects", "effects"], "min", sort=False).round(1).to_string())


if __name__ == "__main__":
    main()
