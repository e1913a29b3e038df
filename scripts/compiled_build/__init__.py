"""The optional mypyc build of the modules that fights spend their time in. See docs/compiling.md."""
