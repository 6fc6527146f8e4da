"""The settings of a fusion."""

from typing import Annotated

from ..declaring import About, AnalysisSettings, Names
from ..meta.settings import Tail
from ..shared_settings import Confidence, InPartition

AUTO = "auto"
RULE_TITLES = {
    AUTO: "Automatic",
    "hazard": "Summed H",
    "w_score": "W-scores",
    "drop": "Drop predicted failures",
    "z_score": "Z-scores",
}


class Fusing(AnalysisSettings):
    """Which algorithms to fuse, and how."""

    rule: Annotated[str, About("Fusion rule", choices=RULE_TITLES, keys=("fusion_rule",))] = AUTO
    algorithms: Annotated[Names, About("Algorithms", empty="All that are no fusion", keys=("fused",), place=None)] = ()
    tail: Tail = None
    weights: Annotated[
        str,
        About(
            "Weights",
            "Learned ones are cross-validated by subject",
            choices={"learned": "Learned", "equal": "Equal"},
            keys=("fusion_weights",),
        ),
    ] = "learned"


class FusionSpec(Fusing):
    """A fusion as a study.toml keeps it."""

    name: Annotated[str | None, About("Name")] = None

    @property
    def algorithm(self) -> str:
        return self.name or f"Fusion ({self.rule})"


class FusionSettings(Confidence, Fusing, InPartition):
    """Fuse the algorithms, and show the fusion's ranks beside theirs."""

    @property
    def spec(self) -> FusionSpec:
        return FusionSpec(**dict(self.part(Fusing)))
