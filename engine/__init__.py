"""Pure rules: no files, terminal, clock or global state."""
