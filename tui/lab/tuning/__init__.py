"""`remnant tune`: finds a small change to an encounter that gives a target win rate."""
