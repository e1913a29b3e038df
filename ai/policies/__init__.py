"""Decision policies. A policy imports no ruleset; it receives a `Tactics` object."""
