"""The workshop's descriptions of a Semblance, with the numbers that the current ruleset gives it."""

from attrs import evolve

from engine.campaign.content import CampaignContent
from engine.model.abilities import Ability, Effect
from engine.model.components import Stats
from engine.presentation.event_text import LogLine
from engine.setup.character_spec import SEMBLANCE_TIERS, SemblanceSpec, SemblanceTier, build_semblance_ability

WORKSHOP_RULE_ID = "house.workshop"
_TIMED_VERBS = ("status", "decoy", "conjure", "glyph", "platform", "copy")
# Longest first.
_DURATION_LABELS = frozendict(
    fight="for the fight", next="through next turn", round="for a round", turn="this turn"
)


def build_ability_as_resolved_in_fight(
    content: CampaignContent, spec: SemblanceSpec, tier: SemblanceTier
) -> Ability:
    """Return the ability `tier` of `spec` as it resolves in a fight."""
    ability = build_semblance_ability(spec, tier, content.semblance_effects, content.semblance_modifiers)
    return content.campaign_rules.limit_semblance_ability(ability)


def _format_ability_targeting(ability: Ability) -> str:
    if ability.target == "self":
        return f"you and allies within {ability.radius} ft" if ability.radius else "you"
    if ability.shape != "burst":
        return f"foes in a {ability.reach} ft {ability.shape}"
    has_strike = any(effect.verb == "strike" for effect in ability.effects)
    reach_text = "in weapon reach" if has_strike else f"within {ability.reach} ft"
    noun, others = ("a foe", "foes") if ability.target == "foe" else ("an ally", "allies")
    return f"{noun} {reach_text}" + (f" and {others} {ability.radius} ft around" if ability.radius else "")


def _format_effect_duration(effects: tuple[Effect, ...]) -> str:
    durations = {effect.lasts for effect in effects if effect.verb in _TIMED_VERBS and effect.on == "target"}
    return next((label for lasts, label in _DURATION_LABELS.items() if lasts in durations), "")


def format_ability_numbers(ability: Ability) -> str:
    """Return the target, effects and longest duration of `ability` as one sentence."""
    if reaction := ability.reaction:
        text = f"Set up {_DURATION_LABELS[reaction.lasts]}; {ability.format_summary()}"
    else:
        summary = evolve(ability, radius=0, shape="burst").format_summary()
        duration = _format_effect_duration(ability.effects)
        text = f"On {_format_ability_targeting(ability)}: {summary}" + (f"; {duration}" if duration else "")
    return f"{text}."


def format_ability_description(
    content: CampaignContent, sheet: Stats, spec: SemblanceSpec, tier: SemblanceTier
) -> str:
    """Return the numbers of the ability `tier` of `spec`, then its cost for a hero with `sheet`."""
    ability = build_ability_as_resolved_in_fight(content, spec, tier)
    cost = content.campaign_rules.format_semblance_cost(sheet, ability, strong=tier == "strong")
    return f"{format_ability_numbers(ability)} {cost}."


def format_semblance_workshop_lines(
    content: CampaignContent, sheet: Stats, spec: SemblanceSpec | None
) -> list[LogLine]:
    if spec is None:
        return [LogLine("No Semblance yet. Pick a preset, or an effect.", WORKSHOP_RULE_ID, "quiet")]
    lines = [LogLine(f"{spec.name}: {spec.about}" if spec.about else spec.name, WORKSHOP_RULE_ID, "heading")]
    for tier in SEMBLANCE_TIERS:
        name = build_ability_as_resolved_in_fight(content, spec, tier).name
        description = format_ability_description(content, sheet, spec, tier)
        lines.append(LogLine(f"{name} ({tier}). {description}", WORKSHOP_RULE_ID, "quiet"))
    effects = dict.fromkeys(content.semblance_effects[spec.get_effect_id(tier)] for tier in SEMBLANCE_TIERS)
    return lines + [
        LogLine(f"{effect.name}: {effect.about}", WORKSHOP_RULE_ID, "quiet") for effect in effects
    ]
