"""The synthetic demo study, generated from a seed."""
