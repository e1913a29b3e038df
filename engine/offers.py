"""Menu items for actions, and the menus that all rulesets share."""

from collections.abc import Callable, Iterable
from string import ascii_lowercase

from attrs import evolve

from engine.dice.rolls import Roll, RollResult, force_roll_result
from engine.dice.sources import MedianDice
from engine.flow import check, run_pending_steps
from engine.model.action_context import ActionContext
from engine.model.actions import TURN_QUESTION, Action, Prompt
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.approach_warning import format_approach_warning
from engine.presentation.menus import RESERVED_KEYS, Menu, MenuItem, build_menu_item
from engine.presentation.presenter import get_presenter
from engine.systems.approach_moves import ApproachAction
from engine.systems.common_actions import EndTurnAction, RetreatAction
from engine.systems.intents import (
    DeclareIntentAction,
    IntentPrompt,
    list_executable_intents,
    plan_intent_action,
)
from engine.systems.monster_abilities import MonsterAbilityAction, plan_ability_action
from engine.systems.targeting import list_ability_targets


class _ForcedSuccessContext(ActionContext):
    """Resolves each roll in favour of `allies` by the smallest margin, to preview a successful action."""

    __slots__ = ("_allies",)

    def __init__(self, allies: tuple[EntityId, ...]) -> None:
        super().__init__(MedianDice())
        self._allies = allies

    def resolve_roll(self, roll: Roll, actor: EntityId) -> RollResult:
        success = roll.chance > 0 if actor in self._allies else roll.chance == 1
        return force_roll_result(roll, success=success)


def simulate_action_success(fight: FightState, action: Action) -> FightState:
    """Return the state after the legal `action` succeeds, without advancing the turn."""
    next_state, context = fight.clone_state(), _ForcedSuccessContext(fight.get_allies(action.actor))
    if action.question_kind == TURN_QUESTION:
        next_state.stack = ()  # a policy may evaluate a turn action while a prompt is pending
    action.execute_action(next_state, context)
    while prompt := run_pending_steps(next_state, context):
        prompt.get_default_action(next_state).execute_action(next_state, context)
    return next_state


def list_spoiled_intents(fight: FightState, action: Action) -> list[EntityId]:
    """Return the enemies that would survive the legal `action` but be unable to execute their intents."""
    valid_intent_foes = [
        foe for foe in list_executable_intents(fight) if foe in fight.get_enemies(action.actor)
    ]
    if not valid_intent_foes:
        return []
    next_state = simulate_action_success(fight, action)
    return [
        foe
        for foe in valid_intent_foes
        if foe in next_state.intents
        and isinstance(plan_intent_action(next_state, foe, next_state.intents[foe]), str)
    ]


def _list_approach_warnings(fight: FightState, action: Action) -> list[str]:
    moves = action.list_approach_moves() if isinstance(action, ApproachAction) else []
    return [
        text for entity_id, square in moves if (text := format_approach_warning(fight, entity_id, square))
    ]


def build_action_menu_item(
    fight: FightState, action: Action, key: str = "", *, is_compact: bool = False
) -> MenuItem:
    """Return the menu item of `action`: its preview, its validation error and the intents that it spoils."""
    preview, error_message = action.build_preview(fight), check(fight, action)
    if (
        not error_message
        and not isinstance(action, RetreatAction)
        and (spoiled := list_spoiled_intents(fight, action))
    ):
        badge = "spoils " + " ".join(fight.profiles[foe].mark for foe in spoiled)
        preview = evolve(preview, badges=(*preview.badges, badge))
    if not error_message and (warnings := _list_approach_warnings(fight, action)):
        preview = evolve(preview, warning=" ".join(filter(None, (*warnings, preview.warning))))
    return build_menu_item(preview, action, key=key, disabled_reason=error_message, is_compact=is_compact)


def build_submenu_item(
    label: str,
    key: str,
    rule_id: str,
    build_menu: Callable[[], Menu],
    outcome: str = "",
    *,
    is_compact: bool = False,
) -> MenuItem:
    """Return an item that opens `build_menu()`. It is disabled if that menu has nothing to select."""
    menu = build_menu()
    error_message = _get_menu_disabled_reason(menu)
    return MenuItem(
        f"{label}…",
        rule_id,
        key,
        outcome=outcome,
        disabled_reason=error_message,
        open_submenu=lambda: menu,
        is_compact=is_compact,
    )


def _get_menu_disabled_reason(menu: Menu) -> str | None:
    """Return None if anything in `menu` is selectable, or else the first item's `disabled_reason`."""
    picker = menu.square_picker
    if menu.text_input or (picker and picker.free_squares | picker.costly_squares):
        return None
    if any(item.disabled_reason is None for item in menu.options):
        return None
    return menu.options[0].disabled_reason if menu.options else "nothing to choose from"


def assign_hotkeys(items: Iterable[MenuItem]) -> tuple[MenuItem, ...]:
    """Assign an unused letter to each of `items` that has no key, preferring the letters of its label."""
    menu_items = list(items)
    used_keys = set(RESERVED_KEYS) | {item.key for item in menu_items}
    for index, item in enumerate(menu_items):
        if not item.key:
            candidates = (
                letter for letter in item.label.lower() + ascii_lowercase if letter in ascii_lowercase
            )
            key = next((letter for letter in candidates if letter not in used_keys), "")
            used_keys.add(key)
            menu_items[index] = evolve(item, key=key)
    return tuple(menu_items)


def menu_for(fight: FightState, entity_id: EntityId, target: EntityId | None = None) -> Menu:
    """Return the root menu of the pending question for `entity_id`. A turn menu is aimed at `target`."""
    presenter = get_presenter(fight)
    if fight.stack and isinstance(prompt := fight.stack[-1], Prompt):
        menu = (
            _build_intent_menu(fight, prompt)
            if isinstance(prompt, IntentPrompt)
            else presenter.build_prompt_menu(fight, prompt)
        )
        return evolve(menu, options=assign_hotkeys(menu.options))
    if target not in fight.get_enemies_and_their_parts(entity_id):
        target = min(
            fight.get_enemies(entity_id),
            key=lambda foe: fight.get_entity_distance(entity_id, foe),
            default=None,
        )
    menu = (
        _build_monster_menu(fight, entity_id, target)
        if fight.is_monster(entity_id)
        else presenter.build_turn_menu(fight, entity_id, target)
    )
    move_item = build_submenu_item(
        "Move",
        "m",
        fight.rules.move_rule,
        build_menu=lambda: presenter.build_move_menu(fight, entity_id),
        is_compact=True,
    )
    retreat_menu = Menu("Leave the field?", (build_action_menu_item(fight, RetreatAction(entity_id), "y"),))
    retreat_item = build_submenu_item(
        "Retreat", "y", "house.retreat", build_menu=lambda: retreat_menu, is_compact=True
    )
    return evolve(
        menu,
        options=assign_hotkeys(
            (
                *menu.options,
                move_item,
                build_action_menu_item(fight, EndTurnAction(entity_id), "e", is_compact=True),
                retreat_item,
            )
        ),
    )


def _build_monster_menu(fight: FightState, monster_id: EntityId, target: EntityId | None) -> Menu:
    title = get_presenter(fight).build_status_panel(fight, monster_id).summary
    if fight.due:
        return Menu(title, (build_action_menu_item(fight, fight.due, "a"),))
    menu_items = []
    for index, ability in enumerate(fight.monsters[monster_id].abilities):
        for candidate in list_ability_targets(fight, monster_id, ability):
            if ability.target != "foe" or candidate == target:
                menu_items.append(
                    build_action_menu_item(
                        fight,
                        plan_ability_action(fight, monster_id, index, target=candidate)
                        or MonsterAbilityAction(monster_id, index, candidate),
                    )
                )
    menu_items += [
        build_action_menu_item(fight, action)
        for action in get_presenter(fight).list_extra_monster_actions(fight, monster_id)
    ]
    return Menu(title, tuple(menu_items))


def _build_intent_menu(fight: FightState, prompt: IntentPrompt) -> Menu:
    foe = prompt.actor
    choices: list[Action] = [
        DeclareIntentAction(foe, index, target)
        for index, ability in enumerate(fight.monsters[foe].abilities)
        for target in list_ability_targets(fight, foe, ability)
    ]
    legal_actions = [choice for choice in choices if not choice.get_validation_error(fight)] + [
        prompt.get_default_action(fight)
    ]
    options = tuple(build_menu_item(choice.build_preview(fight), choice) for choice in legal_actions)
    return Menu(f"What will {fight.get_name(foe)} do?", options)
