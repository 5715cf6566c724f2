"""Implementations of the `saccades` slot."""
