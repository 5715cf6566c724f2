"""The basal ganglia and thalamus, in spiking cells."""
