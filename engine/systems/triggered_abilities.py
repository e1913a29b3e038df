"""Monster abilities that an event triggers: a death, a phase, a fixed round or a thief's escape."""

from engine.grid.bitboard import Square
from engine.model.abilities import Ability, AbilityTrigger
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import AbilityUsedEvent, MessageEvent
from engine.model.state import FightState
from engine.systems.body_parts import get_broken_part_error
from engine.systems.damage import remove_entity
from engine.systems.dust_theft import RULE_ID as THEFT_RULE_ID
from engine.systems.effects import apply_ability
from engine.systems.targeting import get_area_mask, list_entities_in_area
from engine.systems.terrain_changes import apply_terrain_change

RULE_ID = "house.triggers"


def _resolve_triggered_ability(
    fight: FightState, context: ActionContext, monster_id: EntityId, ability: Ability, centre: Square
) -> None:
    """Resolve `ability` around `centre`, with no action and no roll."""
    if ability.text:
        context.emit_event(
            MessageEvent(RULE_ID, "{actor}: {detail}", monster_id, detail=ability.text, tone="loud")
        )
    context.emit_event(AbilityUsedEvent(ability.rule, monster_id, ability.name, also=(RULE_ID,)))
    size = fight.get_size(monster_id)
    targets = (
        list_entities_in_area(fight, monster_id, ability, centre=centre, size=size)
        if ability.radius
        else [monster_id]
    )
    apply_ability(fight, context, monster_id, ability=ability, targets=targets)
    if ability.terrain:
        apply_terrain_change(
            fight, context, monster_id, ability, get_area_mask(fight, ability, centre, size=size)
        )


def _list_triggered_abilities(
    fight: FightState, monster_id: EntityId, trigger: AbilityTrigger
) -> list[Ability]:
    """Return the abilities of `monster_id` with `trigger`, except those of its broken parts."""
    return [
        ability
        for index, ability in enumerate(fight.monsters[monster_id].abilities)
        if ability.trigger == trigger and not get_broken_part_error(fight, monster_id, index)
    ]


def fire_triggered_abilities(
    fight: FightState, context: ActionContext, monster_id: EntityId, trigger: AbilityTrigger, centre: Square
) -> None:
    """Resolve the abilities of `monster_id` with `trigger` that its current phase allows."""
    phase = fight.phases[monster_id]
    for ability in _list_triggered_abilities(fight, monster_id, trigger):
        is_in_phase = ability.phase == phase if trigger == "phase" else ability.phase <= phase
        if is_in_phase:
            _resolve_triggered_ability(fight, context, monster_id, ability, centre)


def fire_pending_death_triggers(fight: FightState, context: ActionContext) -> None:
    """Fire the death triggers in `fight.pending_deaths`, including those that they cause."""
    while fight.pending_deaths:
        monster_id = next(iter(fight.pending_deaths))
        fire_triggered_abilities(fight, context, monster_id, "death", fight.pending_deaths.pop(monster_id))


def get_trigger_round(fight: FightState, monster_id: EntityId, ability: Ability) -> int:
    """Return the round at whose start `ability` fires. A late arrival counts from its own first round."""
    return fight.countdown_starts.get(monster_id, fight.round + 1) + ability.round - 1


def find_next_round_triggered_ability(fight: FightState, monster_id: EntityId) -> tuple[Ability, int] | None:
    """Return the next round-triggered ability of `monster_id` and its round, or None."""
    countdowns = [
        (ability, due_round)
        for ability in _list_triggered_abilities(fight, monster_id, "round")
        if (due_round := get_trigger_round(fight, monster_id, ability)) > fight.round
    ]
    return min(countdowns, key=lambda countdown: countdown[1], default=None)


def fire_due_round_triggers(fight: FightState, context: ActionContext) -> None:
    """At the start of a round, fire the round triggers that are due and announce the next ones."""
    for monster_id in fight.monsters:
        for ability in _list_triggered_abilities(fight, monster_id, "round"):
            if not fight.is_active(monster_id):
                continue
            fight.countdown_starts.setdefault(monster_id, fight.round)
            due_round = get_trigger_round(fight, monster_id, ability)
            if due_round == fight.round:
                _resolve_triggered_ability(fight, context, monster_id, ability, fight.at[monster_id])
            elif due_round > fight.round:
                detail = f"{ability.name} comes as round {due_round} begins: {ability.format_summary()}"
                context.emit_event(
                    MessageEvent(RULE_ID, "{actor}'s {detail}.", monster_id, detail=detail, tone="loud")
                )


def remove_escaped_thieves(fight: FightState, context: ActionContext) -> None:
    """At the end of a turn, remove each thief of the active side that is due and not held or stunned."""
    for thief, stolen in list(fight.stolen_dust.items()):
        if (
            fight.is_active(thief)  # an earlier thief's trigger may have defeated it
            and fight.entity_sides[thief] == fight.active_side
            and fight.turn >= stolen.escape_turn
            and fight.statuses[thief].keys().isdisjoint(("held", "stunned"))
        ):
            del fight.stolen_dust[thief]
            context.emit_event(
                MessageEvent(
                    THEFT_RULE_ID,
                    "{actor} gets away with {target}'s Dust!",
                    thief,
                    target=stolen.victim,
                    tone="bad",
                )
            )
            fire_triggered_abilities(fight, context, thief, "escape", fight.at[thief])
            if fight.is_active(thief):
                remove_entity(fight, context, THEFT_RULE_ID, entity_id=thief, defeat_state="withdrawn")
