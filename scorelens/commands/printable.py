"""Users' text in a terminal."""

import re


def printable(text: str) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: control[0].encode("unicode_escape").decode(), text)
