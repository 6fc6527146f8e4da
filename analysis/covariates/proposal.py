"""A first model for a table of mated pairs, with the reason for each column that it leaves out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..errors import unknown
from ..glmm.columns import Factor, is_number
from ..glmm.design import Design
from ..glmm.formula import Formula, RandomTerm, Term, parse, quote
from ..glmm.observations import observe
from ..names import SCORE_WORDS, words
from ..notes import Note, inherited
from ..parallel import one_blas_thread
from ..resampling import ALPHA
from ..result import Result
from ..wording import listed
from .family import Family, families
from .overlap import Candidate, Sample
from .pairs import OWN_COLUMNS, PARTITION, RESPONSE, SUBJECT, provenance_of

MAX_MISSING = 0.05
MAX_SURFACES = 2
MIN_SURFACE_VALUES = 10
# A factor is random from this many levels on. One of the samples enters twice, so it gets there sooner.
RANDOM_LEVELS, RANDOM_SAMPLE_LEVELS = 16, 8
MAX_RANDOM_LEVELS, MAX_RANDOM_TERMS = 500, 4
FEW_CELLS = 9  # that each get a rate of their own without a test
MAX_ASSOCIATION = 0.7
# What the data can support: a coefficient for every five of the rarer outcome, within these limits.
OUTCOMES_PER_COEFFICIENT, MIN_COEFFICIENTS, MAX_COEFFICIENTS, MAX_COVARIATES = 5, 15, 80, 20
PAIRS_PER_COEFFICIENT = 10  # which lowers the first limit for a very small study
IMAGE_QUALITY_WORDS = {"focus", "sharpness", "blur", "edge", "edges", "quality"}
COUNTER_WORDS = {"id", "index", "row", "column", "unnamed", "serial"}
TOO_MANY = "more than the data can support"


class StandsFor(Note):
    """Says that a covariate's effect may be that of others, which were left out."""


@dataclass(frozen=True, eq=False)
class Proposal(Result):
    """A first model for a table of mated pairs.

    Attributes
    ----------
    formula : Formula
    skipped : dict
        The reason for each column that it leaves out. `table` has the same.

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01)
    >>> scorelens.propose_model(pairs.assign(site="Oslo")).skipped
    {'site': 'constant'}
    """

    formula: Formula
    skipped: dict[str, str]

    @property
    def table(self) -> pd.DataFrame:
        """The columns that it leaves out, and why."""
        return pd.DataFrame({"column": list(self.skipped), "reason": list(self.skipped.values())})

    def _contents(self) -> dict[str, Any]:
        return {"formula": str(self.formula), "skipped": self.skipped}


def propose(pairs: pd.DataFrame) -> Proposal:
    """One term or a few for each covariate that the data can tell from the others."""
    with one_blas_thread():
        draft = Draft(pairs, for_selection=False)
        draft.keep_what_the_data_support()
        draft.keep_one_of_each_group()
        draft.curve_surfaces(MAX_SURFACES)
        return draft.proposal()


def candidates(pairs: pd.DataFrame) -> Proposal:
    """Terms for selection to choose from. They may overlap, since only some will be kept."""
    with one_blas_thread():
        draft = Draft(pairs, for_selection=True)
        draft.keep_what_the_data_support()
        draft.curve_surfaces(len(draft.candidates))
        return draft.proposal()


class Draft:
    """The covariates that are still in question. It starts with all that are usable."""

    def __init__(self, pairs: pd.DataFrame, for_selection: bool) -> None:
        for name in (RESPONSE, SUBJECT):
            if name not in pairs:
                raise unknown("column", name, pairs.columns)
        self.pairs, self.for_selection, self.sample = pairs, for_selection, Sample(pairs)
        self.subjects = pairs[SUBJECT].nunique()
        self.candidates: list[Candidate] = []
        self.random: list[RandomTerm] = []
        self.skipped: dict[str, str] = {}
        self.stood_for: dict[str, str] = {}  # the same for those that a note of their own names
        self.notes: list[str] = []
        self.is_screened = False

        covariates = [name for name in pairs.columns if name not in (*OWN_COLUMNS, PARTITION)]
        related = self._related(covariates)
        self._add_single([name for name in covariates if not any(name in members for members in related.values())])
        numeric = [family for family, members in related.items() if pairs[members[0]].dtype.kind in "iufM"]
        categories = [family for family in related if family not in numeric]
        for family in sorted(categories, key=lambda family: self._levels(related[family][0])):
            self._add_category(family)
        for family in sorted(numeric, key=lambda family: IMAGE_QUALITY_WORDS.isdisjoint(words(family.stem))):
            self._add_number(family)

    def _related(self, covariates: list[str]) -> dict[Family, list[str]]:
        """The columns that come from one covariate of the samples. A mated pair's mean is the user's own."""
        derived = (name for name in covariates if not (own := Family.of(name)) or name != own.mean)
        return {family: members for family, members in families(derived).items() if len(members) > 1}

    def _usable(self, *names: str) -> list[str]:
        present = [name for name in names if name in self.pairs]
        self.skipped |= {name: reason for name in present if (reason := objection(self.pairs[name], self.subjects))}
        return [name for name in present if name not in self.skipped]

    def _levels(self, name: str) -> int:
        return 0 if is_number(self.pairs[name]) else self.pairs[name].nunique()

    def _candidate(self, name: str, columns: list[str], sources: Sequence[str] = ()) -> Candidate:
        return Candidate(name, [Term.of(column) for column in columns], list(sources or columns), self.sample)

    def _add(self, name: str, columns: list[str], sources: Sequence[str] = ()) -> None:
        if columns:
            self.candidates.append(self._candidate(name, columns, sources))

    def _add_single(self, names: list[str]) -> None:
        """Covariates of the subject, or of the pair."""
        for name in names:
            if f"{name}_band" in names:
                self.skipped[name] = "already cut into bands"
            elif is_number(self.pairs[name]) and SCORE_WORDS & set(words(name)):
                self.skipped[name] = "another score"
        for name in sorted(self._usable(*names), key=lambda name: self._levels(name) or np.inf):
            if self._levels(name) >= RANDOM_LEVELS:
                self.random.append(RandomTerm(((name,),)))
            else:
                self._add(name, [name])

    def _add_category(self, family: Family) -> None:
        """Each pair of levels gets its own rate, unless there are many and both sides with `same_` fit as well."""
        sides = self._usable(*family.sides)
        is_unordered = family.sides[0] not in self.pairs
        if is_unordered and self._usable(family.pair):
            if self._levels(family.pair) < RANDOM_LEVELS:
                self._add(family.stem, [family.pair])
                return
            self.random.append(RandomTerm(((family.pair,),)))
        elif sides and max(map(self._levels, sides)) >= RANDOM_SAMPLE_LEVELS:
            self.random.append(RandomTerm(tuple((name,) for name in reversed(sides))))
            sides = []
        columns = [*sides, *self._usable(family.same)]
        if len(sides) == 2 and family.pair in self.pairs:
            whole, parts = self._candidate(family.stem, [family.pair]), self._candidate(family.stem, columns)
            gain, extra = whole.chi_square - parts.chi_square, whole.df - parts.df
            if whole.df < FEW_CELLS or extra < 1 or chdtrc(extra, max(gain, 0)) < ALPHA / 5:
                columns = [family.pair]
        self._add(family.stem if sides else family.same, columns, sides)

    def _add_number(self, family: Family) -> None:
        parents = family.parents(self.pairs.columns)
        are_numbers = parents is not None and is_number(self.pairs[parents[0]])
        if parents and are_numbers:
            self._add(family.stem, self._usable(*parents))
        if not are_numbers or self.for_selection or family.is_time:
            self._add(family.diff, self._usable(family.diff))

    def _leave_out(self, candidate: Candidate, reason: str) -> dict[str, str]:
        self.candidates.remove(candidate)
        return {name: reason for term in candidate.terms for name in term.columns}

    def keep_what_the_data_support(self) -> None:
        """Of too many, keep those whose effect is clear even among so many, and then the table's first."""
        for term in self.random[MAX_RANDOM_TERMS:]:
            self.skipped |= {name: TOO_MANY for grouping in term.groupings for name in grouping}
        del self.random[MAX_RANDOM_TERMS:]
        successes = int(self.pairs[RESPONSE].sum())
        rarer = min(successes, len(self.pairs) - successes)
        least = np.clip(len(self.pairs) // PAIRS_PER_COEFFICIENT, 1, MIN_COEFFICIENTS)
        room = np.clip(rarer // OUTCOMES_PER_COEFFICIENT, least, MAX_COEFFICIENTS)
        # Selection fits few at a time, and adjusts for how many it tries.
        most, room = (3 * MAX_COVARIATES, np.inf) if self.for_selection else (MAX_COVARIATES, room)
        count = len(self.candidates)
        if count <= most and sum(candidate.df for candidate in self.candidates) <= room:
            return
        clear = sorted((each for each in self.candidates if each.p < ALPHA / count), key=lambda each: -each.merit)
        places = {name: place for place, name in enumerate(self.pairs.columns)}
        in_order = sorted(self.candidates, key=lambda each: places[each.sources[0]])
        kept: list[Candidate] = []
        for candidate in dict.fromkeys([*clear, *in_order]):
            # One that only repeats another takes no room, since at most one of the two will stay.
            has_place = len(kept) < most
            repeats = has_place and any(candidate.association(other) > MAX_ASSOCIATION for other in kept)
            if has_place and (repeats or candidate.df <= room):
                kept.append(candidate)
                room -= 0 if repeats else candidate.df
            else:
                self.skipped |= self._leave_out(candidate, TOO_MANY)
        self.is_screened = bool(clear) and len(kept) < count

    def keep_one_of_each_group(self) -> None:
        """Of covariates that largely determine one another, none could be held equal while another moves."""
        remaining = sorted(self.candidates, key=lambda candidate: -round(candidate.merit, 6))
        while remaining:
            best = remaining[0]
            group = [each for each in remaining if each is best or best.association(each) > MAX_ASSOCIATION]
            coarser = [each for each in group if best.subdivides(each) and each.merit > best.merit / 2]
            chosen = coarser[0] if coarser and best.df >= FEW_CELLS else best
            others = [each for each in remaining if each is not chosen and chosen.association(each) > MAX_ASSOCIATION]
            for other in others:
                self.stood_for |= self._leave_out(other, f"goes with {chosen.name}")
            if others:
                self.notes.append(_stands_for(chosen, others))
            remaining = [each for each in remaining if each is not chosen and each not in others]

    def curve_surfaces(self, most: int) -> None:
        """Measures of image quality first, as in the paper; then those that follow the outcome most closely."""

        def is_surface(candidate: Candidate) -> bool:
            columns = [self.pairs[name] for name in candidate.sources]
            is_of_samples = candidate.name not in candidate.sources
            return is_of_samples and all(is_number(each) and each.nunique() >= MIN_SURFACE_VALUES for each in columns)

        def promise(candidate: Candidate) -> tuple[bool, float]:
            return not IMAGE_QUALITY_WORDS.isdisjoint(words(candidate.name)), candidate.chi_square

        for number in sorted(filter(is_surface, self.candidates), key=promise, reverse=True)[:most]:
            # A surface rewards two equal values. If a category decides that, the surface would take over its effect.
            rival = next((each for each in self.candidates if each.evens_out(number)), None)
            if rival is None or self.for_selection:
                number.terms[:] = [Term.of(*number.sources, degree=2)]
                continue
            if tuple(number.sources) == Family(number.name).extremes:  # even straight, these two hold the difference
                number.terms[:] = [max(number.terms, key=lambda term: self._candidate("", [*term.columns]).chi_square)]
            self.notes.append(
                f"The model has only {' + '.join(map(str, number.terms))}. How far a pair's two values differ "
                f"depends on {rival.name}, so a surface would take over part of the effect of that."
            )

    def proposal(self) -> Proposal:
        terms = [term for candidate in self.candidates for term in candidate.terms]
        if PARTITION in self.pairs and self.pairs[PARTITION].nunique() > 1:
            terms[:0] = map(Term.of, self._usable(PARTITION))
        random = (RandomTerm(((SUBJECT,),)), *self.random)
        formula = Formula(RESPONSE, None, tuple(_without_aliased(self, terms)), random, self.is_screened)
        notes = [*inherited(provenance_of(self.pairs)), *self.notes, *_skips(self.skipped)]
        return Proposal(formula, self.skipped | self.stood_for, notes=notes)


def _stands_for(chosen: Candidate, others: list[Candidate]) -> StandsFor:
    names = [other.name for other in others]
    return StandsFor(
        f"The model has {chosen.name}, and leaves out what goes closely with it: {listed(names)}. "
        f"What is shown for {chosen.name} includes any effect of {'those' if len(names) > 1 else 'that'}"
    )


def objection(column: "pd.Series", subjects: int) -> str | None:
    """Why a column cannot be a covariate, if it cannot."""
    missing, distinct = column.isna().mean(), column.nunique()
    if missing > MAX_MISSING:
        return f"{missing:.0%} missing"
    if distinct < 2:
        return "constant"
    if column.dtype.kind == "M":
        return "a date"
    if is_number(column):
        is_id = not COUNTER_WORDS.isdisjoint(words(str(column.name))) and bool((column.dropna() % 1 == 0).all())
    else:
        is_id = distinct >= RANDOM_LEVELS and distinct > min(subjects / 2, MAX_RANDOM_LEVELS)
    return "like an id" if is_id else None


def _without_aliased(draft: Draft, terms: list[Term]) -> list[Term]:
    # Aliasing does not depend on the outcome, and a constant one is for the fit to report.
    data = observe(Formula(RESPONSE, "score", tuple(terms), ()), draft.pairs.assign(**{RESPONSE: 1}, score=2), None)
    # A level can vanish with the rows that another column's missing values take out.
    emptied = [
        term for term in terms if isinstance(column := data.columns[term.columns[0]], Factor) and len(column.levels) < 2
    ]
    draft.skipped |= {term.columns[0]: "constant" for term in emptied}
    terms = [term for term in terms if term not in emptied]
    while not draft.for_selection and not (design := Design.learn(terms, data.columns, data.row_counts)[0]).kept.all():
        index = next(index for index, span in enumerate(design.spans) if not design.kept[span].all())
        aliased = terms.pop(index)
        if aliased.variables[0].degree:
            terms[index:index] = map(Term.of, aliased.columns)
        else:
            draft.skipped[aliased.columns[0]] = "aliased with other columns"
    return terms


def _skips(skipped: dict[str, str]) -> Iterator[str]:
    for reason in dict.fromkeys(skipped.values()):
        yield f"Skipped as {reason}: {listed((name for name, why in skipped.items() if why == reason), 12)}."


def with_covariates(formula: Formula, names: Sequence[str], pairs: pd.DataFrame) -> Formula:
    """Extend a formula so that it gives means for these covariates of the study, and for two their interaction."""

    def columns(name: str) -> list[str]:
        family = Family(name)
        if name in pairs:
            return [name]
        return [family.pair] if family.pair in pairs else list(family.parents(pairs.columns) or ())

    def is_used(name: str) -> bool:
        return any(column == name or Family.of(column) == Family(name) for column in formula.fixed_columns)

    added = [quote(column) for name in names if not is_used(name) for column in columns(name)]
    if len(names) == 2 and all(name in pairs for name in names):
        added.append(":".join(map(quote, names)))
    fixed = replace(formula, random=tuple(term for term in formula.random if term.name not in names))
    return parse(" + ".join([str(fixed), *added]))
