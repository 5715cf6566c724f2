"""ToMi and Hi-ToM, answered by the `memory` and `rules` modules."""
