"""Interaction with scenery and captives. Each ruleset implements the check itself."""

from engine.grid.bitboard import FEET_PER_SQUARE, Square, get_distance
from engine.model.abilities import Ability
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.state import FightState
from engine.systems.effects import apply_ability
from engine.systems.movement import remove_prop
from engine.systems.objectives import find_captive
from engine.systems.status_effects import remove_status
from engine.systems.targeting import get_area_mask, get_reach_error, list_entities_in_area


def list_interactables(fight: FightState, entity_id: EntityId) -> list[EntityId]:
    """Return the ids of the captive, if `entity_id` is its ally, and of all interactive scenery."""
    interactables = [prop_id for prop_id, prop in fight.props.items() if prop.interaction]
    protected_entity = find_captive(fight)
    return (
        [protected_entity, *interactables]
        if protected_entity is not None and protected_entity in fight.get_allies(entity_id)
        else interactables
    )


def get_interaction_square_and_reach(fight: FightState, interactable: EntityId) -> tuple[Square, int]:
    """Return the square of `interactable` and the interaction's reach in feet."""
    ability = get_scenery_ability(fight, interactable)
    return fight.get_square(interactable), ability.reach if ability else FEET_PER_SQUARE


def get_scenery_ability(fight: FightState, interactable: EntityId) -> Ability | None:
    """Return the ability of the scenery `interactable`, or None for a captive."""
    return fight.props[interactable].interaction if interactable in fight.props else None


def get_interaction_error(
    fight: FightState, entity_id: EntityId, origin: Square, interactable: EntityId
) -> str | None:
    if interactable not in list_interactables(fight, entity_id):
        return "nothing to do there"
    target_square, reach = get_interaction_square_and_reach(fight, interactable)
    return get_reach_error(fight, entity_id, origin, target_square=target_square, height=0, reach=reach)


def list_interaction_targets(
    fight: FightState, entity_id: EntityId, interactable: EntityId
) -> list[EntityId]:
    ability = get_scenery_ability(fight, interactable)
    return (
        list_entities_in_area(fight, entity_id, ability, centre=fight.get_square(interactable))
        if ability
        else []
    )


def _format_unique_prop_name(fight: FightState, entity_id: EntityId, interactable: EntityId) -> str:
    """Return the prop's name or, if other props share it, an abbreviation with its distance."""
    prop = fight.props[interactable]
    if sum(other.name == prop.name for other in fight.props.values()) == 1:
        return prop.name
    distance_feet = get_distance(fight.at[entity_id], prop.square) * FEET_PER_SQUARE
    last_word = prop.name.split(" ")[-1]
    return f"{last_word}, {distance_feet} ft"


def build_interaction_preview(
    fight: FightState, entity_id: EntityId, interactable: EntityId, odds: float, detail: str
) -> ActionPreview:
    """Return the preview of a check on `interactable`. The ruleset supplies `odds` and `detail`."""
    ability = get_scenery_ability(fight, interactable)
    if ability is None:
        return ActionPreview(
            f"Free {fight.get_name(interactable)}",
            "house.objectives",
            odds=odds,
            detail=detail,
            target=interactable,
        )
    targets = list_interaction_targets(fight, entity_id, interactable)
    ally_names = [fight.get_name(victim) for victim in targets if victim in fight.get_allies(entity_id)]
    return ActionPreview(
        f"{ability.name.capitalize()} {_format_unique_prop_name(fight, entity_id, interactable)}",
        ability.rule,
        odds=odds,
        outcome=f"{ability.damage or 'catches'} on {len(targets)}" if targets else "nobody near",
        detail=f"{detail}; {ability.format_summary()}",
        warning=f"It would catch {', '.join(ally_names)}." if ally_names else "",
        squares=get_area_mask(fight, ability, fight.get_square(interactable)),
    )


def apply_scenery_interaction(
    fight: FightState, context: ActionContext, entity_id: EntityId, interactable: EntityId
) -> None:
    ability = get_scenery_ability(fight, interactable)
    if ability is None:
        remove_status(fight, interactable, "bound")
        context.emit_event(
            MessageEvent(
                "house.objectives", "{actor} frees {target}.", entity_id, target=interactable, tone="good"
            )
        )
        return
    targets = list_interaction_targets(fight, entity_id, interactable)
    context.emit_event(
        MessageEvent(
            ability.rule, "The {detail} goes!", entity_id, detail=fight.props[interactable].name, tone="loud"
        )
    )
    remove_prop(fight, context, interactable)
    apply_ability(fight, context, entity_id, ability=ability, targets=targets)


def format_interaction_label(fight: FightState, interactable: EntityId) -> str:
    """Return the log label of the check that interacts with `interactable`."""
    ability = get_scenery_ability(fight, interactable)
    return (
        f"tries to {ability.name} the {fight.get_name(interactable)}"
        if ability
        else f"tries to free {fight.get_name(interactable)}"
    )
