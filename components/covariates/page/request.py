"""The model that a view asks for, and its jobs."""

from typing import Any

from ....analysis.covariates.model import Model, ModelSummary
from ....analysis.covariates.selection import Selection
from ....analysis.covariates.settings import ModelSettings
from ....analysis.glmm.bootstrap import Replicates
from ....server.steps import StepJob
from ...job_status import status
from ...view import View


def model_of(view: View, settings: ModelSettings | None = None) -> Model:
    return Model(view.study, settings or view.checked(ModelSettings), view.runner)


def bootstrap_job(view: View) -> StepJob[Replicates]:
    return StepJob(view.handle, model_of(view).resampling)


def selection_job(view: View) -> StepJob[Selection]:
    return StepJob(view.handle, model_of(view).selecting)


def summary_of(view: View) -> tuple[Any, ModelSummary]:
    """The bar that follows the bootstrap, and the result, whose intervals are model-based until that has ended."""
    model = model_of(view)
    if not model.settings.bootstrap:
        return None, model.summary(None)
    job = StepJob(view.handle, model.resampling)
    # The bar comes first: if the job ends in between, the next poll draws the page again.
    bar = status(view, job, f"{job.title} {model.settings.bootstrap:,} times", "For now the intervals are model-based.")
    return bar, model.summary(job.result())
