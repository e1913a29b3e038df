"""Every ruleset, by id. Importing this also registers their tags and their presenters."""

from engine.d6 import ruleset_registration as d6
from engine.definitions.ruleset_definition import RulesetDefinition
from engine.model.ruleset import Ruleset
from engine.presentation.presenter import register_presenter
from engine.roc import ruleset_registration as roc

DEFINITIONS: frozendict[str, RulesetDefinition] = frozendict(
    {definition.rules_type.id: definition for definition in (d6.DEFINITION, roc.DEFINITION)}
)
RULESETS: frozendict[str, type[Ruleset]] = frozendict(
    {rules_id: definition.rules_type for rules_id, definition in DEFINITIONS.items()}
)

for _rules_id, _definition in DEFINITIONS.items():
    register_presenter(_rules_id, _definition.presenter)
