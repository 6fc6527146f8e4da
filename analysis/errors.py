"""The one error that users are meant to see, and help for wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

from .wording import listed


class InputError(ValueError):
    """The input cannot be used as given. The message names the cause and the remedy."""


def unknown(kind: str, name: str, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the known ones."""
    by_lower_case = {str(option).lower(): str(option) for option in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.75)
    if close:
        return InputError(f"There is no {kind} '{name}'. Did you mean '{by_lower_case[close[0]]}'?")
    return InputError(f"There is no {kind} '{name}'. Choose from: {listed(by_lower_case.values(), 30)}.")
