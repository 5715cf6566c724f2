"""Implementations of the `fovea` slot."""
