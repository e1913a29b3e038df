"""The name and author of Rule of Cool."""

from engine.model.ruleset_summary import RulesetSummary

SUMMARY = RulesetSummary(
    id="roc",
    name="Rule of Cool",
    author="Andrew Diederich",
    description="More to weigh: 2d10, a choice of defenses, and Cool earned by showing off.",
)
