"""The table of armed reactions: arming, counting uses and expiry. `engine.systems.reactions` fires them."""

from attrs import evolve

from engine.model.abilities import REACTION_TRIGGER_DESCRIPTIONS, Reaction
from engine.model.action_context import ActionContext
from engine.model.components import ArmedReaction
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.model.statuses import NEVER_EXPIRES

RULE_ID = "house.reactions"


def _set_armed_reactions(fight: FightState, entity_id: EntityId, reactions: list[ArmedReaction]) -> None:
    if reactions:
        fight.reactions[entity_id] = tuple(reactions)
    else:
        fight.reactions.pop(entity_id, None)


def find_armed_reaction(fight: FightState, entity_id: EntityId, reaction: Reaction) -> ArmedReaction | None:
    for armed in fight.reactions.get(entity_id, ()):
        if armed.reaction == reaction:
            return armed
    return None


def arm_reaction(fight: FightState, context: ActionContext, entity_id: EntityId, reaction: Reaction) -> None:
    """Arm `reaction` on `entity_id`. Arming an equal one again renews it and does not stack."""
    until = fight.get_next_turn(entity_id) if reaction.lasts == "next" else NEVER_EXPIRES
    others = [armed for armed in fight.reactions.get(entity_id, ()) if armed.reaction != reaction]
    _set_armed_reactions(fight, entity_id, [*others, ArmedReaction(reaction, until)])
    detail = f"{reaction.name} ready {REACTION_TRIGGER_DESCRIPTIONS[reaction.trigger]}"
    context.emit_event(
        MessageEvent(RULE_ID, "{actor} holds {detail}.", entity_id, detail=detail, is_consequence=True)
    )


def count_reaction_uses_this_round(fight: FightState, armed: ArmedReaction) -> int:
    return armed.round_use_count if armed.last_round == fight.round else 0


def record_reaction_use(fight: FightState, entity_id: EntityId, armed: ArmedReaction) -> None:
    """Count one use of `armed`, and remove it if that was its last."""
    reactions = list(fight.reactions[entity_id])
    index = reactions.index(armed)
    reactions[index] = evolve(
        armed,
        use_count=armed.use_count + 1,
        last_round=fight.round,
        round_use_count=count_reaction_uses_this_round(fight, armed) + 1,
    )
    if armed.use_count + 1 == armed.reaction.uses:
        del reactions[index]
    _set_armed_reactions(fight, entity_id, reactions)


def expire_reactions(fight: FightState) -> None:
    for entity_id, reactions in list(fight.reactions.items()):
        _set_armed_reactions(fight, entity_id, [armed for armed in reactions if armed.until > fight.turn])
