"""The consequences of broken parts for their bodies."""

from engine.dice.rolls import Modifier
from engine.model.action_context import ActionContext
from engine.model.events import DamageEvent, MessageEvent
from engine.model.state import FightState
from engine.systems.body_parts import RULE_ID, get_body_part, get_part_break_damage
from engine.systems.damage import reduce_monster_health
from engine.systems.effects import apply_effects


def resolve_part_breaks(fight: FightState, context: ActionContext) -> None:
    """Apply the text, wound and effects of each of `fight.pending_part_breaks`. A wound is not mitigated."""
    while fight.pending_part_breaks:
        part_id, fight.pending_part_breaks = fight.pending_part_breaks[0], fight.pending_part_breaks[1:]
        part, body_id = get_body_part(fight, part_id), fight.get_body_entity_id(part_id)
        if not fight.is_active(body_id):
            continue
        if part.text:
            context.emit_event(
                MessageEvent(RULE_ID, "{actor}: {detail}", body_id, detail=part.text, tone="loud")
            )
        if damage := get_part_break_damage(fight, part_id):
            context.emit_event(
                DamageEvent(RULE_ID, body_id, None, amount=damage, modifiers=(Modifier("wound", damage),))
            )
            reduce_monster_health(fight, context, body_id, amount=damage)
            fight.rules.handle_entity_damaged(fight, context, body_id, source=None)
        if part.guard_loss and fight.is_active(body_id):
            fight.rules.lower_monster_defense(fight, body_id, part.guard_loss)
            context.emit_event(MessageEvent(RULE_ID, "{actor} is easier to hit.", body_id, tone="good"))
        apply_effects(fight, context, RULE_ID, user=body_id, effects=part.effects, targets=(body_id,))
