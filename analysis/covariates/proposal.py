"""A first model for a table of mated pairs, with the reason for each column that it leaves out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from ..errors import unknown
from ..glmm.columns import Factor, is_number
from ..glmm.design import Design
from ..glmm.formula import Formula, RandomTerm, Term, Variable, parse, quote
from ..glmm.observations import observe
from ..names import SCORE_WORDS, words
from ..notes import inherited
from ..result import Result
from .family import Family, families
from .pairs import OWN_COLUMNS, PARTITION, RESPONSE, SUBJECT, provenance_of

MAX_MISSING = 0.05
MAX_SURFACES = 2
MIN_SURFACE_VALUES = 10
# A factor is random from this many levels on. One of the samples enters twice, so it gets there sooner.
RANDOM_LEVELS, RANDOM_SAMPLE_LEVELS = 16, 8
MAX_RANDOM_LEVELS = 500
IMAGE_QUALITY_WORDS = {"focus", "sharpness", "blur", "edge", "edges", "quality"}
COUNTER_WORDS = {"id", "index", "row", "column", "unnamed", "serial"}


@dataclass(frozen=True, eq=False)
class Proposal(Result):
    formula: Formula
    skipped: dict[str, str]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"column": list(self.skipped), "reason": list(self.skipped.values())})

    def _contents(self) -> dict[str, Any]:
        return {"formula": str(self.formula), "skipped": self.skipped}


@dataclass
class _Draft:
    pairs: pd.DataFrame
    subjects: int
    for_selection: bool
    terms: list[Term] = field(default_factory=list)
    random: list[RandomTerm] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    def usable(self, *names: str) -> list[str]:
        present = [name for name in names if name in self.pairs]
        self.skipped |= {name: reason for name in present if (reason := _objection(self.pairs[name], self.subjects))}
        return [name for name in present if name not in self.skipped]

    def add(self, *names: str) -> None:
        self.terms += [Term((Variable((name,)),)) for name in self.usable(*names)]

    def levels(self, name: str) -> int:
        return 0 if is_number(self.pairs[name]) else self.pairs[name].nunique()


def propose(pairs: pd.DataFrame) -> Proposal:
    return _propose(pairs, for_selection=False)


def candidates(pairs: pd.DataFrame) -> Proposal:
    """Terms for selection to choose from. They may overlap, since only some will be kept."""
    return _propose(pairs, for_selection=True)


def _propose(pairs: pd.DataFrame, for_selection: bool) -> Proposal:
    for name in (RESPONSE, SUBJECT):
        if name not in pairs:
            raise unknown("column", name, pairs.columns)
    draft = _Draft(pairs, pairs[SUBJECT].nunique(), for_selection)
    covariates = [name for name in pairs.columns if name not in (*OWN_COLUMNS, PARTITION)]
    related = {family: members for family, members in families(covariates).items() if len(members) > 1}
    alone = [name for name in covariates if Family.of(name) not in related]
    draft.skipped |= {name: "already cut into bands" for name in alone if f"{name}_band" in alone}
    draft.skipped |= {
        name: "another score" for name in alone if is_number(pairs[name]) and SCORE_WORDS & set(words(name))
    }
    if PARTITION in pairs and pairs[PARTITION].nunique() > 1:
        draft.add(PARTITION)
    # Coarser factors come first, so that of two that overlap it is the finer one that is skipped.
    for name in sorted(draft.usable(*alone), key=lambda name: draft.levels(name) or np.inf):
        if draft.levels(name) >= RANDOM_LEVELS:
            draft.random.append(RandomTerm(((name,),)))
        else:
            draft.add(name)
    numeric = [family for family, members in related.items() if pairs[members[0]].dtype.kind in "iufM"]
    for family in sorted(
        (family for family in related if family not in numeric), key=lambda family: draft.levels(related[family][0])
    ):
        _add_categories(draft, family)
    _add_numbers(draft, numeric)

    terms = _without_aliased(draft)
    formula = Formula(RESPONSE, None, tuple(terms), (RandomTerm(((SUBJECT,),)), *draft.random))
    notes = [f"Skipped as {reason}: {name}." for name, reason in _by_reason(draft.skipped)]
    return Proposal(formula, draft.skipped, notes=[*inherited(provenance_of(pairs)), *notes])


def _objection(column: "pd.Series", subjects: int) -> str | None:
    missing, distinct = column.isna().mean(), column.nunique()
    if missing > MAX_MISSING:
        return f"{missing:.0%} missing"
    if distinct < 2:
        return "constant"
    if column.dtype.kind == "M":
        return "a date"
    if is_number(column):
        return (
            "like an id"
            if COUNTER_WORDS.intersection(words(str(column.name))) and (column.dropna() % 1 == 0).all()
            else None
        )
    return "like an id" if distinct >= RANDOM_LEVELS and distinct > min(subjects / 2, MAX_RANDOM_LEVELS) else None


def _add_categories(draft: _Draft, family: Family) -> None:
    sides = draft.usable(*family.sides)
    if family.sides[0] not in draft.pairs:  # pairs have no order
        if draft.usable(family.pair) and draft.levels(family.pair) < RANDOM_LEVELS:
            draft.add(family.pair)
            return
        draft.random += [RandomTerm(((name,),)) for name in draft.usable(family.pair)]
    elif sides and max(map(draft.levels, sides)) >= RANDOM_SAMPLE_LEVELS:
        draft.random.append(RandomTerm(tuple((name,) for name in reversed(sides))))
    elif (
        len(sides) == 2
        and family.pair in draft.pairs
        and draft.levels(family.pair) == prod(map(draft.levels, sides)) <= (9 if draft.for_selection else 4)
    ):
        draft.add(family.pair)
        return
    else:
        draft.add(*sides)
    draft.add(family.same)


def _add_numbers(draft: _Draft, numeric: list[Family]) -> None:
    pairs, surfaces = draft.pairs, 0

    def promise(family: Family) -> tuple[bool, float]:
        """Measures of image quality first, as in the paper; then by how closely the number follows the outcome."""
        columns = [
            name for name in family.parents(pairs.columns) or () if is_number(pairs[name]) and pairs[name].nunique() > 1
        ]
        strength = sum(abs(np.nan_to_num(_correlation(pairs[name], pairs[RESPONSE]))) for name in columns)
        return not IMAGE_QUALITY_WORDS.isdisjoint(words(family.stem)), strength

    for family in sorted(numeric, key=promise, reverse=True):
        parents = family.parents(pairs.columns)
        if not parents or not is_number(pairs[parents[0]]):
            draft.add(family.diff)
        elif (
            (surfaces < MAX_SURFACES or draft.for_selection)
            and (usable := draft.usable(*parents))
            and min(pairs[name].nunique() for name in usable) >= MIN_SURFACE_VALUES
        ):
            draft.terms.append(Term((Variable(tuple(usable), 2),)))
            surfaces += 1
        else:
            draft.add(*parents)
        if parents and is_number(pairs[parents[0]]) and (draft.for_selection or family.is_time):
            draft.add(family.diff)


def _correlation(one: "pd.Series", other: "pd.Series") -> float:
    with np.errstate(invalid="ignore", divide="ignore"):
        return one.corr(other)


def _without_aliased(draft: _Draft) -> list[Term]:
    terms = list(draft.terms)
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
            terms[index:index] = [Term((Variable((name,)),)) for name in aliased.columns]
        else:
            draft.skipped[aliased.columns[0]] = "aliased with other columns"
    return terms


def _by_reason(skipped: dict[str, str]) -> Iterator[tuple[str, str]]:
    for reason in dict.fromkeys(skipped.values()):
        yield ", ".join(name for name, why in skipped.items() if why == reason), reason


def with_covariates(formula: Formula, names: Sequence[str], pairs: pd.DataFrame) -> Formula:
    """So that it also gives means for these covariates of the study, and for two of them their interaction."""

    def columns(name: str) -> list[str]:
        family = Family(name)
        return (
            [name]
            if name in pairs
            else [family.pair]
            if family.pair in pairs
            else list(family.parents(pairs.columns) or ())
        )

    def is_used(name: str) -> bool:
        return any(column == name or Family.of(column) == Family(name) for column in formula.fixed_columns)

    added = [quote(column) for name in names if not is_used(name) for column in columns(name)]
    if len(names) == 2 and all(name in pairs for name in names):
        added.append(":".join(map(quote, names)))
    fixed = replace(formula, random=tuple(term for term in formula.random if term.name not in names))
    return parse(" + ".join([str(fixed), *added]))
