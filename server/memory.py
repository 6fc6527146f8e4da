"""What the server remembers between requests.

It is keyed by objects that a user can get only by opening their study.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough for a lab's users to each keep a few results of one kind.
KEPT = 48

_caches: list[Any] = []


def remembered(function: Function, kept: int = KEPT) -> Function:
    _caches.append(cache := lru_cache(kept)(function))
    return cast("Function", cache)


def forget_all() -> None:
    """So that nothing of a deleted study stays in memory, or keeps its files' space in use."""
    for cache in _caches:
        cache.cache_clear()
