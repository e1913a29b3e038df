"""Drawing of a board at any scale. `scene` has the input data, and `painter` is the entry point."""
