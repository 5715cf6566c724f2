"""What people do in working-memory experiments: published summaries, and a reader for more."""
