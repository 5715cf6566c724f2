"""The bus, messages, modules, wiring, checkpoints and traces. Knows nothing of tasks."""
