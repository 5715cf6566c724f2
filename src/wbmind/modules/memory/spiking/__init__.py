"""Working memory as persistent activity in spiking attractor networks."""
