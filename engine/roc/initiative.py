"""The initiative roll, which decides whether the party acts before its foes."""

from engine.model.action_context import ActionContext
from engine.model.events import MessageEvent
from engine.roc.checks import build_check_roll, resolve_check
from engine.roc.state import RocFightState
from engine.roc.stats import AttributePair

RULE_ID = "roc.initiative"


def roll_initiative(fight: RocFightState, context: ActionContext, *, engaged: bool) -> tuple[int, ...]:
    """Return the side indexes in turn order. The party's sides are consecutive; others sort by top Speed."""
    pair: AttributePair = ("agility" if engaged else "willpower", "perception")
    speeds = dict.fromkeys((side_index for side_index, side in enumerate(fight.sides) if side.faction), 0)
    for foe in fight.get_enemies(0):
        speeds[fight.entity_sides[foe]] = max(speeds[fight.entity_sides[foe]], fight.stat_blocks[foe].speed)
    top_speed, party_acts_first = max(speeds.values(), default=0), False
    for entity_id in fight.get_allies(0):
        if entity_id in fight.sheets and "bound" not in fight.statuses[entity_id]:
            roll = build_check_roll(
                fight, entity_id, pair, threshold=(top_speed, ()), threshold_name="top Speed"
            )
            party_acts_first |= resolve_check(
                fight,
                context,
                RULE_ID,
                kind="initiative",
                roll=roll,
                entity_id=entity_id,
                target=None,
                label="rolls initiative",
            ).success
    context.emit_event(
        MessageEvent(RULE_ID, "The team acts first." if party_acts_first else "The foes act first.")
    )
    party_sides = tuple(side_index for side_index, side in enumerate(fight.sides) if not side.faction)
    enemy_sides = tuple(sorted(speeds, key=lambda side_index: -speeds[side_index]))
    return party_sides + enemy_sides if party_acts_first else enemy_sides + party_sides
