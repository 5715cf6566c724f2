"""Implementations of the `selection` slot."""
