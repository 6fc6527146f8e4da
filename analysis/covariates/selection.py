"""Blocked forward selection (section 5.4 of the paper): a term stays if it is significant and moves a rate by 0.02."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..declaring import as_tuple
from ..errors import InputError
from ..glmm.formula import Formula, Term, Variable, parse, quote
from ..glmm.observations import observe
from ..parallel import Runner
from ..resampling import ALPHA
from ..result import Result
from .fitting import OPTIMISTIC, fit_pairs
from .pairs import PARTITION
from .proposal import candidates
from .terms import RELEVANT_MOVE, Kind, Move, kind_of

BLOCKS = (Kind.SUBJECT, Kind.SETTING, Kind.IMAGE)
BY_PARTITION = Variable((PARTITION,))
KEPT = "kept"
LOG_COLUMNS = ["step", "block", "term", "p", "move", "decision"]


@dataclass(frozen=True, eq=False)
class Selection(Result):
    """The terms that blocked forward selection chose.

    Attributes
    ----------
    formula : Formula
        The selected model.
    table : pandas.DataFrame
        Each `term` that was tried, with its `p`, its `move` and the `decision`.

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01)
    >>> scorelens.select_model(pairs).formula.is_selected
    True
    """

    MAIN = "log"

    start: Formula  # the partition and the random effects, which are never in question
    log: pd.DataFrame

    @property
    def formula(self) -> Formula:
        """The selected model. A fit of it says that its intervals and p-values are optimistic."""
        return self.with_terms(self.log.loc[self.log["decision"] == KEPT, "term"])

    def with_terms(self, terms: Iterable[str]) -> Formula:
        """Give the start with these terms of the log, and the main effects that their interactions need."""
        chosen = parse(" + ".join([str(self.start), *map(str, as_tuple(terms))]))
        return replace(_extended(self.start, chosen.terms), is_selected=True)

    def ticked(self, terms: Iterable[str], unticked: Iterable[str] = ()) -> list[str]:
        """Give the log's terms that are in use: these with their main effects, less all that need an unticked one."""
        gone = [set(term.variables) for term in self._parsed(unticked)]
        kept = [term for term in self._parsed(terms) if not any(part <= set(term.variables) for part in gone)]
        needed = [set(term.variables) for term in _extended(self.start, kept).terms]
        return [text for text in self.log["term"] if set(self._parsed([text])[0].variables) in needed]

    def _parsed(self, terms: Iterable[str]) -> tuple[Term, ...]:
        return parse(" + ".join([f"{quote(self.start.events)} ~ 1", *terms])).terms

    def to_bytes(self) -> bytes:
        """Without the notes that it has from its pairs."""
        own = [note for note in self.notes if note not in self.origin_notes]
        return json.dumps(self.to_dict() | {"notes": own}).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Selection":
        fields = json.loads(stored)
        log = pd.DataFrame(fields["log"], columns=LOG_COLUMNS).astype({"p": float, "move": float})
        return cls(parse(fields["start"]), log, notes=[OPTIMISTIC, *fields["notes"]])

    def _contents(self) -> dict[str, Any]:
        return {"formula": str(self.formula), "start": str(self.start), "log": self.log}


@dataclass
class _Search:
    pairs: pd.DataFrame
    method: str
    runner: Runner
    formula: Formula
    log: list[tuple[int, str, str, float, float, str]] = field(default_factory=list)
    step: int = 0

    def forward(self, block: str, terms: list[Term], stage: int) -> None:
        """Add the clearest term that passes, and try again with the others that passed."""
        # So many terms are tried that one in twenty would otherwise pass by chance.
        level = ALPHA / max(len(terms), 1)
        share = 0.0
        while terms:
            self.step += 1
            runner = self.runner.for_part((stage + share) / (len(BLOCKS) + 2), (1 - share) / 2 / (len(BLOCKS) + 2))
            trials = runner.map(partial(_try, self.pairs, self.method, self.formula), terms)
            passed = {}
            for term, (p, move) in zip(terms, trials, strict=True):
                if p < level and move >= RELEVANT_MOVE:
                    passed[term] = (p, move)
                else:
                    reason = "cannot be estimated" if np.isnan(p) else "too small" if p < level else "not significant"
                    self.log.append((self.step, block, str(term), p, move, reason))
            if passed:
                best = min(passed, key=lambda term: (passed[term][0], -passed[term][1]))
                self.log.append((self.step, block, str(best), *passed.pop(best), KEPT))
                self.formula = _extended(self.formula, [best])
            terms, share = list(passed), (1 + share) / 2


def select(pairs: pd.DataFrame, method: str, runner: Runner) -> Selection:
    offered = candidates(pairs)
    data = observe(offered.formula, pairs, None)
    kinds = {term: kind_of(term, data) for term in offered.formula.terms}
    start = replace(offered.formula, terms=tuple(term for term, kind in kinds.items() if kind is Kind.PARTITION))
    if method == "auto" and len(start.groupings) > 1:
        # Wald tests take the variance of a few places for known, and so pass too many covariates of the place.
        method = "rspl"
    notes = fit_pairs(start, pairs, method).origin_notes
    search = _Search(pairs, method, runner, start)
    for stage, block in enumerate(BLOCKS):
        search.forward(block.value, [term for term, kind in kinds.items() if kind is block], stage)

    kept = [term for term in search.formula.terms if kinds[term] is not Kind.PARTITION]
    # The product of two surfaces, or of a surface and a factor, has too many coefficients to interpret.
    plain = [term for term in kept if not term.variables[0].degree]
    between = [
        Term(one.variables + other.variables) for one, other in combinations(plain, 2) if kinds[one] != kinds[other]
    ]
    search.forward("between blocks", between, len(BLOCKS))
    if start.terms:
        # A factor that acts in one partition alone may have had no main effect to show.
        tried = [
            term
            for term, kind in kinds.items()
            if term in kept or (kind is not Kind.PARTITION and not term.variables[0].degree)
        ]
        search.forward("with the partition", [Term((BY_PARTITION, *term.variables)) for term in tried], len(BLOCKS) + 1)
    return Selection(start, pd.DataFrame(search.log, columns=LOG_COLUMNS), notes=(*notes, OPTIMISTIC, *offered.notes))


def _extended(formula: Formula, terms: Iterable[Term]) -> Formula:
    needed = [part for term in terms for part in (*(Term((variable,)) for variable in term.variables), term)]
    return replace(
        formula, terms=tuple(sorted(dict.fromkeys([*formula.terms, *needed]), key=lambda term: len(term.variables)))
    )


def _try(pairs: pd.DataFrame, method: str, formula: Formula, term: Term) -> tuple[float, float]:
    """The term's p-value and move when it is added. Its test needs no comparison of likelihoods."""
    try:
        fit = fit_pairs(_extended(formula, [term]), pairs, method)
    except InputError:
        return np.nan, np.nan
    p = fit.tests["p"].iloc[fit.formula.terms.index(term)] if fit.converged else np.nan
    return (np.nan, np.nan) if np.isnan(p) else (float(p), Move.of(fit, term).size)
