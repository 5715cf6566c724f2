"""Tools that read a trace: filter it, explain it, compare it, replay it and draw it."""
