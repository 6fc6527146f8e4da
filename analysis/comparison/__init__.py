"""Algorithms beside each other."""
