"""Initiative: each side's leader rolls for the turn order."""

from collections.abc import Sequence

from engine.d6.checks import build_check_roll
from engine.d6.state import D6FightState
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import RollEvent


def find_side_leader(fight: D6FightState, side: int) -> EntityId:
    """Return the member of `side` with the highest leader rank, preferring active ones.

    The lowest id, which is the player's, wins a tie.
    """
    members = [
        entity_id
        for entity_id, entity_side in fight.entity_sides.items()
        if entity_side == side
        and entity_id != fight.objective.protected_entity
        and entity_id not in fight.objective.targets
    ]
    return max(
        members, key=lambda entity_id: (fight.is_active(entity_id), fight.leader_ranks[entity_id], -entity_id)
    )


def roll_initiative(
    fight: D6FightState, context: ActionContext, sides: Sequence[int] | None = None
) -> tuple[int, ...]:
    """Return `sides` (default: all) in turn order. Tied sides reroll among themselves."""
    sides_by_total: dict[int, list[int]] = {}
    for side in range(len(fight.sides)) if sides is None else sides:
        entity_id = find_side_leader(fight, side)
        roll = build_check_roll(fight, entity_id, "leadership")
        roll_result = context.resolve_roll(roll, entity_id)
        related_rules = ("d6.leader", "d6.teams")
        context.emit_event(
            RollEvent(
                "d6.initiative",
                "initiative",
                entity_id,
                target=None,
                label="rolls initiative",
                roll=roll,
                result=roll_result,
                chance=1,
                also=related_rules,
            )
        )
        sides_by_total.setdefault(roll_result.total, []).append(side)
    order: tuple[int, ...] = ()
    for _, tied_sides in sorted(sides_by_total.items(), reverse=True):
        order += roll_initiative(fight, context, tied_sides) if len(tied_sides) > 1 else (tied_sides[0],)
    return order
