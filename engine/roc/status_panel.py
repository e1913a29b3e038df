"""Builds the status panel of a character or a stat block."""

from engine.model.entities import EntityId
from engine.presentation.presenter import Gauge, StatusPanel
from engine.roc import foe_thresholds
from engine.roc.state import RocFightState
from engine.roc.stats import ATTRIBUTE_ABBREVIATIONS, ATTRIBUTES
from engine.systems.weapon_properties import list_weapon_family_lines

STATUS_DESCRIPTIONS = frozendict(
    {
        "stunned": "has no actions in its next turn",
        "staggered": "Speed -5, and one action fewer in its next turn",
        "held": "cannot move",
        "confused": "Special -5, or no Semblance, in its next turn",
        "crippled": "Attack -5 for the Scene",
        "cleaved": "Defense -5 for the Scene",
        "weakened": "Defense -5 and no armour until it is hit; a character attacks with disadvantage",
        "blinded": "Attack -5, or disadvantage on attacks, in its next turn",
        "disarmed": "Attack -5, or no weapon attacks, until it spends a minor action to recover",
        "charmed": "can attack only its charmer; attacks on it from Medium or beyond have advantage",
        "cover": "+5 to defense against ranged attacks",
        "inspired": "advantage on attacks and checks; a stat block's Attack and Special are higher",
        "swift": "a move goes {n} ft further, over anything but walls, and past any number of increments",
        "chilled": "its next attack that lands deals {n} less, at least 1",
        "nullified": "cannot make special attacks",
        "seeded": "in its next turn, brambles hurt anyone who moves within Close of it",
        "exposed": "-{n} to defend until their next turn",
        "down": "Helpless: no actions for the rest of the Scene",
    }
)


def _build_character_status_sections(
    fight: RocFightState, entity_id: EntityId
) -> tuple[tuple[Gauge, ...], list[str], list[str]]:
    sheet, limits = fight.sheets[entity_id], fight.limits[entity_id]
    config, weapon = fight.config, fight.loadouts[entity_id].weapon
    gauges = (
        Gauge(
            "Aura",
            fight.aura[entity_id],
            limits.aura,
            empty_label="BROKEN" if fight.health[entity_id] else "HELPLESS",
        ),
        Gauge("Health", fight.health[entity_id], limits.health),
        Gauge("Capacity", fight.capacity[entity_id], sheet.capacity),
    )
    melee, ranged = (sheet.sum_attributes(config.styles[style]) for style in (sheet.melee, sheet.ranged))
    details = [
        " · ".join(f"{ATTRIBUTE_ABBREVIATIONS[name]} {getattr(sheet, name)}" for name in ATTRIBUTES),
        f"{weapon.name}: {sheet.melee} {weapon.melee} {melee:+}, {sheet.ranged} {weapon.ranged} {ranged:+}",
        *list_weapon_family_lines(fight.loadouts[entity_id]),
        "Defenses: "
        + ", ".join(f"{name} {sheet.sum_attributes(pair):+}" for name, pair in config.defenses.items()),
    ]
    for element in sheet.dust:
        colour = config.dust[element]
        loaded = ", loaded" if element in fight.loaded[entity_id] else ""
        effects = "; ".join(f"{effect.name}, {effect.does}" for effect in (colour.crystal, colour.round))
        details.append(f"{element.capitalize()} Dust ({colour.colour}{loaded}): {effects}")
    if sheet.specializations:
        details.append("Specializations: " + ", ".join(sheet.specializations).replace("-", " "))
    if grapple := fight.grapples.get(entity_id):
        details.append(
            f"{'Riding' if grapple.hold == 'ride' else 'Holding'} {fight.get_name(grapple.target)}"
        )
    summary = [
        f"Cap {fight.capacity[entity_id]}/{sheet.capacity}",
        "+".join(fight.loaded[entity_id]) or "no Dust",
    ]
    return gauges, summary, details


def _build_monster_status_sections(
    fight: RocFightState, entity_id: EntityId
) -> tuple[tuple[Gauge, ...], list[str], list[str]]:
    block = fight.stat_blocks[entity_id]
    current_thresholds = {
        "Speed": foe_thresholds.get_speed_threshold(fight, entity_id),
        "Defense": foe_thresholds.get_defense_threshold(fight, entity_id),
        "Attack": foe_thresholds.get_offense_threshold(fight, entity_id, is_special=False),
        "Special": foe_thresholds.get_offense_threshold(fight, entity_id, is_special=True),
    }
    details = [
        " · ".join(f"{name} {value}" for name, (value, _) in current_thresholds.items()),
        f"Critical {block.critical}d6 · Threat {block.threat}",
    ]
    if block.fury:
        fury_bonus = foe_thresholds.get_foe_bonus_from_party_cool(fight, entity_id)
        details.append(
            f"Fury {block.fury} a Cool: now {fury_bonus:+} Attack and Special, {fury_bonus // 2:+} Defense"
        )
    if specials := [
        f"{ability.name} ({ability.roll})" for ability in fight.monsters[entity_id].abilities if ability.roll
    ]:
        details.append(f"Specials, with the roll against each: {', '.join(specials)}")
    return (Gauge("Health", fight.health[entity_id], fight.limits[entity_id].health),), [], details


def build_status_panel(fight: RocFightState, entity_id: EntityId) -> StatusPanel:
    build_sections = (
        _build_character_status_sections if entity_id in fight.sheets else _build_monster_status_sections
    )
    gauges, summary, details = build_sections(fight, entity_id)
    actions_left = fight.count_actions_left(entity_id) if fight.is_active(entity_id) else 0
    summary = [
        fight.get_name(entity_id),
        f"{min(actions_left, fight.count_major_actions_left(entity_id))} major",
        *summary,
    ]
    return StatusPanel(
        gauges, actions_left, fight.config.actions, summary=" · ".join(summary), details=tuple(details)
    )
