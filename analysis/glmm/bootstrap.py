"""The subject bootstrap: the whole model refitted to resamples of the subjects."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints, renumber
from ..errors import InputError
from ..parallel import Runner, one_blas_thread
from ..resampling import draw_subjects
from .columns import is_nested
from .crossed_effects import crossed_effect_shifts
from .estimate import Estimator
from .fit import ModelFit
from .layout import Layout, rows_of_draws
from .methods import ESTIMATORS
from .optimiser import Diverges
from .problem import Problem
from .rank import dependencies
from .separation import cells_by_subject, is_separated, prior_precision

# Zero is a stationary point of every SD, so a replicate that started there could never leave.
MIN_START_SD = 0.1
BATCH_VALUES = 30_000_000
MAX_BATCH = 50


@dataclass(frozen=True, eq=False)
class Replicates:
    """One set serves every mean, contrast and map of a fit. Failed replicates are counted, and have no row."""

    seed: int
    estimates: Floats
    sds: Floats
    wide_estimates: Floats | None  # with the other random factors drawn anew too; None where there are none
    failed: int
    penalised: int

    def to_bytes(self) -> bytes:
        np.savez(stream := io.BytesIO(), **{name: value for name, value in vars(self).items() if value is not None})
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Replicates":
        with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
            fields = {name: values if values.ndim else values.item() for name, values in arrays.items()}
        return cls(wide_estimates=fields.pop("wide_estimates", None), **fields)


@dataclass(frozen=True, eq=False)
class Refitter:
    """All that a worker needs to refit a model."""

    problem: Problem
    subjects: Ints
    cells: sparse.csr_array
    nested: tuple[bool, ...]  # per grouping: whether a subject's copy gets its own copy of these effects
    start: Floats
    modes: Floats
    estimator: Estimator

    @classmethod
    def of(cls, fit: ModelFit) -> "Refitter":
        subjects, problem = fit.data.subjects, fit.estimate.problem
        if subjects is None:
            raise InputError("The bootstrap resamples subjects. Name their column with subject=, or use bootstrap=0.")
        if len(subjects.levels) < 2:
            raise InputError("The bootstrap resamples subjects, and these data have only one.")
        nested = tuple(is_nested(grouping.factor, subjects) for grouping in fit.groupings)
        start = np.concatenate([fit.estimates, np.maximum(fit.sds, MIN_START_SD)])
        modes = fit.estimate.modes * np.where(fit.estimate.precision.sd < 0, -1, 1)
        with one_blas_thread():
            estimator = ESTIMATORS[fit.method].prepared(problem, start, modes)
        return cls(
            problem=problem,
            subjects=subjects.codes,
            cells=cells_by_subject(fit.cells, fit.data, subjects.codes),
            nested=nested or (False,),
            start=start,
            modes=modes,
            estimator=estimator,
        )

    def batch(self, seeds: tuple[int, range]) -> list[tuple[Floats, bool] | None]:
        seed, numbers = seeds
        return [self.refit(draw_subjects(self.cells.shape[1], seed, number)) for number in numbers]

    def refit(self, draws: Ints) -> tuple[Floats, bool] | None:
        """The parameters for one resample and whether it needed the prior, or None if it has no fit."""
        problem, modes = self._written_out(draws) if self.problem.layout.owners is None else self._weighted(draws)
        if problem.events.sum() in (0, problem.trials.sum()):
            return None
        events, trials = np.split(self.cells @ draws, 2)
        lost = _lost_directions(problem.x)
        for penalised in (True,) if is_separated(events, trials).any() else (False, True):
            try:
                parameters = self.estimator.refit(self._with_prior(problem, lost, penalised), self.start, modes)
            except (Diverges, np.linalg.LinAlgError):
                continue
            if parameters is not None:
                return parameters, penalised
        return None

    def _weighted(self, draws: Ints) -> tuple[Problem, Floats]:
        """A resample as weights, and its starting modes. A subject drawn k times is solved once and counted k times."""
        problem, weights = self.problem, draws.take(self.subjects)
        rows = np.flatnonzero(weights)
        weights, modes = weights.take(rows), self.modes * (problem.layout.draws_of_effects(draws) > 0)
        return self._subset(rows, weights, problem.layout.repeated(rows, draws)), modes

    def _written_out(self, draws: Ints) -> tuple[Problem, Floats]:
        layout = self.problem.layout
        rows, draw_number = rows_of_draws(self.subjects, draws)
        count = len(layout.component)
        originals, codes = [], []
        for effects, nested in zip(layout.effects[rows].T.astype(np.intp), self.nested, strict=True):
            copy_number = draw_number if nested else 0
            keys, renumbered = renumber(effects + count * copy_number, count * len(draws))
            originals.append(keys % count)
            codes.append(renumbered)
        components = [layout.component[original[0]] for original in originals]
        resampled = Layout.build(codes, list(map(len, originals)), components)
        return self._subset(rows, np.ones_like(rows), resampled), self.modes[np.concatenate(originals)]

    def _subset(self, rows: Ints, weights: Ints, layout: Layout) -> Problem:
        problem = self.problem
        events, trials = problem.events.take(rows) * weights, problem.trials.take(rows) * weights
        return replace(problem, x=problem.x.take(rows, axis=0), events=events, trials=trials, layout=layout)

    def _with_prior(self, problem: Problem, lost: Floats, penalised: bool) -> Problem:
        """The problem with a prior that holds the coefficients at the full fit along `lost`.

        The data say nothing in those directions, so any pull holds them exactly.
        """
        precision = lost
        if penalised:
            informed = np.eye(problem.width) - lost
            precision = lost + informed @ prior_precision(problem.width) @ informed
        return replace(problem, prior_precision=precision, prior_pull=lost @ self.start[: problem.width])


def _lost_directions(x: Floats) -> Floats:
    """The projection on the coefficients, the intercept apart, that a resample has lost with a level."""
    null = dependencies(x)[1]
    if not len(null):
        return np.zeros((x.shape[1], x.shape[1]))
    null[:, 0] = 0
    basis = np.linalg.qr(null.T)[0]
    return np.asarray(basis @ basis.T)


def bootstrap(fit: ModelFit, count: int, seed: int, runner: Runner) -> Replicates:
    refitter = Refitter.of(fit)
    size = int(np.clip(BATCH_VALUES // refitter.problem.x.size, 2, MAX_BATCH))
    batches: Sequence[tuple[int, range]] = [
        (seed, range(count)[start : start + size]) for start in range(0, count, size)
    ]
    fits = [refit for batch in runner.map(refitter.batch, batches) for refit in batch if refit]
    if len(fits) < max(2, count // 2):
        raise InputError(f"Only {len(fits):,} of {count:,} bootstrap replicates could be fitted. Try a simpler model.")
    estimates, sds = np.hsplit(np.array([parameters for parameters, _ in fits]), [len(fit.estimates)])
    with one_blas_thread():
        shifts = crossed_effect_shifts(fit, refitter.nested, len(fits), seed)
    return Replicates(
        seed=seed,
        estimates=estimates,
        sds=np.abs(sds),
        wide_estimates=None if shifts is None else estimates + shifts,
        failed=count - len(fits),
        penalised=sum(penalised for _, penalised in fits),
    )
