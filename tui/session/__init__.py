"""Games as a person plays them, for the screens and line-by-line play alike. Nothing here draws."""
