"""Panel text for sizes and parts."""

from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.body_parts import (
    get_body_part,
    get_part_break_damage,
    get_part_exposure_error,
    list_body_parts,
)


def format_part_break_consequences(fight: FightState, part_id: EntityId) -> str:
    """Return what breaking `part_id` does to its body, or an empty string."""
    part, abilities = (
        get_body_part(fight, part_id),
        fight.monsters[fight.get_body_entity_id(part_id)].abilities,
    )
    consequences = [f"ends {abilities[index].name}" for index in part.ability_indexes]
    if part.shields:
        consequences.append("exposes the body")
    if damage := get_part_break_damage(fight, part_id):
        consequences.append(f"{damage} damage to the body")
    if part.guard_loss:
        consequences.append("the body is easier to hit")
    if part.effects:
        consequences.append(Ability(effects=part.effects).format_summary())
    return ", ".join(consequences)


def _format_body_part(fight: FightState, part_id: EntityId) -> str:
    part = get_body_part(fight, part_id)
    if not fight.health[part_id]:
        return f"{part.name.capitalize()}: broken"
    facts = [f"{fight.health[part_id]}/{fight.limits[part_id].health}"]
    if error_message := get_part_exposure_error(fight, part_id):
        facts.append(error_message)
    if part.shields:
        facts.append("shields the body")
    if consequences := format_part_break_consequences(fight, part_id):
        facts.append(f"when broken: {consequences}")
    return f"{part.name.capitalize()} ({fight.profiles[part_id].mark}): {'; '.join(facts)}"


def list_size_and_part_lines(fight: FightState, entity_id: EntityId) -> list[str]:
    """Return a line for the size of `entity_id`, if above 1, and for each of its parts."""
    if entity_id in fight.parts:
        return [_format_body_part(fight, entity_id)]
    size = fight.get_size(entity_id)
    lines = (
        [f"Giant: {size}×{size} squares; steps over obstacles, cannot stop in a narrow pass"]
        if size > 1
        else []
    )
    return lines + [_format_body_part(fight, part_id) for part_id in list_body_parts(fight, entity_id)]
