"""The one error that users are meant to see, and help for wording it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from types import UnionType

from .wording import listed


class InputError(ValueError):
    """The input cannot be used as given. The message names the cause and the remedy."""

    setting: str | None = None  # the one whose value is at fault, if that is known


class Lacking(InputError):
    """The study lacks what an analysis needs, such as a second algorithm or covariates."""


class Undecided(InputError):
    """The input can be read in more than one way. The message names the options that decide it."""


@contextmanager
def blaming(setting: str) -> Iterator[None]:
    """Put any `InputError` down to this setting, so that a page can mark its field."""
    try:
        yield
    except InputError as error:
        error.setting = error.setting or setting
        raise


def check_type(name: str, given: object, kind: type | UnionType, wanted: str) -> None:
    """Refuse an argument of a public call that is not of its kind."""
    if not isinstance(given, kind):
        raise InputError(f"{name} takes {wanted}, and not a {type(given).__name__}.")


def spelled(name: str, known: Iterable[object]) -> str:
    """The known name that differs from this one at most in letter case, if there is just one. Else the name itself."""
    alike = [str(option) for option in known if str(option).casefold() == str(name).casefold()]
    return alike[0] if len(alike) == 1 else name


def unknown(kind: str, name: str, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the known ones."""
    by_lower_case = {str(option).lower(): str(option) for option in known}
    close = get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0.75)
    if close:
        return InputError(f"There is no {kind} '{name}'. Did you mean '{by_lower_case[close[0]]}'?")
    return InputError(f"There is no {kind} '{name}'. Choose from: {listed(by_lower_case.values(), 30)}.")
