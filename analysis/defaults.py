"""Defaults that the pages, the commands and the Python calls share. Nothing heavy is imported here."""

DEFAULT_FMR = 0.001
DEFAULT_REPLICATES = 2_000
