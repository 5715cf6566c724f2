"""ARC (Chollet 2019): task files, grids as object graphs, and recorded replies."""
