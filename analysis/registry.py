"""Every analysis. Its command, its page and its chapter of the report are made from its line here."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .declaring import AnalysisSettings
    from .parallel import Runner
    from .result import Result
    from .study.study import Study


@dataclass(frozen=True)
class Analysis:
    """An analysis by names alone, so that nothing of it is imported until it is used.

    Its topic is the folder that has the function. For the name `tail_sweep`, that folder's `settings.py` has
    `TailSweepSettings`, and its `api.py` the Python call `tail_sweep`.
    """

    name: str
    function: str  # of a study, the settings and, if it wants one, a `runner`
    title: str  # of its chapter
    _: KW_ONLY
    page: str  # that shows it, by its name in the address
    tab: str = ""  # by default its title
    after: str = ""  # the analysis whose chapter it shares
    is_usual: bool = True  # whether a report has it without being asked

    @property
    def topic(self) -> str:
        return self.function.partition(".")[0]

    @property
    def section(self) -> str:
        """The name by which a report is asked for its chapter."""
        return SECTION_NAMES.get(self.after or self.name, self.after or self.name)

    @property
    def settings(self) -> "type[AnalysisSettings]":
        kind: type[AnalysisSettings] = _imported(f"{self.topic}.settings:{self.name.title().replace('_', '')}Settings")
        return kind

    def run(self, study: "Study", settings: "AnalysisSettings", runner: "Runner") -> "Result":
        """Give its result, from the runner's memory if that has it. A function with a runner sees to that itself."""
        function: Callable[..., Result] = _imported(self.function)
        if "runner" in inspect.signature(function).parameters:
            return function(study, settings, runner)
        return runner.memory.recall(function, study, settings)


def _imported(name: str) -> Any:
    module, _, attribute = name.partition(":")
    return getattr(import_module(f".{module}", __package__), attribute)


# fmt: off
_ALL = (
    Analysis("distributions", "exploration.distributions:distributions", "The data", page="data"),
    Analysis("inspect", "exploration.inspection:inspect", "Cells", page="data", after="distributions"),
    Analysis("verify", "verification.rates:verify", "Accuracy", page="accuracy", tab="Error rates"),
    Analysis("identify", "searches.identification:identify", "Searches", page="accuracy", after="verify"),
    Analysis("compare", "comparison.compare:compare", "Comparison", page="compare"),
    Analysis("conditions", "comparison.conditions:conditions", "Where each fails", page="compare", after="compare"),
    Analysis("groups", "groups.rates:group_rates", "Group differences", page="accuracy", tab="Groups"),
    Analysis("quality", "quality.discards:error_against_discard", "Quality", page="accuracy"),
    Analysis("model", "covariates.model:summarise", "Conditions that matter", page="covariates"),
    Analysis("meta", "meta.evaluation:meta", "Failure prediction", page="failures"),
    Analysis("predict", "meta.predictions:predict", "Predicted failures", page="failures", is_usual=False),
    Analysis("goodness_of_fit", "meta.tail_checks:goodness_of_fit", "Fit of tails", page="failures", is_usual=False),
    Analysis("tail_sweep", "meta.tail_checks:sweep", "Tail size", page="failures", is_usual=False),
    Analysis("fusion", "fusion.fuse:compare_fusion", "Fusion", page="failures", is_usual=False),
    Analysis("check", "requirements.check:check", "Requirements", page="requirements", tab="Verdict", is_usual=False),
)
# fmt: on
ANALYSES: Mapping[str, Analysis] = {analysis.name: analysis for analysis in _ALL}
# These sections of a report are named for their pages. Any other has the name of its analysis.
SECTION_NAMES = {
    "distributions": "data",
    "verify": "accuracy",
    "model": "covariates",
    "meta": "failures",
    "check": "requirements",
}
