"""Rule of Cool's entry in the registry."""

from itertools import pairwise

from engine.definitions.ruleset_definition import (
    ANY,
    DISTANCE_SPAN,
    MAX_LIST_LENGTH,
    POSITIVE_SPAN,
    SCALING_SPANS,
    SMALL_SPAN,
    ContentErrors,
    EffectValidator,
    FieldLimits,
    RulesetDefinition,
    TunableStat,
)
from engine.roc.campaign_rules import RocCampaignRules
from engine.roc.config import Complication, DustColour, DustEffect, RulesConfig
from engine.roc.presenter import RocPresenter
from engine.roc.ruleset import RocRuleset
from engine.roc.stats import CharacterSheet, StatBlock
from engine.serialization.converter import format_unknown_name
from engine.setup.level_scaling import ScalingRow

_VALUE_RANGES: FieldLimits = {
    StatBlock: {
        "health": (1, 9999),
        "critical": SMALL_SPAN,
        "threat": SMALL_SPAN,
        "fury": SMALL_SPAN,
        "cost": (0, 9999),
        ANY: (0, 99),
    },
    CharacterSheet: {ANY: (0, 20)},
    DustEffect: {"per_die": SMALL_SPAN, "splash": SMALL_SPAN, "further": (0, 99), "amount": (0, 60)},
    Complication: {ANY: (0, 20)},
    ScalingRow: SCALING_SPANS,
    RulesConfig: {
        "attributes": (0, 20),
        "highest_attribute": POSITIVE_SPAN,
        "attribute_every": POSITIVE_SPAN,
        "aura": (1, 200),
        "actions": (1, 6),
        "majors": (1, 6),
        "ranges": DISTANCE_SPAN,
        "increment": DISTANCE_SPAN,
        "path": (5, 120),
        "block_leap": (0, 60),
        "block_reach": DISTANCE_SPAN,
        "fall": (5, 100),
        "collision": SMALL_SPAN,
        "most_charge": SMALL_SPAN,
        "tier_step": POSITIVE_SPAN,
        "lateral_foes": SMALL_SPAN,
        "rival_health": (0.1, 20),
        "opponent_health": (0.1, 20),
        "speed_per_guard": (0, 2),
        "onslaught_rounds": (0, 20),
        "damage_without_onslaught": (0.1, 10),
        "budget": (1, 50),
        "tiers": (1, 50),
        ANY: (0, 99),
    },
}
_LIST_LENGTHS: FieldLimits = {
    DustEffect: {"effects": (0, 8)},
    DustColour: {"pair": (2, 2)},
    RulesConfig: {
        "attributes": (6, 6),
        "ranges": (4, 4),
        "vaults": (1, 6),
        "styles": (2, 2),
        "skills": (2, 2),
        "defenses": (2, 2),
        "onslaught_rounds": (0, 4),
        ANY: (1, MAX_LIST_LENGTH),
    },
}


def _validate_config(
    config: RulesConfig, defaults: RulesConfig, validate_effects: EffectValidator
) -> ContentErrors:
    for style in config.styles:
        if style not in defaults.styles:
            yield f"styles.{style}", format_unknown_name("style", style, defaults.styles)
    if config.tiers["critical"] > config.tier_step:
        yield (
            "tiers.critical",
            (
                f"{config.tiers['critical']} exceeds `tier_step` ({config.tier_step}), "
                "but Critical must be the pick that is always open"
            ),
        )
    if any(inner >= outer for inner, outer in pairwise(config.ranges)):
        yield (
            "ranges",
            f"each range must be greater than the previous one, but they are {list(config.ranges)}",
        )
    for element, colour in config.dust.items():
        for form, dust in (("crystal", colour.crystal), ("round", colour.round)):
            yield from validate_effects(f"dust.{element}.{form}.effects", dust.effects, allow_strike=True)


DEFINITION: RulesetDefinition[RulesConfig] = RulesetDefinition(
    rules_type=RocRuleset,
    presenter=RocPresenter(),
    campaign_rules_type=RocCampaignRules,
    sheet_type=CharacterSheet,
    stat_block_type=StatBlock,
    tunable_stats=(
        TunableStat("accuracy", ("attack", "special"), 5),
        TunableStat("defense", ("defense",), 5, adds_durability=True),
    ),
    requires_tables=True,
    value_ranges=_VALUE_RANGES,
    list_lengths=_LIST_LENGTHS,
    validate_config=_validate_config,
    get_roll_names=lambda config: config.skills,
    get_defense_names=lambda config: config.defenses,
    question_hints=frozendict(
        {
            "defense": "Foes never roll: you do. Win by 5 to strike back; {dust} changes that follow-up.",
            "tier": "Each 5 over Defense buys a pick; a row takes them all. {auto} sets a standing answer.",
        }
    ),
    rule_hints=frozendict(
        {
            "roc.boost": "HP is Health. C is Capacity, for shots, Dust ({dust}) and boosts ({boost}).",
            "roc.cool.pun": "After a kill or a big hit, a pun earns Cool: a die on every roll.",
            "roc.semblance": "s is your Semblance. Rows marked +Cool earn the team a die: n lists them.",
            "roc.cool": "Teammates earn only so much Cool. The rest is yours to earn: n says how.",
        }
    ),
)
