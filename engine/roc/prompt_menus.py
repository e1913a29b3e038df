"""The menus that answer Rule of Cool's prompts."""

from functools import partial

from attrs import evolve

from engine.grid.bitboard import Square, contains_square
from engine.model.actions import Prompt
from engine.offers import assign_hotkeys, build_action_menu_item
from engine.places import list_suggested_squares
from engine.presentation.menus import Menu, MenuItem, SquarePicker
from engine.roc.attack_resolution import PickTierAction, TierPrompt
from engine.roc.character_action import CharacterAction
from engine.roc.defense import AbsorbDamageAction, DefendAction, DefensePrompt, ResistPrompt
from engine.roc.defense_follow_ups import list_ranked_counterattacks
from engine.roc.defense_reaction import COUNTER_RULE_ID, ReactAction, ReactionPrompt
from engine.roc.empower import EmpowerAction, EmpowerPrompt
from engine.roc.movement import MoveAction, VaultAction, get_vault_squares
from engine.roc.reachability import get_move_destination_squares
from engine.roc.state import RocFightState
from engine.roc.stats import DEFENSE_TYPES
from engine.roc.warp_dust import WarpPrompt


def _build_defense_menu(fight: RocFightState, prompt: DefensePrompt) -> Menu:
    entity_id, attack = prompt.actor, prompt.attack
    legal_defenses = attack.list_legal_defenses(fight)
    items = [
        build_action_menu_item(fight, DefendAction(entity_id, defense_type))
        for defense_type in legal_defenses
    ]
    items += [
        build_action_menu_item(fight, DefendAction(entity_id, defense_type), is_compact=True)
        for defense_type in DEFENSE_TYPES
        if defense_type not in legal_defenses
    ]
    items += [
        build_action_menu_item(
            fight, DefendAction(entity_id, defense_type, is_enhanced=True), is_compact=True
        )
        for defense_type in ("semblance", "dust")
    ]
    attack_text = f"{fight.get_name(attack.foe)}'s {attack.ability.name}, {attack.get_damage(fight)} damage"
    return Menu(f"{fight.get_name(entity_id)} defends: {attack_text}", tuple(items))


def _build_resist_menu(fight: RocFightState, prompt: ResistPrompt) -> Menu:
    prefers_health = prompt.attack.get_damage(fight) > 2
    items = tuple(
        build_action_menu_item(fight, AbsorbDamageAction(prompt.actor, costs_health=costs_health))
        for costs_health in (prefers_health, not prefers_health)
    )
    return Menu(f"{fight.get_name(prompt.actor)} fails to resist", items)


def _build_warp_menu(fight: RocFightState, prompt: WarpPrompt) -> Menu:
    return Menu(
        "A portal opens",
        tuple(build_action_menu_item(fight, action) for action in prompt.list_legal_actions(fight)),
    )


def _build_empower_menu(fight: RocFightState, prompt: EmpowerPrompt) -> Menu:
    is_recommended = not prompt.result.success and fight.aura[prompt.actor] > 1
    items = tuple(
        build_action_menu_item(fight, EmpowerAction(prompt.actor, spends_aura=spends_aura))
        for spends_aura in (is_recommended, not is_recommended)
    )
    return Menu(f"{fight.get_name(prompt.actor)} rolled {prompt.result.total}. Empower it?", items)


def _build_tier_pick_menu(fight: RocFightState, prompt: TierPrompt) -> Menu:
    resolution = prompt.resolution
    picks = sorted(
        prompt.list_legal_tier_picks(fight),
        key=lambda pick: (
            -resolution.add_tier_picks(pick).forecast_damage(fight, resolution.target).effective_mean
        ),
    )
    tier_count, margin = resolution.count_earned_tier_picks(fight), resolution.get_next_tier_margin(fight)
    title = f"The hit on {fight.get_name(resolution.target)} earns a +{margin} pick"
    if tier_count > 1:
        title += f" ({len(resolution.picks) + 1} of {tier_count})"
    items = [
        build_action_menu_item(fight, PickTierAction(prompt.actor, pick), is_compact=index > 3)
        for index, pick in enumerate(picks)
    ]
    return Menu(title, tuple(items))


def _build_reaction_move_menu(fight: RocFightState, prompt: ReactionPrompt) -> Menu:
    entity_id = prompt.actor
    reachable_squares = get_move_destination_squares(fight, entity_id)
    vault_squares = get_vault_squares(fight, entity_id) if prompt.can_counter else 0

    def build_move_item(destination: Square) -> MenuItem:
        return build_action_menu_item(
            fight,
            ReactAction(
                entity_id,
                VaultAction(entity_id, destination)
                if contains_square(vault_squares, destination)
                else MoveAction(entity_id, destination),
            ),
        )

    suggestions = [
        evolve(build_move_item(destination), label=label)
        for label, destination in list_suggested_squares(fight, entity_id, reachable_squares)
    ]
    return Menu(
        "Move where?",
        assign_hotkeys(suggestions),
        SquarePicker(fight.at[entity_id], reachable_squares, build_move_item, costly_squares=vault_squares),
    )


def _build_reaction_submenu(
    fight: RocFightState, prompt: ReactionPrompt, title: str, actions: list[CharacterAction]
) -> Menu:
    return Menu(
        title,
        assign_hotkeys(
            build_action_menu_item(fight, ReactAction(prompt.actor, action)) for action in actions
        ),
    )


def _build_reaction_menu(fight: RocFightState, prompt: ReactionPrompt) -> Menu:
    entity_id = prompt.actor
    attacks = list_ranked_counterattacks(fight, prompt)
    items = [
        build_action_menu_item(fight, ReactAction(entity_id, attack), "" if index else "a")
        for index, attack in enumerate(attacks)
    ]
    items = [
        evolve(item, default_answer="" if index else "counterattack") for index, item in enumerate(items)
    ]
    items.insert(min(1, len(items)), build_action_menu_item(fight, ReactAction(entity_id), "e"))
    if get_move_destination_squares(fight, entity_id):
        items.append(
            MenuItem(
                "Move…",
                "roc.move",
                "m",
                open_submenu=lambda: _build_reaction_move_menu(fight, prompt),
                is_compact=True,
            )
        )
    other_actions = [
        action
        for action in prompt.list_non_attack_reactions(fight)
        if prompt.is_legal_reaction(fight, action)
    ]
    boosted = [evolve(action, boost=True) for action in (*attacks, *other_actions)]
    for label, key, rule, actions in (
        ("Something else", "s", COUNTER_RULE_ID, other_actions),
        (
            "Boost",
            "b",
            "roc.boost",
            [action for action in boosted if prompt.is_legal_reaction(fight, action)],
        ),
    ):
        if actions:
            build_submenu = partial(_build_reaction_submenu, fight, prompt, label, actions)
            items.append(MenuItem(f"{label}…", rule, key, open_submenu=build_submenu, is_compact=True))
    return Menu(
        f"{fight.get_name(entity_id)} {'can counter' if prompt.can_counter else 'dodged and may move'}",
        tuple(items),
    )


def build_prompt_menu(fight: RocFightState, prompt: Prompt[RocFightState]) -> Menu:
    match prompt:
        case DefensePrompt():
            return _build_defense_menu(fight, prompt)
        case ResistPrompt():
            return _build_resist_menu(fight, prompt)
        case WarpPrompt():
            return _build_warp_menu(fight, prompt)
        case EmpowerPrompt():
            return _build_empower_menu(fight, prompt)
        case TierPrompt():
            return _build_tier_pick_menu(fight, prompt)
        case ReactionPrompt():
            return _build_reaction_menu(fight, prompt)
    raise TypeError(f"no menu for the prompt {prompt.tag!r}")
