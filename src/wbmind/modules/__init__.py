"""Implementations of the slots. Each imports `architecture` and never another slot."""
