"""Implementations of the `rules` slot."""
