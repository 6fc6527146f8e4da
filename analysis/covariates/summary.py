"""What `model` gives for either kind of error."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import InputError, blaming, spelled
from ..glmm.bootstrap import Replicates
from ..lazy import cached_property
from ..parallel import Runner
from ..result import Figure, Result
from .contours import ContourMap, contour_map, mappable, partitions_of
from .means import Means, Strata, check_means, ls_means, strata
from .rate_model import RateModel
from .selection import Selection
from .settings import ModelSettings
from .terms import factors_of

if TYPE_CHECKING:
    from .false_matches.fit import FalseMatchFit
    from .false_matches.frequent import FrequentMatches
    from .false_matches.group_map import GroupMap
    from .false_matches.pairs import NonMatedPairs
    from .fit import Fit
    from .pairs import MatedPairs

MOST_MAPS = 2
ONE_PARTITION = "The partition's terms are left out, since these pairs are all of one partition."


@dataclass(frozen=True, eq=False)
class ModelSummary(Result):
    """A study's covariate model, with its adjusted rates and its first contour maps.

    Attributes
    ----------
    fit : Fit or FalseMatchFit
        The model, of which more can be asked.
    means : dict of Means
        By factor. `table` has them all.
    pairs : MatedPairs or NonMatedPairs
        With the threshold.
    group_map : GroupMap
    frequent : FrequentMatches
        Of false matches only: the map of the category with the clearest effect, and who has far more than expected.

    Examples
    --------
    >>> summary = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0)
    >>> list(summary.means)
    ['gender', 'glasses_pair']
    """

    pairs: "MatedPairs | NonMatedPairs"
    selection: Selection | None
    fit: "Fit | FalseMatchFit"
    settings: ModelSettings
    replicates: Replicates | None
    strata: Strata | None  # None for a model without factors
    maps: tuple[ContourMap, ...]
    group_map: "GroupMap | None" = None
    frequent: "FrequentMatches | None" = None

    @cached_property
    def means(self) -> dict[str, Means]:
        """The means of each factor. Only `by` splits them, whereas the strata plot splits them by partition anyway."""
        if self.strata is None or self.strata.overall is None:
            return {means.factor: means for means in (self.strata.means if self.strata else ())}
        weights = self.settings.weights
        return {name: ls_means(self.fit, name, None, self.replicates, weights) for name in factors_of(self.fit)}

    @property
    def table(self) -> pd.DataFrame:
        """The means of all factors or, for a model without factors, the coefficients."""
        frames = {factor: means.table for factor, means in self.means.items()}
        return pd.concat(frames, names=["factor"]).reset_index(0).reset_index(drop=True) if frames else self.fit.table

    def figure(self, log_odds: bool = False) -> Figure:
        """Draw the strata plot or, for a model without factors, the coefficients."""
        return self._draw(log_odds=log_odds)

    def _contents(self) -> dict[str, Any]:
        own = ("group_map", "frequent") if self.fit.of_false_matches else ("selection",)
        return {key: getattr(self, key) for key in ("pairs", "fit", "means", *own)}


def chosen_factors(fit: RateModel, settings: ModelSettings) -> tuple[list[str], str | None]:
    """Those to give means for, and the one to split them by, checked."""
    known = factors_of(fit)
    by = settings.by and spelled(settings.by, known)
    factors = [spelled(name, known) for name in settings.means] or [name for name in known if name != by]
    with blaming("means" if settings.means else "by"):
        if by and not factors:
            raise InputError(f"The model has no other factor whose means '{by}' could split.")
        for factor in factors:
            check_means(fit, factor, by, settings.weights)
    return factors, by


def chosen_means(
    fit: RateModel, settings: ModelSettings, replicates: Replicates | None, runner: Runner
) -> Strata | None:
    recall, (factors, by) = runner.memory.recall, chosen_factors(fit, settings)
    if settings.means or by:
        return Strata.of(None, [recall(ls_means, fit, name, by, replicates, settings.weights) for name in factors])
    return recall(strata, fit, replicates, settings.weights)


def first_maps(fit: RateModel) -> tuple[ContourMap, ...]:
    """The first contour maps, in the last partition: in the paper's study, Ugly."""
    maps, partitions = [], () if fit.of_false_matches else partitions_of(fit)
    for covariate in mappable(fit)[:MOST_MAPS]:
        with suppress(InputError):  # not estimable, which the fit's notes say
            maps.append(contour_map(fit, covariate, partitions[-1] if partitions else None))
    return tuple(maps)
