"""The names of what a limit is set on, and how its values are written."""

from dataclasses import dataclass

from ..tables import Format


def _percent(rate: float) -> str:
    return f"{digits(100 * rate)}%"


def _points(gap: float) -> str:
    points = digits(100 * gap)
    return f"{'+' if gap > 0 else ''}{points} {'point' if points == '1' else 'points'}"


def _times(ratio: float) -> str:
    return f"{digits(ratio, 4)}×"


def digits(number: float, most: int = 3) -> str:
    """Write a number with a few significant digits, and never with an exponent."""
    return f"{float(f'{number:.{most}g}'):.7f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Measure:
    title: str  # of its rows and its axis
    spoken: str  # in a sentence, where {} is the baseline
    show: Format
    ticks: dict[str, str]


_RATE, _RATIO, _POINTS = {"tickformat": "~%"}, {"ticksuffix": "×"}, {"tickformat": "+~%"}
MEASURES = {
    "fmr": Measure("FMR", "FMR", _percent, _RATE),
    "fnmr": Measure("FNMR", "FNMR", _percent, _RATE),
    "fmr_ratio": Measure("FMR ratio", "FMR relative to the overall one", _times, _RATIO),
    "fnmr_ratio": Measure("FNMR ratio", "FNMR relative to the overall one", _times, _RATIO),
    "fmr_difference": Measure("FMR − baseline", "FMR less that of {}", _points, _POINTS),
    "fnmr_difference": Measure("FNMR − baseline", "FNMR less that of {}", _points, _POINTS),
}
