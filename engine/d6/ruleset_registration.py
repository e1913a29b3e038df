"""The `RulesetDefinition` that registers Test Chamber, with its content limits and hints."""

from engine.d6.campaign_rules import D6CampaignRules
from engine.d6.config import CustomDust, RulesConfig
from engine.d6.presenter import D6Presenter
from engine.d6.ruleset import D6Ruleset
from engine.d6.stats import ATTRIBUTES, BUILTIN_DUST_KINDS, CharacterSheet, StatBlock
from engine.definitions.ruleset_definition import (
    ANY,
    DISTANCE_SPAN,
    POSITIVE_SPAN,
    SCALING_SPANS,
    SMALL_SPAN,
    ContentErrors,
    DiceBudget,
    EffectValidator,
    FieldLimits,
    RulesetDefinition,
    TunableStat,
)
from engine.setup.level_scaling import ScalingRow

_SCORE_SPAN = (-10, 20)
_VALUE_RANGES: FieldLimits = {
    StatBlock: {"health": (1, 9999), ANY: _SCORE_SPAN},
    CharacterSheet: {
        "range": DISTANCE_SPAN,
        "loaded": (0, 20),
        "carried": (0, 20),
        "aura": (1, 999),
        "first_aura": (1, 999),
        ANY: _SCORE_SPAN,
    },
    ScalingRow: SCALING_SPANS,
    RulesConfig: {
        "attributes": _SCORE_SPAN,
        "aura": (1, 200),
        "keen_dice": (1, 10),
        "heavy_dice": (1, 10),
        "melee_reach": (5, 30),
        "longest_range": DISTANCE_SPAN,
        "actions": (1, 6),
        "move": (5, 120),
        "move_per_agility": (0, 30),
        "move_per_aura": (5, 30),
        "leap": (0, 60),
        "heal_reach": DISTANCE_SPAN,
        "rounds_to_die": POSITIVE_SPAN,
        "fall": (5, 100),
        "loaded": POSITIVE_SPAN,
        "carried": (0, 20),
        "fire_dice": (1, 10),
        "ice_length": (5, 60),
        "ice_height": (5, 60),
        "wind_push": (5, 120),
        "platform_height": (5, 60),
        "dust_reach": (5, 120),
        "milestone_points": SMALL_SPAN,
        "highest_attribute": POSITIVE_SPAN,
        "budget": POSITIVE_SPAN,
        "budget_rounds": POSITIVE_SPAN,
        "adaptation": (0, 1),
        "weak_cost": (1, 99),
        "strong_cost": (1, 99),
        ANY: (0, 99),
    },
}
_LIST_LENGTHS: FieldLimits = {
    RulesConfig: {"attributes": (4, 4), "grades": (1, 100)},
    CustomDust: {"effects": (1, 8)},
}


def _validate_config(
    config: RulesConfig, _defaults: RulesConfig, validate_effects: EffectValidator
) -> ContentErrors:
    if config.aura + min(config.attributes) < 1:
        yield "aura", "the lowest leadership would leave no Aura: raise it"
    for kind, custom_dust in config.dust.items():
        if kind in BUILTIN_DUST_KINDS:
            yield f"dust.{kind}", "a written Dust is changed by its numbers: give this one another name"
        yield from validate_effects(f"dust.{kind}.effects", custom_dust.effects, allow_strike=False)


DEFINITION: RulesetDefinition[RulesConfig] = RulesetDefinition(
    rules_type=D6Ruleset,
    presenter=D6Presenter(),
    campaign_rules_type=D6CampaignRules,
    sheet_type=CharacterSheet,
    stat_block_type=StatBlock,
    tunable_stats=(
        TunableStat("accuracy", ("ferocity",), 2),
        TunableStat("defense", ("agility",), 2, adds_durability=True),
    ),
    requires_tables=True,
    value_ranges=_VALUE_RANGES,
    list_lengths=_LIST_LENGTHS,
    validate_config=_validate_config,
    get_roll_names=lambda _config: ATTRIBUTES,
    get_dice_budget=lambda config: DiceBudget(config.budget, config.budget_rounds),
    faunus_attributes=ATTRIBUTES,
    sells_dust_by_kind=True,
    question_hints=frozendict(
        {"join": "A teammate offers a combo: you both roll, and the best roll counts."}
    ),
    rule_hints=frozendict(
        {
            "d6.combo": "c is a combo: each spends an action, and the best roll counts for all.",
            "d6.dust.spend": "{dust} adds Dust to the attack, {boost} adds more. Each cartridge works once.",
            "d6.semblance": "s is your Semblance. It spends Aura, which is all that protects you.",
        }
    ),
)
