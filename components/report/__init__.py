"""A study's findings as one file that can be handed on, printed or presented."""
