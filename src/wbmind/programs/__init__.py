"""What is particular to each task, as productions that are handed to the `rules` module."""
