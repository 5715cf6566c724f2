"""Implementations of the `memory` slot."""
