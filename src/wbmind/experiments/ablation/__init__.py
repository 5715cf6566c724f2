"""`ablate` and `sweep`: many variants of one brain on the same trials, cell by cell, on Dask."""
