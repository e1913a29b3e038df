"""Ruleset-independent campaign state and rules: the team, the story and downtime."""
