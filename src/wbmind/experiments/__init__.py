"""Brains put to tasks: phases, scoring, ablations, reports and trace tools."""
