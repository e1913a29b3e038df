"""Examine lines for a monster's trick, Dust affinities, abilities and phases."""

from engine.model.abilities import Ability, format_ability_effects
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.body_parts import get_broken_part_error
from engine.systems.damage_escalation import ESCALATION_PERCENT
from engine.systems.monster_abilities import format_ability_details
from engine.systems.triggered_abilities import get_trigger_round


def _format_ability_line(fight: FightState, monster_id: EntityId, ability: Ability) -> str:
    name = ability.name.capitalize()
    if not ability.trigger:
        return f"{name}: {format_ability_details(ability)}"
    match ability.trigger:
        case "round":
            condition = f"as round {get_trigger_round(fight, monster_id, ability)} begins"
        case "phase":
            condition = f"at {fight.monsters[monster_id].phases[ability.phase - 1].below}% health"
        case "death":
            condition = "when it is beaten"
        case "escape":
            condition = "if it gets away"
    return f"{name}, {condition}: {ability.format_summary()}; no roll"


def list_monster_description_lines(fight: FightState, monster_id: EntityId) -> list[str]:
    monster = fight.monsters[monster_id]
    lines = [monster.trick] if monster.trick else []
    if monster.weaknesses:
        weaknesses = ", ".join(f"{element} +{dice}d6" for element, dice in monster.weaknesses.items())
        lines.append(f"Weak to Dust: {weaknesses}")
    if monster.immunities:
        lines.append(f"Immune to Dust: {', '.join(monster.immunities)}")
    lines += [
        _format_ability_line(fight, monster_id, ability)
        for index, ability in enumerate(monster.abilities)
        if not get_broken_part_error(fight, monster_id, index)
    ]
    for phase in monster.phases[fight.phases[monster_id] :]:
        effects = f" ({format_ability_effects(phase.effects)})" if phase.effects else ""
        lines.append(f"At {phase.below}% health: {phase.text}{effects}")
    if monster.escalation_round:
        lines.append(
            f"From round {monster.escalation_round}: its attacks deal {ESCALATION_PERCENT}% more every round"
        )
    return lines
