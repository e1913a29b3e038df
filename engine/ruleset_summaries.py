"""The summary of every ruleset, by id. Unlike `engine.registry`, this imports no rules."""

from engine.d6 import summary as d6
from engine.model.ruleset_summary import RulesetSummary
from engine.roc import summary as roc

RULESET_SUMMARIES: frozendict[str, RulesetSummary] = frozendict(
    {summary.id: summary for summary in (d6.SUMMARY, roc.SUMMARY)}
)
