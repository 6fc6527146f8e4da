"""The settings of the covariate model."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import model_validator

from ..declaring import About, Choices, Names, as_tuple, switch
from ..defaults import MODEL_REPLICATES
from ..errors import InputError, unknown
from ..shared_settings import Bootstrap, Confidence, OneAlgorithm, OneTarget, Resampling

if TYPE_CHECKING:
    from ..study.study import Study

ESTIMATION, MAKE_PARTITIONS = "Estimation", "Make partitions"
FUSION = "fusion"
METHODS = {
    "auto": "Automatic",
    "laplace": "Laplace",
    "quadrature": "Adaptive quadrature",
    "rspl": "Pseudo-likelihood (RSPL)",
    "rmpl": "Marginal pseudo-likelihood (RMPL)",
}
FALSE_NON_MATCHES, FALSE_MATCHES = "false_non_matches", "false_matches"
ERRORS = {FALSE_NON_MATCHES: "False non-matches", FALSE_MATCHES: "False matches"}
ONLY_OF_MATED_PAIRS = ("select", "selected", "method", "weights", "partition_by")
WEIGHTS = {"proportional": "As often as they occur", "equal": "Equally"}


def references(study: "Study") -> Choices:
    """What partitions can be made from: nothing, if the study has its own."""
    if len(study.partitions) > 1:
        return {}
    of_all = {FUSION: "From all algorithms' scores"} if len(study.algorithms) > 1 else {}
    return of_all | {name: f"From {name}" for name in study.algorithms}


class PairsSettings(OneTarget, OneAlgorithm):
    """Which mated pairs are taken, and what counts as verified."""

    partition_by: Annotated[
        str | None,
        About(
            "Good, Bad and Ugly",
            "Partitions made from an algorithm's scores, or from their fusion",
            offered=references,
            empty="None",
            place=MAKE_PARTITIONS,
        ),
    ] = None


class ModelSettings(Confidence, Resampling, PairsSettings):
    """Fit the covariate model, and give adjusted verification rates or adjusted FMRs."""

    errors: Annotated[
        Names, About("Errors to explain", "A report can have a model of each", choices=ERRORS, place=None, several=True)
    ] = (FALSE_NON_MATCHES,)
    formula: Annotated[
        str | None, About("Formula", "Such as 'verified ~ gender + (1|subject)'", empty="A proposed one", place=None)
    ] = None
    false_match_formula: Annotated[
        str | None,
        About(
            "Formula for false matches",
            "Such as 'matched ~ same_gender', for where the other formula is given too",
            empty="A proposed one",
            place=None,
        ),
    ] = None
    select: Annotated[
        bool, About("The terms are", choices=switch("Given", "Chosen by blocked forward selection"), place=None)
    ] = False
    selected: Annotated[
        Names, About("Selected terms", "Those of the formula that were chosen on these same data", place=None)
    ] = ()
    method: Annotated[str, About("Method", choices=METHODS, place=ESTIMATION)] = "auto"
    bootstrap: Annotated[
        Bootstrap,
        About(
            "Resamples of the subjects",
            "0 gives model-based intervals",
            keys=("model_bootstrap", "bootstrap"),
            place=ESTIMATION,
        ),
    ] = MODEL_REPLICATES
    weights: Annotated[str, About("Means weigh the other factors' levels", choices=WEIGHTS, place=ESTIMATION)] = (
        "proportional"
    )
    means: Annotated[Names, About("Means of", "A factor", empty="Every factor", place=None)] = ()
    by: Annotated[
        str | None, About("Means split by", "A factor, such as partition", keys=("means_by",), place=None)
    ] = None

    @model_validator(mode="after")
    def _one_source_of_terms(self) -> Self:
        if self.select and self.formula is not None:
            raise InputError("--select chooses the formula, so it cannot be given with --formula.")
        return self

    @model_validator(mode="after")
    def _fit_the_kind_of_error(self) -> Self:
        for name in self.errors:
            if name not in ERRORS:
                raise unknown("kind of error", name, ERRORS)
        if self.errors == (FALSE_MATCHES,):
            for name in ONLY_OF_MATED_PAIRS:
                if getattr(self, name) != type(self).model_fields[name].default:
                    raise InputError(f"--{name.replace('_', '-')} is only for a model of false non-matches.")
        return self

    @property
    def is_of_false_matches(self) -> bool:
        if len(set(self.errors)) != 1:
            raise InputError(f"A model is of one kind of error: {' or '.join(ERRORS)}. A report can have both.")
        return FALSE_MATCHES in self.errors

    @property
    def formula_setting(self) -> str:
        """The name of the setting that has the formula for this kind of error."""
        return (
            "false_match_formula"
            if self.is_of_false_matches and (self.false_match_formula or not self.formula)
            else "formula"
        )

    @property
    def own_formula(self) -> str | None:
        formula: str | None = getattr(self, self.formula_setting)
        return formula

    @classmethod
    def runs(cls, study: "Study", given: dict[str, Any]) -> list[dict[str, Any]]:
        """Once for each kind of error, without the settings that are only for the other."""
        kinds, runs = dict.fromkeys(as_tuple(given.get("errors", FALSE_NON_MATCHES))), []
        is_for_matches = FALSE_MATCHES in kinds and re.match(r"\s*matched\s*~", str(given.get("formula"))) is not None
        for kind in kinds:
            others = {*ONLY_OF_MATED_PAIRS} if kind == FALSE_MATCHES else {"false_match_formula"}
            if is_for_matches != (kind == FALSE_MATCHES):
                others.add("formula")
            runs.append({name: value for name, value in given.items() if name not in others} | {"errors": kind})
        return runs
