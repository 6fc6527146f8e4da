"""The one error that users are meant to see, and help for wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

from .wording import listed


class InputError(ValueError):
    """The input cannot be used as given. The message names the cause and the remedy."""


class Undecided(InputError):
    """The input can be read in more than one way. The message names the options that decide it."""


def spelled(name: str, known: Iterable[object]) -> str:
    """The known name that differs from this one at most in letter case, if there is just one. Else the name itself."""
    alike = [str(option) for option in known if str(option).casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


def unknown(kind: str, name: str, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the known ones."""
    by_lower_case = {str(option).lower(): str(option) for option in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.75)
    if close:
        return InputError(f"There is no {kind} '{name}'. Did you mean '{by_lower_case[close[0]]}'?")
    return InputError(f"There is no {kind} '{name}'. Choose from: {listed(by_lower_case.values(), 30)}.")
