"""Tasks and their file readers. Knows nothing of agents."""
