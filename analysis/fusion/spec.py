"""Which algorithms to fuse, and how."""

from typing import Literal

from ..settings import Settings

AUTO = "auto"


class FusionSpec(Settings):
    rule: str = AUTO
    name: str | None = None
    algorithms: tuple[str, ...] = ()  # by default all that are no fusion themselves
    tail: int | None = None
    weights: Literal["learned", "equal"] = "learned"

    @property
    def algorithm(self) -> str:
        return self.name or f"Fusion ({self.rule})"
