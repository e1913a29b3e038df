"""Tactics for the Rule of Cool ruleset."""
