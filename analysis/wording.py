"""Counts and lists in messages and notes."""

import re
from collections.abc import Iterable


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`counted(1200, "pair")` is "1,200 pairs"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def joined(words: list[str], conjunction: str = "and") -> str:
    """As in "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def as_rate(given: str | float) -> float:
    """A fraction, from one or from a percentage such as "0.1%". Raises ValueError."""
    text = str(given).strip().replace(",", ".")
    return float(f"{text[:-1].strip()}e-2") if text.endswith("%") else float(text)


def exactly(number: float) -> str:
    """With the digits that it takes to read the same number back, as a threshold must."""
    return repr(float(number)).removesuffix(".0")


def printable(text: str) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: control[0].encode("unicode_escape").decode(), text)
