"""The name and author of Test Chamber."""

from engine.model.ruleset_summary import RulesetSummary

SUMMARY = RulesetSummary(
    id="d6",
    name="Test Chamber",
    author="True_Neutral",
    description="Quick and deadly: one die to hit, team combos, and Dust that runs out.",
)
