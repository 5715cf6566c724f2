"""Implementations of the `periphery` slot."""
