"""Results that have a part for each algorithm, and within it for each partition."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, Self, TypeVar

from ..study.scores import WHOLE_STUDY


class Partitioned(Protocol):
    """What was found of an algorithm, and the same of each of its partitions if it has several."""

    @property
    def name(self) -> str: ...

    @property
    def partitions(self) -> Sequence[Self]: ...

    def contents(self) -> dict[str, Any]: ...


Found = TypeVar("Found", bound=Partitioned)


def by_partition(algorithms: Sequence[Found]) -> Iterator[tuple[dict[str, str], Found]]:
    """Each algorithm and then its partitions, with the first cells of their rows."""
    for found in algorithms:
        yield {"algorithm": found.name, "partition": WHOLE_STUDY}, found
        yield from (({"algorithm": found.name, "partition": part.name}, part) for part in found.partitions)


def nested_contents(algorithms: Sequence[Partitioned]) -> list[dict[str, Any]]:
    return [{**found.contents(), "partitions": [part.contents() for part in found.partitions]} for found in algorithms]
