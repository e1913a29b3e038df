"""The odds and text with which menus preview Dust cartridges."""

from engine.d6.checks import build_attack_roll, format_required_die_face
from engine.d6.dust import Cartridge, Cartridges, build_resist_roll, format_dust_name, get_resist_attribute
from engine.d6.state import D6FightState
from engine.model.entities import EntityId
from engine.systems.dust_affinity import get_immunity_error, get_weakness_dice


def get_cartridge_success_chance(fight: D6FightState, entity_id: EntityId, cartridge: Cartridge) -> float:
    """Return the probability that `cartridge` affects its target."""
    if cartridge.target is None:
        return 1.0
    if get_immunity_error(fight, cartridge.target, cartridge.kind):
        return 0.0
    if get_resist_attribute(fight, cartridge.kind):
        immunity_status = {"electricity": "wary", "wind": "steady"}.get(cartridge.kind)
        resist_chance = build_resist_roll(fight, cartridge.kind, cartridge.target).chance
        return (
            0.0
            if immunity_status in fight.statuses[fight.get_body_entity_id(cartridge.target)]
            else 1 - resist_chance
        )
    return build_attack_roll(fight, entity_id, cartridge.target).chance


def format_cartridge_effect(fight: D6FightState, cartridge: Cartridge, count: int = 1) -> str:
    dice = 0 if cartridge.target is None else get_weakness_dice(fight, cartridge.target, cartridge.kind)
    return _format_base_cartridge_effect(fight, cartridge, count) + (f", weak +{dice}d6" if dice else "")


def _format_base_cartridge_effect(fight: D6FightState, cartridge: Cartridge, count: int) -> str:
    config = fight.config
    if custom_dust := config.dust.get(cartridge.kind):
        return custom_dust.does
    return {
        "fire": f"+{count * config.fire_dice}d6",
        "ice": "a wall of ice",
        "wind": f"pushes {config.wind_push} ft",
        "electricity": "stuns",
        "gravity": "holds",
        "hard-light": "a platform",
    }[cartridge.kind]


def format_cartridge_roll(fight: D6FightState, entity_id: EntityId, cartridge: Cartridge) -> str:
    """Format the roll that decides whether `cartridge` takes effect."""
    if cartridge.target is None:
        return "No roll."
    if get_resist_attribute(fight, cartridge.kind):
        roll = build_resist_roll(fight, cartridge.kind, cartridge.target)
        return f"It resists with {format_required_die_face(roll)}"
    return format_required_die_face(build_attack_roll(fight, entity_id, cartridge.target))


def format_dust_badges(dust: Cartridges) -> tuple[str, ...]:
    """Return a preview badge for each kind of cartridge in `dust`."""
    return tuple(dict.fromkeys(f"+{format_dust_name(cartridge.kind)}" for cartridge in dust))
