"""Results that have a part for each algorithm, and within it for each partition."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, Self, TypeVar


class Partitioned(Protocol):
    """An algorithm's result, with the same for each of its partitions if it has several."""

    @property
    def name(self) -> str: ...

    @property
    def scope(self) -> str:
        """What a table calls the partitions that the algorithm's own row pools."""

    @property
    def partitions(self) -> Sequence[Self]: ...

    def contents(self) -> dict[str, Any]: ...


Part = TypeVar("Part", bound=Partitioned)


def by_partition(algorithms: Sequence[Part]) -> Iterator[tuple[dict[str, str], Part]]:
    """Give each algorithm and then its partitions, with the first cells of their rows."""
    for algorithm in algorithms:
        yield {"algorithm": algorithm.name, "partition": algorithm.scope}, algorithm
        for part in algorithm.partitions:
            yield {"algorithm": algorithm.name, "partition": part.name}, part


def nested_contents(algorithms: Sequence[Partitioned]) -> list[dict[str, Any]]:
    return [{**each.contents(), "partitions": [part.contents() for part in each.partitions]} for each in algorithms]
