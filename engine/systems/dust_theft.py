"""Stealing Dust, and returning it when the thief is defeated."""

from engine.model.action_context import ActionContext
from engine.model.components import StolenDust
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.model.statuses import NEVER_EXPIRES
from engine.systems.status_effects import set_status

RULE_ID = "house.theft"


def steal_dust(fight: FightState, context: ActionContext, thief: EntityId, victim: EntityId) -> None:
    """Move the Dust in the weapon of `victim` to `thief`, which starts to flee. A thief steals only once."""
    if thief in fight.stolen_dust or not fight.is_active(thief) or not fight.is_character(victim):
        return
    if items := fight.rules.remove_loaded_dust(fight, victim):
        fight.stolen_dust[thief] = StolenDust(victim, items, fight.get_next_turn(thief))
        set_status(fight, thief, "fleeing", until=NEVER_EXPIRES)
        text = "{actor} takes {target}'s Dust, and will be gone after its next turn!"
    else:
        text = "{actor} finds no Dust on {target}."
    context.emit_event(MessageEvent(RULE_ID, text, thief, target=victim, tone="loud"))


def return_stolen_dust(fight: FightState, context: ActionContext, thief: EntityId) -> None:
    stolen = fight.stolen_dust.pop(thief)
    fight.rules.give_back_removed_dust(fight, stolen.victim, stolen.items)
    context.emit_event(
        MessageEvent(RULE_ID, "{actor} has their Dust back.", stolen.victim, tone="good", is_consequence=True)
    )
