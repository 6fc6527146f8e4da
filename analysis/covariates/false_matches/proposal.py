"""A first model of false matches."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import Lacking
from ...glmm.formula import Term
from ...parallel import one_blas_thread
from ...study.pair_list import Kind, PairList
from ..family import Family
from ..pairs import RESPONSE, SUBJECT
from ..proposal import FEW_CELLS, TOO_MANY, Draft, Proposal, objection
from .pairs import MATCHED, NonMatedPairs, PairRows, Samples

# Enough to tell how covariates go together, and which of two that do follows the false matches better.
MOST_MATCHES, OTHER_PAIRS = 2_000, 6_000
MOST_COMPARED_LEVELS = 100  # of a pair without sides, by which it is compared with other covariates


def propose(pairs: NonMatedPairs) -> Proposal:
    """One term or two for each covariate that the data can support and tell from the others."""
    if len(pairs.samples.columns) == len(pairs.samples.partitions) == 1:
        raise Lacking(
            "This study has no covariates yet. To learn what drives its false matches, add a table with a row for each "
            "subject or each sample, and columns such as gender, age or camera."
        )
    with one_blas_thread():
        draft = _FalseMatchDraft(example_pairs(pairs), pairs.samples)
        draft.keep_what_the_data_support()
        draft.keep_one_of_each_group()
        draft.skipped |= {name: TOO_MANY for term in draft.random for names in term.groupings for name in names}
        proposal = draft.proposal()
    terms = [term for own in proposal.formula.terms for term in draft.with_its_parent(own)]
    return replace(proposal, formula=replace(proposal.formula, events=MATCHED, terms=tuple(terms), random=()))


def example_pairs(pairs: NonMatedPairs) -> pd.DataFrame:
    """Some false matches and some pairs at random, with all their columns, as a table of mated pairs has them."""
    samples, luck, count = pairs.samples, pairs.samples.luck(0), OTHER_PAIRS // len(pairs.samples.partitions) + 1

    def luckiest(rows: PairRows, most: int) -> PairRows:
        numbers = luck[rows.probes] + luck[rows.gallery]
        return rows[numbers <= np.partition(numbers, most)[most]] if len(rows) > most else rows

    parts = [luckiest(pairs.matches, MOST_MATCHES)]
    for scores, probes, gallery in samples.each_partition():
        if isinstance(scores, PairList):
            lines = np.flatnonzero(scores.kinds == Kind.NON_MATED)
            parts.append(luckiest(PairRows(probes[scores.rows[lines]], gallery[scores.columns[lines]], lines), count))
        else:
            random = np.random.default_rng(0)
            first, second = (random.choice(side[np.argsort(luck[side])], count) for side in (probes, gallery))
            parts.append(
                PairRows(first, second, np.zeros_like(first))[samples.subjects[first] != samples.subjects[second]]
            )
    chosen = PairRows.joined(parts)
    own = {RESPONSE: (np.arange(len(chosen)) < len(parts[0])).astype(int), SUBJECT: samples.subjects[chosen.probes]}
    return samples.frame(chosen, samples.columns).assign(**own)


class _FalseMatchDraft(Draft):
    """A category enters by its pairs of levels, and a number by its mean and its difference."""

    def __init__(self, pairs: pd.DataFrame, samples: Samples) -> None:
        self.samples = samples
        super().__init__(pairs, for_selection=False)

    def _related(self, covariates: list[str]) -> dict[Family, list[str]]:
        return self.samples.families(covariates)

    def _add_category(self, family: Family) -> None:
        if self._is_usable(family):
            name = family.pair
            if self._levels(family.pair) > FEW_CELLS:
                name = family.shared if self._levels(family.shared) > 2 else family.same
            unordered = family.pair if self._levels(family.pair) <= MOST_COMPARED_LEVELS else name
            self._add(family.stem, self._varying(name), family.parents(self.pairs.columns) or [unordered])

    def _add_number(self, family: Family) -> None:
        if Family(f"{family.stem}_band").pair in self.pairs:
            self.skipped[family.stem] = "already cut into bands"
        elif family.mean not in self.pairs:
            self._add(family.diff, self._usable(family.diff))
        elif self._is_usable(family):
            self._add(family.stem, self._varying(family.mean, family.diff))

    def _is_usable(self, family: Family) -> bool:
        """It is judged by the samples' own values: pairs lack one twice as often, and have many more levels."""
        values = pd.Series(self.samples.values(family.stem), name=family.stem)
        if reason := objection(values, len(self.samples.study.subjects)):
            self.skipped[family.stem] = reason
        return not reason

    def _varying(self, *names: str) -> list[str]:
        self.skipped |= {name: "constant" for name in names if self.pairs[name].nunique() < 2}
        return [name for name in names if name not in self.skipped]

    def with_its_parent(self, term: Term) -> list[Term]:
        """Before the level that both sides have, whether they have the same at all: that is a question of its own."""
        for family in self.samples.families(term.columns):
            if term.columns == (family.shared,) and self.pairs[family.same].nunique() > 1:
                return [Term.of(family.same), term]
        return [term]
