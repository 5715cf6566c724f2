"""Spiking circuits for modules to build on, and the Brian2 network that runs them."""
