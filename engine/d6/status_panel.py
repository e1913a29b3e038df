"""The status panel of an entity: gauges, summary and stat details."""

from engine.d6.checks import get_dodge_threshold
from engine.d6.dust import format_dust_counts
from engine.d6.equipment import format_weapon_stats, get_weapon_form_name
from engine.d6.movement import get_leap_feet, get_remaining_move_feet, get_speed
from engine.d6.state import D6FightState
from engine.d6.stats import ATTRIBUTES, WeaponMode
from engine.model.entities import EntityId
from engine.presentation.presenter import Gauge, StatusPanel
from engine.systems.weapon_properties import list_weapon_family_lines

STATUS_DESCRIPTIONS = frozendict(
    {
        "stunned": "takes no actions in its next turn, but can move",
        "staggered": "has one action fewer in its next turn",
        "held": "cannot move in its next turn",
        "confused": "has no Semblance, or only its plain attack, in its next turn",
        "weakened": "dodge is lower, and armour does not count",
        "blinded": "-2 to hit in its next turn",
        "disarmed": "a character must pick the weapon up; a stat block loses its strongest attack for a turn",
        "cover": "dodge is higher",
        "inspired": "adds to attack rolls",
        "swift": "moves {n} ft further, and over anything but walls",
    }
)


def build_status_panel(fight: D6FightState, entity_id: EntityId) -> StatusPanel:
    scores, limits = fight.scores[entity_id], fight.limits[entity_id]
    details = [
        " · ".join(f"{name} {scores.get_attribute_score(name):+}" for name in ATTRIBUTES),
        f"Dodge {get_dodge_threshold(fight, entity_id)} · moves {get_speed(fight, entity_id)} ft"
        f" · leaps {get_leap_feet(fight, entity_id)} ft",
    ]
    summary = [fight.get_name(entity_id), f"{get_remaining_move_feet(fight, entity_id)} ft"]
    if entity_id in fight.weapon_stats:
        turns = fight.death_timers.get(entity_id)
        defeat_labels = {"down": "STABLE", "dead": "DEAD"}
        empty_label = (
            f"DYING {turns}" if turns else defeat_labels.get(fight.defeat_states.get(entity_id, ""), "BROKEN")
        )
        gauge = Gauge("Aura", fight.aura[entity_id], limits.aura, empty_label=empty_label)
        summary.insert(1, get_weapon_form_name(fight, entity_id, fight.weapon_modes[entity_id]))
        summary.append(format_dust_counts(fight.loaded[entity_id], abbreviate=True) or "no Dust")
        details += [_format_weapon_mode(fight, entity_id, mode) for mode in fight.weapon_stats[entity_id]]
        details += list_weapon_family_lines(fight.loadouts[entity_id])
        loaded, carried = (
            format_dust_counts(table[entity_id]) or "none" for table in (fight.loaded, fight.carried)
        )
        details.append(f"Dust loaded: {loaded}; carried: {carried}")
    else:
        if fight.ferocity[entity_id]:
            details.append(f"Ferocity: {fight.ferocity[entity_id]:+} to its attack rolls")
        gauge = Gauge("Health", fight.health[entity_id], limits.health)
    actions_left = fight.count_actions_left(entity_id) if fight.is_active(entity_id) else 0
    return StatusPanel(
        (gauge,), actions_left, fight.config.actions, summary=" · ".join(summary), details=tuple(details)
    )


def _format_weapon_mode(fight: D6FightState, entity_id: EntityId, mode: WeaponMode) -> str:
    weapon_name = fight.loadouts[entity_id].weapon.name
    form_name = get_weapon_form_name(fight, entity_id, mode)
    suffix = " (in hand)" if mode == fight.weapon_modes[entity_id] else ""
    return f"{weapon_name}, {form_name}: {format_weapon_stats(fight, entity_id, mode)}{suffix}"
