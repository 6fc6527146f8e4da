"""The model that a view asks for, and its jobs."""

from typing import Any

from ....analysis.covariates.false_matches.model import FalseMatchModel
from ....analysis.covariates.model import Model
from ....analysis.covariates.selection import Selection
from ....analysis.covariates.settings import ModelSettings
from ....analysis.covariates.summary import ModelSummary
from ....analysis.glmm.bootstrap import Replicates
from ....server.steps import StepJob
from ...job_status import status
from ...view import View


def is_of_verification(view: View) -> bool:
    return not view.usable(ModelSettings).is_of_false_matches


def model_of(view: View, settings: ModelSettings | None = None) -> Model:
    """That of verification."""
    return Model(view.study, settings or view.checked(ModelSettings), view.runner)


def either_model(view: View, settings: ModelSettings) -> Model | FalseMatchModel:
    return (FalseMatchModel if settings.is_of_false_matches else Model)(view.study, settings, view.runner)


def bootstrap_job(view: View) -> StepJob[Replicates] | None:
    return StepJob(view.handle, model_of(view).resampling) if is_of_verification(view) else None


def selection_job(view: View) -> StepJob[Selection]:
    return StepJob(view.handle, model_of(view).selecting)


def summary_of(view: View) -> tuple[Any, ModelSummary]:
    """The bar that follows the bootstrap, and the result, whose intervals are model-based until that has ended."""
    model = either_model(view, view.checked(ModelSettings))
    if isinstance(model, FalseMatchModel):
        return None, model.summary()
    if not model.settings.bootstrap:
        return None, model.summary(None)
    job = StepJob(view.handle, model.resampling)
    # The bar comes first: if the job ends in between, the next poll draws the page again.
    bar = status(view, job, f"{job.title} {model.settings.bootstrap:,} times", "For now the intervals are model-based.")
    return bar, model.summary(job.result())
