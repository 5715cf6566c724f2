"""Experiments on spiking brains: silencing pulses, rasters and export."""
