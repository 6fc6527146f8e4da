"""What an analysis may ask to have kept. Commands and Python calls keep nothing, and the server does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, Self, TypeVar

if TYPE_CHECKING:
    from .parallel import Runner


class Storable(Protocol):
    def to_bytes(self) -> bytes: ...

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self: ...


Outcome = TypeVar("Outcome")
Stored = TypeVar("Stored", bound=Storable)


@dataclass(frozen=True, eq=False)
class LongStep(Generic[Stored]):
    """Work that takes so long that the server runs it as a job, and keeps its outcome on disk."""

    title: str  # as a user is told of it
    request: str  # all that the outcome depends on, besides the study
    compute: Callable[["Runner"], Stored]
    kind: type[Stored]


class Memory:
    """Computes everything anew."""

    def recall(self, step: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """What the step gives for these arguments."""
        return step(*arguments)

    def finish(self, step: LongStep[Stored], runner: "Runner") -> Stored:
        return step.compute(runner)
