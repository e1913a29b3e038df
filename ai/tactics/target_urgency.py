"""Target priority factors for monster mechanics that make the order of attacks matter."""

from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.intents import get_damage_to_interrupt
from engine.systems.triggered_abilities import find_next_round_triggered_ability

FLEEING_FACTOR = 1.8
COUNTDOWN_FACTOR = 1.6
INTERRUPT_FACTOR = 1.5
GUARDIAN_FACTOR = 1.2
URGENT_COUNTDOWN_ROUNDS = 2


def get_target_urgency_factor(fight: FightState, enemy: EntityId) -> float:
    """Return the factor on the value of damage to `enemy`, which is 1 if nothing makes it urgent."""
    statuses = fight.statuses[enemy]
    if "fleeing" in statuses:
        return FLEEING_FACTOR
    if enemy in fight.countdown_starts:
        countdown = find_next_round_triggered_ability(fight, enemy)
        if countdown and countdown[1] - fight.round <= URGENT_COUNTDOWN_ROUNDS:
            return COUNTDOWN_FACTOR
    if get_damage_to_interrupt(fight, enemy) and "stunned" not in statuses:
        return INTERRUPT_FACTOR
    return GUARDIAN_FACTOR if "guardian" in statuses else 1
