"""gCOG, answered by the `memory` and `rules` modules."""
