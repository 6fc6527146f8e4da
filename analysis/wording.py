"""Counts and lists in messages and notes."""

import re
from collections.abc import Iterable

# These set the direction of all that follows, to the paragraph's end. The marks and joiners of real names do not.
DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
OVERRIDES, LEFT_TO_RIGHT_MARK = "\u202d\u202e", "\u200e"
# A right-to-left letter before a number of the sentence, as in "NAME: 3", "NAME (3", "NAME = 3" and "NAME 3%".
BEFORE_NUMBER = re.compile(
    r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc](?=(?:[,:;.] | [(=<>≤≥!]+ ?)[-−+]?[0-9]| [-−+]?[0-9][0-9.,]*%)"
)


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


def isolated(text: str) -> str:
    """Text in which no user's name can reorder the words and numbers around it.

    An override is spelled out, since it disguises the name itself. Other controls of direction, which names get from
    being pasted, are dropped. Arabic and Hebrew keep their letters, but do not draw the next number to their left.
    """
    if text.isascii():
        return text
    text = DIRECTION_CONTROLS.sub(lambda control: _escaped(control) if control[0] in OVERRIDES else "", text)
    return BEFORE_NUMBER.sub(rf"\g<0>{LEFT_TO_RIGHT_MARK}", text)


def with_escapes(toml: str) -> str:
    """TOML that says the same, with its controls of direction spelled out."""
    return DIRECTION_CONTROLS.sub(_escaped, toml)


def printable(text: str) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", _escaped, isolated(text))


def _escaped(control: re.Match[str]) -> str:
    return control[0].encode("unicode_escape").decode()
