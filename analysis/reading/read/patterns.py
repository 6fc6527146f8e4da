"""A user's subject pattern, with limits on the time and the memory that it may take."""

import re
import time
from collections.abc import Set

import regex

from ...errors import InputError
from ...wording import counted

PATTERN_SECONDS, PATTERN_SECONDS_PER_ID = 2, 1e-4
MAX_WRITTEN_OUT = 20_000
# A plus, or a brace with its least count. In a verbose pattern, spaces and comments may stand among the digits.
REPETITION = re.compile(r"\+|\{(?=((?:[0-9\s]|#.*\n)+))")
RECURSION = re.compile(r"(?<!\\)\(\?(R|[+-]?[0-9]|&|P[>&])")


def match_pattern(text: str, ids: list[str], probes: Set[str]) -> dict[str, list[str | None]]:
    """Each id's subject, and its other named groups. Only all of the `probes` together may lack a subject."""
    if RECURSION.search(text):
        raise InputError(f"The subject pattern '{text}' calls a group or itself, which may never end. Write it out.")
    if _is_too_long(text):
        raise InputError(
            f"The subject pattern '{text[:200]}' is too large: with its repetitions written out, it could have over "
            f"{MAX_WRITTEN_OUT:,} characters. Avoid large counts, and a repetition within a repetition."
        )
    try:
        pattern = regex.compile(text)
    except (regex.error, OverflowError, RecursionError) as error:
        raise InputError(f"The subject pattern '{text}' is not a regular expression: {error}.") from None
    subject_group = pattern.groupindex.get("subject", min(pattern.groups, 1))
    deadline = time.monotonic() + PATTERN_SECONDS + len(ids) * PATTERN_SECONDS_PER_ID
    try:
        searches = [pattern.search(name, timeout=max(deadline - time.monotonic(), 1e-6)) for name in ids]
    except (TimeoutError, MemoryError):
        advice = "Avoid a repetition within a repetition."
        raise InputError(f"The subject pattern '{text}' takes too long. {advice}") from None
    matches = [match if match and match[subject_group] else None for match in searches]
    if (unmatched := [name for name, match in zip(ids, matches, strict=True) if not match]) and set(
        unmatched
    ) != probes:
        raise InputError(
            f"The subject pattern '{text}' finds no subject in {counted(len(unmatched), 'id')}, "
            f"starting with '{unmatched[0]}'."
        )
    groups = {name: group for name, group in pattern.groupindex.items() if group != subject_group}
    return {
        name: [match[group] if match else None for match in matches]
        for name, group in {"subject": subject_group, **groups}.items()
    }


def _is_too_long(text: str) -> bool:
    """Compiling writes out each repetition, with no limit on time or memory. So its length is bounded beforehand.

    The bound parses nothing, and so no syntax hides a group from it: a repeated group is taken to be all that precedes.
    """
    length, start = 0, 0
    for repetition in REPETITION.finditer(text):
        digits = re.sub(r"#.*|\s", "", repetition[1] or "1").lstrip("0")
        copies, piece = 1 + int(digits[:9] or 0), text[start : repetition.start()]
        if piece.endswith(")") or piece[-1:].isspace():
            length = (length + len(piece)) * copies
        else:
            length += len(piece) * copies
        if length > MAX_WRITTEN_OUT:
            return True
        start = repetition.start()
    return length + len(text[start:]) > MAX_WRITTEN_OUT
