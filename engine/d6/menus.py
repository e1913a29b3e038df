"""The action and movement menus of a character's turn."""

from collections.abc import Iterable
from functools import partial

from attrs import evolve

from engine.d6 import combo, movement
from engine.d6.attack import AttackAction, BreakBarrierAction
from engine.d6.character_action import CharacterAction, UseDustAction
from engine.d6.dust_menus import build_dust_menu
from engine.d6.equipment import LoadDustAction, PickUpWeaponAction, TransformAction
from engine.d6.healing import HealAction, StabilizeAction
from engine.d6.interaction import InteractAction
from engine.d6.load_and_combo_menus import build_combo_partner_menu, build_load_dust_menu
from engine.d6.movement import MoveAction
from engine.d6.semblance import SemblanceAction, get_semblance_ability
from engine.d6.state import D6FightState
from engine.d6.status_panel import build_status_panel
from engine.d6.transform_attack import plan_transform_attack
from engine.grid.bitboard import FEET_PER_SQUARE, iterate_squares_by_distance
from engine.model.entities import EntityId
from engine.offers import assign_hotkeys, build_action_menu_item, build_submenu_item
from engine.places import list_suggested_squares
from engine.presentation.menus import Menu, MenuItem, SquarePicker
from engine.presentation.moves_into_range import add_move_into_weapon_range
from engine.systems import scenery
from engine.systems.approach_moves import add_approach_move, add_approach_to_scenery, add_approach_to_target
from engine.systems.targeting import find_square_in_reach, list_ability_targets


def plan_interaction(fight: D6FightState, entity_id: EntityId, interactable: EntityId) -> CharacterAction:
    return add_approach_to_scenery(fight, InteractAction(entity_id, interactable), interactable)


def _list_semblance_actions(
    fight: D6FightState, entity_id: EntityId, target: EntityId | None
) -> list[CharacterAction]:
    return [
        add_approach_to_target(
            fight, SemblanceAction(entity_id, strong=strong, target=candidate), candidate, reach=ability.reach
        )
        for strong in (False, True)
        if (ability := get_semblance_ability(fight, entity_id, strong=strong))
        for candidate in list_ability_targets(fight, entity_id, ability)
        if ability.target != "foe" or candidate == target
    ]


def _list_heal_actions(fight: D6FightState, entity_id: EntityId) -> list[CharacterAction]:
    allies = sorted(fight.get_allies(entity_id), key=lambda ally: fight.aura[ally] - fight.limits[ally].aura)
    return [
        add_approach_to_target(fight, HealAction(entity_id, ally), ally, reach=fight.config.heal_reach)
        for ally in allies
    ]


def _plan_full_combo(fight: D6FightState, lead: AttackAction) -> combo.ComboAction:
    """Return the combo of `lead` and every teammate who can join."""
    is_legal = lead.get_validation_error(fight) is None
    return combo.build_combo(lead, combo.list_combo_partner_attacks(fight, lead) if is_legal else [])


def _build_load_dust_menu_item(fight: D6FightState, entity_id: EntityId) -> MenuItem:
    return build_submenu_item(
        "Load Dust",
        "l",
        "d6.dust.load",
        partial(
            build_load_dust_menu, fight, LoadDustAction(entity_id, ()), partial(build_action_menu_item, fight)
        ),
        is_compact=True,
    )


def _list_scenery_actions(fight: D6FightState, entity_id: EntityId) -> list[CharacterAction]:
    actions = [
        plan_interaction(fight, entity_id, interactable)
        for interactable in scenery.list_interactables(fight, entity_id)
    ]
    barriers_by_square = {
        prop.square: prop_id for prop_id, prop in fight.props.items() if prop.kind == "barrier"
    }
    for square in iterate_squares_by_distance(
        sum(1 << square for square in barriers_by_square), fight.at[entity_id]
    ):
        base_height = fight.terrain.heights[square] - fight.config.ice_height
        reach = fight.get_active_weapon(entity_id).reach
        find_square = partial(
            find_square_in_reach, fight, entity_id, target_square=square, height=base_height, reach=reach
        )
        actions.append(
            add_approach_move(fight, BreakBarrierAction(entity_id, barriers_by_square[square]), find_square)
        )
    return sorted(actions, key=lambda action: action.get_validation_error(fight) is not None)


def _build_action_menu(fight: D6FightState, title: str, actions: Iterable[CharacterAction]) -> Menu:
    return Menu(title, assign_hotkeys(build_action_menu_item(fight, action) for action in actions))


def build_turn_menu(fight: D6FightState, entity_id: EntityId, target: EntityId | None) -> Menu:
    items: list[MenuItem] = []
    attacks: list[CharacterAction] = []
    full_combo = None
    if "disarmed" in fight.statuses[entity_id]:
        items.append(build_action_menu_item(fight, PickUpWeaponAction(entity_id), "p"))
    if target is not None:
        lead = combo.plan_attack(fight, entity_id, target) or AttackAction(entity_id, target)
        reach = fight.get_active_weapon(entity_id).reach
        lead = add_move_into_weapon_range(
            fight, lead, fight.get_active_weapon_family(entity_id), target, reach=reach
        )
        full_combo = _plan_full_combo(fight, lead)
        attacks = [lead, full_combo]
        items += [build_action_menu_item(fight, lead, "a"), build_action_menu_item(fight, full_combo, "c")]
        if transform_attack := plan_transform_attack(fight, entity_id, target):
            attacks.append(transform_attack)
            items.append(build_action_menu_item(fight, transform_attack, "f"))
    rescues = [
        add_approach_to_target(fight, StabilizeAction(entity_id, ally), ally, reach=FEET_PER_SQUARE)
        for ally in fight.death_timers
        if fight.get_faction(ally) == fight.get_faction(entity_id)
    ]
    items += [
        build_action_menu_item(fight, rescue, "" if index else "r") for index, rescue in enumerate(rescues)
    ]
    semblance_actions = _list_semblance_actions(fight, entity_id, target)
    heals = _list_heal_actions(fight, entity_id)
    scenery_actions = _list_scenery_actions(fight, entity_id)
    base_actions = [
        *attacks,
        UseDustAction(entity_id, approach_square=attacks[0].approach_square if attacks else None),
        TransformAction(entity_id),
    ]
    base_actions += [*rescues, *semblance_actions, *heals, *scenery_actions]
    cost_text = f"{fight.config.weak_cost} or {fight.config.strong_cost} AP"
    semblance = fight.loadouts[entity_id].semblance
    items += [
        build_submenu_item(
            "Add Dust",
            "d",
            "d6.dust.spend",
            build_menu=lambda: build_dust_menu(fight, entity_id, target, base_actions=base_actions),
            is_compact=True,
        ),
        build_submenu_item(
            "Semblance",
            "s",
            "d6.semblance",
            build_menu=lambda: _build_action_menu(
                fight, semblance.name if semblance else "", semblance_actions
            ),
            outcome=cost_text,
            is_compact=True,
        ),
        build_submenu_item(
            "Heal",
            "h",
            "d6.heal",
            build_menu=lambda: _build_action_menu(fight, "Heal whom?", heals),
            is_compact=True,
        ),
        build_action_menu_item(fight, TransformAction(entity_id), "t", is_compact=True),
        _build_load_dust_menu_item(fight, entity_id),
    ]
    if full_combo and len(full_combo.partners) > 1:
        items.append(
            build_submenu_item(
                "Partners",
                "k",
                "d6.combo",
                build_menu=partial(
                    build_combo_partner_menu, fight, full_combo, partial(build_action_menu_item, fight)
                ),
                is_compact=True,
            )
        )
    if scenery_actions:
        items.append(
            build_submenu_item(
                "Interact",
                "i",
                "house.scenery",
                build_menu=lambda: _build_action_menu(fight, "Within reach", scenery_actions),
                is_compact=True,
            )
        )
    return Menu(build_status_panel(fight, entity_id).summary, tuple(items))


def build_move_menu(fight: D6FightState, entity_id: EntityId) -> Menu:
    free_squares = movement.get_reachable_squares(fight, entity_id)
    costly_squares = (
        movement.get_aura_reachable_squares(fight, entity_id, fight.aura[entity_id]) & ~free_squares
    )
    suggestions = [
        evolve(build_action_menu_item(fight, MoveAction(entity_id, destination)), label=label)
        for label, destination in list_suggested_squares(fight, entity_id, free_squares)
    ]
    picker = SquarePicker(
        fight.at[entity_id],
        free_squares,
        lambda destination: build_action_menu_item(fight, MoveAction(entity_id, destination)),
        costly_squares=costly_squares,
    )
    return Menu(
        f"Move: {movement.get_remaining_move_feet(fight, entity_id)} ft left",
        assign_hotkeys(suggestions),
        picker,
    )
