"""Escalation: from `Monster.escalation_round` on, a monster's damage rises at the start of each round."""

from attrs import evolve

from engine.dice.amount import MAX_FLAT, Amount
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.events import MessageEvent
from engine.model.state import FightState

RULE_ID = "house.escalation"
DEFAULT_BOSS_ESCALATION_ROUND = 5
ESCALATION_PERCENT = 50


def _escalate_ability_damage(ability: Ability) -> Ability:
    """Return `ability` with `ESCALATION_PERCENT` of its mean damage added, unless it has a `trigger`."""
    damage = ability.damage
    if ability.trigger or not damage:
        return ability
    bonus = max(1, int(damage.mean * ESCALATION_PERCENT / 100))
    return evolve(ability, damage=Amount(damage.dice, min(MAX_FLAT, damage.flat + bonus)))


def escalate_monster_damage(fight: FightState, context: ActionContext) -> None:
    """At the start of a round, raise the damage of each monster that is due, and warn one round ahead."""
    for monster_id, monster in fight.monsters.items():
        if not 0 < monster.escalation_round <= fight.round + 1 or not fight.is_active(monster_id):
            continue
        if monster.escalation_round > fight.round:
            text = f"{{actor}} will hit {ESCALATION_PERCENT}% harder every round, from the next."
        else:
            abilities = tuple(map(_escalate_ability_damage, monster.abilities))
            fight.monsters[monster_id] = evolve(monster, abilities=abilities)
            text = f"{{actor}} hits {ESCALATION_PERCENT}% harder."
        context.emit_event(MessageEvent(RULE_ID, text, monster_id, tone="loud"))
