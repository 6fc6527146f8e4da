"""The model that a view asks for, and its jobs."""

from typing import Any

from ....analysis.covariates.model import Model, ModelSummary
from ....analysis.covariates.pairs import OWN_COLUMNS, PARTITION
from ....analysis.covariates.selection import Selection
from ....analysis.covariates.settings import ModelSettings
from ....analysis.errors import Lacking
from ....analysis.glmm.bootstrap import Replicates
from ....server.steps import StepJob
from ...job_status import status
from ...view import View


def model_of(view: View, settings: ModelSettings | None = None) -> Model:
    model = Model(view.study, settings or view.checked(ModelSettings), view.runner)
    frame = model.opening_pairs.frame
    if len(frame.columns) <= len(OWN_COLUMNS) + 1 and frame[PARTITION].nunique() < 2 and not model.settings.partition:
        raise Lacking(
            "This study has no covariates yet. To learn under which conditions the matcher fails, add a table with a "
            "row for each sample or each subject, and columns such as pose, lighting or age."
        )
    return model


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
