"""The messages that modules exchange, grouped by what they are about."""
