"""What each section of a report is given, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from ...analysis.covariates.pairs import MatedPairs
from ...analysis.glmm.bootstrap import Replicates
from ...analysis.glmm.fit import ModelFit
from ...analysis.report_settings import ReportSettings
from ...analysis.resampling import Resampling
from ...analysis.study.study import Study


@dataclass(frozen=True, eq=False)
class Exhibit:
    finding: str
    figure: go.Figure | None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # printed, by their titles
    numbers: dict[str, pd.DataFrame] = field(default_factory=dict)  # too long to print, and only in the zip
    notes: tuple[str, ...] = ()
    height: int = 380  # of the figure on paper, in pixels


Found = tuple[list[Exhibit], str]  # with the method


@dataclass(frozen=True)
class Run:
    study: Study
    settings: ReportSettings
    bootstrap: Callable[[MatedPairs, ModelFit], Replicates]

    @property
    def algorithm(self) -> str:
        return self.settings.algorithm or self.study.algorithms[0]

    @property
    def resampling(self) -> Resampling:
        return Resampling(self.settings.resamples * self.study.knows_subjects, self.settings.seed)

    @property
    def intervals(self) -> str:
        count = self.resampling.replicates
        return (
            f"Intervals are 95%, and take the subject as the unit ({count:,} resamples)."
            if count
            else "There are no intervals."
        )
