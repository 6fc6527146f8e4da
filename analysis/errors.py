"""The one error that users are meant to see, and help for wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The input cannot be used as given. The message names the cause and the remedy."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`counted(1200, "pair")` is "1,200 pairs"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def joined(words: list[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def unknown(kind: str, name: str, known: Iterable[object]) -> InputError:
    """The error for a name that is not among the known ones."""
    by_lower_case = {str(option).lower(): str(option) for option in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.75)
    if close:
        return InputError(f"There is no {kind} '{name}'. Did you mean '{by_lower_case[close[0]]}'?")
    return InputError(f"There is no {kind} '{name}'. Choose from: {listed(by_lower_case.values(), 30)}.")
