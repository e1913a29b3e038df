"""Character validation, milestone advancement, and conversion to a stat block."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from attrs import evolve

from engine.dice.amount import Amount
from engine.model.abilities import Ability
from engine.model.components import Combatant, Monster, Role
from engine.roc.config import RulesConfig
from engine.roc.range_and_cover import LONG
from engine.roc.stats import ATTRIBUTES, Attribute, CharacterSheet, MilestoneGain, StatBlock
from engine.systems.targeting import is_hostile_ability

MILESTONE_GAINS: tuple[MilestoneGain, ...] = get_args(MilestoneGain)


def get_sheet(hero: Combatant) -> CharacterSheet:
    assert isinstance(hero.stats, CharacterSheet)
    return hero.stats


def get_max_aura(config: RulesConfig, sheet: CharacterSheet) -> int:
    return config.aura + sheet.perception + sheet.gains.count("aura")


def list_character_creation_errors(config: RulesConfig, team: Sequence[Combatant]) -> list[str]:
    errors = []
    for hero in team:
        sheet, name = get_sheet(hero), hero.profile.name
        if Counter(getattr(sheet, attribute) for attribute in ATTRIBUTES) != Counter(config.attributes):
            errors.append(f"{name}'s attributes must be {', '.join(map(str, config.attributes))}, one each")
        contents = [*sheet.dust, *sheet.specializations]
        if len(contents) > sheet.slots:
            errors.append(
                f"{name} has {sheet.slots} slots but {len(contents)} Dust colours and specializations"
            )
        errors += [f"{name} has {item} twice" for item, count in Counter(contents).items() if count > 1]
        if sheet.gains:
            errors.append(f"{name} is new, and so has no gains from milestones")
    return errors


def apply_milestone(
    config: RulesConfig, sheet: CharacterSheet, gain: MilestoneGain, attribute: Attribute | None
) -> CharacterSheet:
    """Return `sheet` with `gain` added. Every `config.attribute_every` milestones, also raise `attribute`."""
    sheet = evolve(sheet, gains=(*sheet.gains, gain))
    if attribute and len(sheet.gains) % config.attribute_every == 0:
        sheet = evolve(sheet, **{attribute: min(config.highest_attribute, getattr(sheet, attribute) + 1)})
    return sheet


def _fill_specialization_slot(config: RulesConfig, sheet: CharacterSheet) -> CharacterSheet:
    """Fill one empty slot: with a first colour, else Armor, else the colour with the highest phial bonus."""
    if len(sheet.dust) + len(sheet.specializations) >= sheet.slots:
        return sheet
    if sheet.dust and "armor" not in sheet.specializations:
        return evolve(sheet, specializations=(*sheet.specializations, "armor"))
    available_elements = [element for element in config.dust if element not in sheet.dust]
    available_elements.sort(key=lambda element: -sheet.sum_attributes(config.dust[element].pair))
    return evolve(sheet, dust=(*sheet.dust, *available_elements[:1]))


def advance_to_level(config: RulesConfig, hero: Combatant, level: int) -> Combatant:
    """Return `hero` after `level - 1` milestones, cycling through `MILESTONE_GAINS`.

    Attribute increases go to the better weapon style, then to Perception, then to the other attributes.
    """
    sheet = get_sheet(hero)
    style = max(config.styles[sheet.melee], config.styles[sheet.ranged], key=sheet.sum_attributes)
    attribute_priority: tuple[Attribute, ...] = (*style, "perception", *ATTRIBUTES)
    for milestone_index in range(level - 1):
        attribute = next(
            (name for name in attribute_priority if getattr(sheet, name) < config.highest_attribute), None
        )
        sheet = _fill_specialization_slot(
            config,
            apply_milestone(
                config, sheet, MILESTONE_GAINS[milestone_index % len(MILESTONE_GAINS)], attribute=attribute
            ),
        )
    return evolve(hero, stats=sheet)


def build_stat_block(config: RulesConfig, sheet: CharacterSheet, health_multiplier: float = 1) -> StatBlock:
    """Derive a stat block from `sheet`. Each threshold is attributes plus a base that replaces dice."""
    base, sum_attributes = (
        config.rival_base + len(sheet.gains) // config.attribute_every,
        sheet.sum_attributes,
    )
    return StatBlock(
        round((get_max_aura(config, sheet) + sheet.health) * health_multiplier),
        base + sum_attributes(("agility", "perception")),
        base + max(map(sum_attributes, config.defenses.values())),
        attack=base + max(sum_attributes(config.styles[style]) for style in (sheet.melee, sheet.ranged)),
        special=base + sum_attributes(("willpower", sheet.semblance)),
        threat=1,
    )


def adapt_hero_to_fight_role(config: RulesConfig, hero: Combatant, role: Role) -> Combatant:
    """Convert `hero` to a stat block if `role` opposes the party, because only the party rolls dice."""
    if role not in ("rival", "opponent") or hero.loadout is None:
        return hero
    sheet, weapon, semblance = get_sheet(hero), hero.loadout.weapon, hero.loadout.semblance
    damage = config.rival_damage + len(sheet.gains) // 2
    melee = Ability(weapon.melee, damage=Amount(0, damage + sheet.strength // 2), rule="roc.attack.melee")
    ranged = Ability(
        weapon.ranged, reach=config.ranges[LONG], damage=Amount(0, damage), rule="roc.attack.ranged"
    )
    melee_bonus = sheet.sum_attributes(config.styles[sheet.melee])
    prefers_melee = melee_bonus >= sheet.sum_attributes(config.styles[sheet.ranged])
    abilities = (melee, evolve(ranged, every=1)) if prefers_melee else (ranged, melee)
    specials = tuple(
        evolve(ability, roll="resolve" if is_hostile_ability(ability) else "", every=every)
        for every, ability in enumerate((semblance.weak, semblance.strong) if semblance else (), 2)
        if all(effect.verb != "strike" for effect in ability.effects)
    )
    block = build_stat_block(
        config, sheet, config.rival_health if role == "rival" else config.opponent_health
    )
    return Combatant(hero.profile, block, monster=Monster(abilities + specials))
