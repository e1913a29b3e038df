"""Builds the menus for a character's turn."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from attrs import evolve

from engine.grid.bitboard import Square, find_nearest_square
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.offers import assign_hotkeys, build_action_menu_item, build_submenu_item
from engine.places import list_suggested_squares
from engine.presentation.menus import Menu, MenuItem, SquarePicker, TextInput
from engine.presentation.moves_into_range import add_move_into_weapon_range
from engine.roc import auto_move, cool, dust, reachability
from engine.roc.attack import (
    BASIC_ATTACK_TYPES,
    DUST_FORM_BY_ATTACK_TYPE,
    AttackAction,
    select_strongest_attack,
)
from engine.roc.character_action import CharacterAction
from engine.roc.cool_menu import list_cool_menu_items
from engine.roc.equipment import ReloadAction, list_dust_combinations
from engine.roc.grapple import DragAction, ReleaseGrappleAction
from engine.roc.move_menu import build_move_menu
from engine.roc.movement import get_vault_squares
from engine.roc.semblance import SemblanceAction, does_dust_effect_require_foe, get_semblance_ability
from engine.roc.state import RocFightState
from engine.roc.stats import DUST_FORMS
from engine.roc.status_panel import build_status_panel
from engine.systems import scenery
from engine.systems.targeting import list_ability_targets


def _build_action_menu(fight: RocFightState, title: str, actions: Iterable[Action]) -> Menu:
    items = [build_action_menu_item(fight, action) for action in actions]
    return Menu(title, assign_hotkeys(sorted(items, key=lambda item: item.disabled_reason is not None)))


def _build_lazy_submenu_item(
    fight: RocFightState,
    label: str,
    key: str,
    rule_id: str,
    actions: Sequence[Action],
    build_menu: Callable[[], Menu] | None = None,
) -> MenuItem:
    """Return an item that builds its submenu when opened, disabled if none of `actions` is legal."""
    error_messages = [action.get_validation_error(fight) for action in actions]
    if None in error_messages:
        error_message = None
    else:
        error_message = error_messages[0] if error_messages else "nothing to choose from"
    build_menu = build_menu or partial(_build_action_menu, fight, label, actions)
    return MenuItem(
        f"{label}…", rule_id, key, disabled_reason=error_message, open_submenu=build_menu, is_compact=True
    )


def _list_basic_attacks(fight: RocFightState, entity_id: EntityId, target: EntityId) -> list[AttackAction]:
    return [
        auto_move.plan_attack(fight, AttackAction(entity_id, target, attack_type))
        for attack_type in (*BASIC_ATTACK_TYPES, "thrown")
    ]


def select_default_attack(fight: RocFightState, entity_id: EntityId, target: EntityId) -> AttackAction:
    """Return the basic attack with the highest mean damage, with its approach move. Never a weapon throw."""
    attacks = _list_basic_attacks(fight, entity_id, target)[:-1]
    has_spare_action = fight.count_actions_left(entity_id) > fight.count_major_actions_left(entity_id)
    attacks = [
        add_move_into_weapon_range(
            fight, attack, attack.get_weapon_family(fight), target, reach=attack.get_reach(fight)
        )
        if has_spare_action or attack.approach_square is not None
        else attack
        for attack in attacks
    ]
    return select_strongest_attack(
        fight, [attack for attack in attacks if not attack.get_validation_error(fight)] or attacks[1:2]
    )


def _list_dust_attacks(fight: RocFightState, entity_id: EntityId, target: EntityId) -> list[AttackAction]:
    attacks = []
    for element in fight.loaded[entity_id]:
        attacks += [
            AttackAction(entity_id, target, attack_type, element=element, form=form)
            for attack_type, form in DUST_FORM_BY_ATTACK_TYPE.items()
        ]
        attacks += [
            AttackAction(entity_id, target, "phial", element=element, form=form)
            for form in (None, *DUST_FORMS)
        ]
    return [auto_move.plan_attack(fight, attack) for attack in attacks]


def _list_semblance_actions(
    fight: RocFightState, entity_id: EntityId, target: EntityId | None
) -> list[SemblanceAction]:
    return [
        SemblanceAction(entity_id, strong=strong, target=target_id)
        for strong in (False, True)
        if (ability := get_semblance_ability(fight, entity_id, strong=strong))
        for target_id in list_ability_targets(fight, entity_id, ability)
        if ability.target != "foe" or target_id == target
    ]


def _list_dust_infusion_menu_items(
    fight: RocFightState, entity_id: EntityId, target: EntityId | None, *, boost: bool = False
) -> list[MenuItem]:
    items = []
    for element in fight.loaded[entity_id]:
        for form in DUST_FORMS:
            effect = dust.get_dust_effect(fight, element, form)
            assert effect
            foe = target if does_dust_effect_require_foe(effect) else None
            infused_actions = [
                auto_move.add_approach_move_to_semblance(
                    fight, evolve(action, element=element, form=form, infusion_target=foe, boost=boost)
                )
                for action in _list_semblance_actions(fight, entity_id, target)
            ]
            items.append(
                _build_lazy_submenu_item(
                    fight, f"Infuse {effect.name}", "", rule_id="roc.infusion", actions=infused_actions
                )
            )
    return items


def _build_semblance_menu(
    fight: RocFightState, entity_id: EntityId, target: EntityId | None, actions: list[CharacterAction]
) -> Menu:
    semblance = fight.loadouts[entity_id].semblance
    items = [evolve(item, key="") for item in _build_action_menu(fight, "", actions).options]
    return Menu(
        semblance.name if semblance else "Semblance",
        assign_hotkeys(items + _list_dust_infusion_menu_items(fight, entity_id, target)),
    )


def _list_complication_menu_items(
    fight: RocFightState, entity_id: EntityId, attacks: list[AttackAction], *, boost: bool = False
) -> list[MenuItem]:
    """Return the item for making one of `attacks` with a complication, if that could earn Cool."""
    complication = cool.find_complication(fight, entity_id)
    if not complication or not attacks or not cool.can_earn_cool(fight, entity_id, "desire"):
        return []

    def build_complication_menu() -> Menu:
        items = [
            (build_action_menu_item(fight, action), attack.build_base_action_preview(fight).label)
            for action, attack in zip(complication_attacks, attacks, strict=True)
        ]
        return Menu(
            complication.name,
            assign_hotkeys(evolve(item, label=label) for item, label in items if not item.disabled_reason),
        )

    complication_attacks = [evolve(attack, takes_complication=True, boost=boost) for attack in attacks]
    return [
        _build_lazy_submenu_item(
            fight,
            "For their desire",
            "",
            rule_id="roc.cool.desire",
            actions=complication_attacks,
            build_menu=build_complication_menu,
        )
    ]


def _build_attack_menu(
    fight: RocFightState, entity_id: EntityId, basic_attacks: list[AttackAction], attacks: list[AttackAction]
) -> Menu:
    return Menu(
        "Attacks",
        assign_hotkeys(
            (
                *_build_action_menu(fight, "", basic_attacks).options,
                *_list_complication_menu_items(fight, entity_id, attacks),
            )
        ),
    )


def _build_charge_menu(
    fight: RocFightState, default_attack: AttackAction, attacks: list[AttackAction]
) -> Menu:
    sizes = range(1, fight.config.most_charge + 1)
    items = [
        evolve(build_action_menu_item(fight, evolve(default_attack, charge=size)), label=f"Charge {size}")
        for size in sizes
    ]
    for size in sizes:
        charged_attacks = [evolve(attack, charge=size, boost=default_attack.boost) for attack in attacks]
        items.append(
            _build_lazy_submenu_item(
                fight, f"Others at {size}", "", rule_id="roc.charge", actions=charged_attacks
            )
        )
    return Menu(default_attack.build_base_action_preview(fight).label, assign_hotkeys(items))


def _build_charge_menu_item(
    fight: RocFightState, default_attack: AttackAction, attacks: list[AttackAction]
) -> MenuItem:
    minimum_charge_attacks = [
        evolve(attack, charge=1, boost=default_attack.boost) for attack in (default_attack, *attacks)
    ]
    return _build_lazy_submenu_item(
        fight,
        "Charge",
        "c",
        rule_id="roc.charge",
        actions=minimum_charge_attacks,
        build_menu=partial(_build_charge_menu, fight, default_attack, attacks),
    )


def _build_boost_menu(
    fight: RocFightState,
    entity_id: EntityId,
    actions: list[CharacterAction],
    default_attack: AttackAction | None,
    attacks: list[AttackAction],
) -> Menu:
    legal_actions = [action for action in actions if not action.get_validation_error(fight)]
    items = [build_action_menu_item(fight, action) for action in legal_actions]
    if default_attack:
        items.append(_build_charge_menu_item(fight, evolve(default_attack, boost=True), attacks))
    extra_items = _list_dust_infusion_menu_items(
        fight, entity_id, default_attack.target if default_attack else None, boost=True
    ) + _list_complication_menu_items(fight, entity_id, attacks, boost=True)
    items += [item for item in extra_items if not item.disabled_reason]
    if legal_actions and get_vault_squares(fight, entity_id):
        items.append(
            MenuItem(
                "Jump or climb…",
                "roc.boost",
                open_submenu=partial(build_move_menu, fight, entity_id, boost=True),
                is_compact=True,
            )
        )
    return Menu("Boost: 1 Capacity for +1", assign_hotkeys(items))


def _build_drag_menu(fight: RocFightState, entity_id: EntityId, foe: EntityId) -> Menu:
    reachable_squares = (
        0
        if fight.get_action_cost_error(entity_id, 1)
        else reachability.get_move_destination_squares(fight, entity_id)
    )

    def build_drag_item(destination: Square) -> MenuItem:
        return build_action_menu_item(fight, DragAction(entity_id, foe, destination))

    suggestions = [
        evolve(build_drag_item(destination), label=label)
        for label, destination in list_suggested_squares(fight, entity_id, reachable_squares)
    ]
    return Menu(
        f"Drag {fight.get_name(foe)} where?",
        assign_hotkeys(suggestions),
        SquarePicker(fight.at[entity_id], reachable_squares, build_drag_item),
    )


def _list_throw_attacks(fight: RocFightState, entity_id: EntityId) -> list[AttackAction]:
    """Return the legal throws of the foe that `entity_id` grapples, ignoring their action cost."""
    if entity_id not in fight.grapples:
        return []
    throws = [
        AttackAction(entity_id, fight.grapples[entity_id].target, "throw", collision_target=other_id)
        for other_id in (*fight.get_enemies(entity_id), None)
    ]
    return [throw for throw in throws if not throw.get_error_ignoring_action_cost(fight)]


def _build_grapple_menu(fight: RocFightState, entity_id: EntityId, target: EntityId | None) -> Menu:
    foe, actor_square = fight.grapples[entity_id].target, fight.at[entity_id]
    items = [
        build_action_menu_item(fight, throw)
        for throw in _list_throw_attacks(fight, entity_id) or [AttackAction(entity_id, foe, "throw")]
    ]
    nearest_square = find_nearest_square(
        reachability.get_move_destination_squares(fight, entity_id), actor_square
    )
    drags = [DragAction(entity_id, foe, actor_square if nearest_square is None else nearest_square)]
    items.append(
        _build_lazy_submenu_item(
            fight,
            "Drag",
            "d",
            rule_id="roc.grapple.drag",
            actions=drags,
            build_menu=partial(_build_drag_menu, fight, entity_id, foe),
        )
    )
    items += [
        build_action_menu_item(
            fight, auto_move.plan_grapple(fight, entity_id, foe if target is None else target)
        ),
        build_action_menu_item(fight, ReleaseGrappleAction(entity_id)),
    ]
    return Menu(f"Grappling {fight.get_name(foe)}", assign_hotkeys(items))


def _build_pun_menu_item(fight: RocFightState, entity_id: EntityId) -> MenuItem:
    def build_pun_item(text: str) -> MenuItem:
        return build_action_menu_item(fight, cool.PunAction(entity_id, text))

    def build_pun_menu() -> Menu:
        items = [evolve(build_pun_item(line), label=line) for line in cool.list_unused_puns(fight, entity_id)]
        return Menu(
            "Type a one-liner, or pick one",
            assign_hotkeys(items),
            text_input=TextInput("Your pun", build_pun_item),
        )

    item = build_submenu_item("Pun", "p", "roc.cool.pun", build_menu=build_pun_menu, is_compact=True)
    return evolve(
        item, cost="free", badges=cool.COOL_BADGE if cool.can_earn_pun_cool(fight, entity_id) else ()
    )


def build_turn_menu(fight: RocFightState, entity_id: EntityId, target: EntityId | None) -> Menu:
    items: list[MenuItem] = []
    default_attack: AttackAction | None = None
    basic_attacks: list[AttackAction] = []
    dust_attacks: list[AttackAction] = []
    checks: list[CharacterAction] = [
        auto_move.add_approach_move_to_semblance(fight, action)
        for action in _list_semblance_actions(fight, entity_id, target)
    ]
    semblance_actions = list(checks)
    if target is not None:
        default_attack = select_default_attack(fight, entity_id, target)
        basic_attacks = _list_basic_attacks(fight, entity_id, target)
        dust_attacks = _list_dust_attacks(fight, entity_id, target)
        items.append(build_action_menu_item(fight, default_attack, "a"))
        if cool.find_complication(fight, entity_id) and cool.can_earn_cool(fight, entity_id, "desire"):
            items.append(build_action_menu_item(fight, evolve(default_attack, takes_complication=True), "f"))
        semblance_actions += [attack for attack in basic_attacks if attack.attack_type == "semblance"]
        checks.append(auto_move.plan_grapple(fight, entity_id, target))
    if "disarmed" in fight.statuses[entity_id]:
        items.append(build_action_menu_item(fight, auto_move.plan_weapon_recovery(fight, entity_id), "k"))
    if entity_id in fight.pun_eligible_entities:
        items.append(_build_pun_menu_item(fight, entity_id))
    attacks = basic_attacks + dust_attacks + _list_throw_attacks(fight, entity_id)
    title = "Dust" if target is None else f"Attack {fight.get_name(target)} with Dust"
    dust_item = _build_lazy_submenu_item(
        fight,
        "Dust",
        "d",
        rule_id="roc.slots",
        actions=dust_attacks,
        build_menu=partial(_build_action_menu, fight, title, dust_attacks),
    )
    items += [
        dust_item if fight.loaded[entity_id] else evolve(dust_item, disabled_reason="no Dust is loaded"),
        _build_lazy_submenu_item(
            fight,
            "Semblance",
            "s",
            rule_id="roc.semblance",
            actions=semblance_actions,
            build_menu=partial(_build_semblance_menu, fight, entity_id, target, semblance_actions),
        ),
        _build_lazy_submenu_item(
            fight,
            "Attacks",
            "t",
            rule_id="roc.attack",
            actions=basic_attacks,
            build_menu=partial(_build_attack_menu, fight, entity_id, basic_attacks, attacks),
        ),
    ]
    if entity_id in fight.grapples:
        items.append(
            build_submenu_item(
                "Grapple",
                "g",
                "roc.grapple",
                build_menu=lambda: _build_grapple_menu(fight, entity_id, target),
                is_compact=True,
            )
        )
    elif target is not None:
        items.append(evolve(build_action_menu_item(fight, checks[-1], "g", is_compact=True), label="Grapple"))
    interactions = [
        auto_move.plan_interaction(fight, entity_id, interactable)
        for interactable in scenery.list_interactables(fight, entity_id)
    ]
    boosted_actions = [evolve(action, boost=True) for action in (*attacks, *checks, *interactions)]
    if default_attack:
        items.append(_build_charge_menu_item(fight, default_attack, attacks))
    items.append(
        _build_lazy_submenu_item(
            fight,
            "Boost",
            "b",
            rule_id="roc.boost",
            actions=boosted_actions,
            build_menu=partial(_build_boost_menu, fight, entity_id, boosted_actions, default_attack, attacks),
        )
    )
    reload_actions = [
        ReloadAction(entity_id, colours) for colours in list_dust_combinations(fight, entity_id)
    ]
    items.append(
        _build_lazy_submenu_item(fight, "Reload", "r", rule_id="roc.reload", actions=reload_actions)
        if reload_actions[1:]
        else build_action_menu_item(fight, reload_actions[0], "r", is_compact=True)
    )
    if interactions:
        item = _build_lazy_submenu_item(
            fight, "Interact", "i", rule_id="roc.skill-check", actions=interactions
        )
        earns_cool = any(
            action.build_base_action_preview(fight).badges
            for action in interactions
            if not action.get_validation_error(fight)
        )
        items.append(evolve(item, badges=cool.COOL_BADGE if earns_cool else ()))
    return Menu(
        build_status_panel(fight, entity_id).summary, (*items, *list_cool_menu_items(fight, entity_id))
    )
