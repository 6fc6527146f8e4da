"""The settings of `inspect` and `distributions`."""

from ..shared_settings import OneAlgorithm, Scope


class InspectSettings(Scope):
    """Show what was read, and count each kind of cell."""


class DistributionsSettings(OneAlgorithm):
    """Give the histograms of the mated and the non-mated scores."""
