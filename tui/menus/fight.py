"""The menus of a question to a human: the ruleset's actions, the suggestion, orders and autoplay."""

from collections.abc import Callable, Collection
from functools import partial

from attrs import evolve

from engine.model.actions import TURN_QUESTION, Action, Question
from engine.model.components import TeammateOrder
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.offers import assign_hotkeys, build_action_menu_item
from engine.presentation.answer_options import ROW_TOGGLES, RowToggle
from engine.presentation.menus import Menu, MenuItem
from engine.presentation.presenter import get_presenter
from engine.runner import HUMAN_CONTROLLER
from engine.systems.common_actions import GiveOrderAction
from tui.menus.distinct_labels import disambiguate_duplicate_labels
from tui.menus.navigator import CommandItem, MenuLevel, MenuNavigator
from tui.menus.root_menu import RootMenuBuilder
from tui.session.fight import FightSession
lazy from tui.menus.autoplay import build_autoplay_menu
lazy from tui.menus.movement_orders import list_movement_order_menu_items
lazy from tui.menus.order_text import ORDER_DETAILS
lazy from tui.menus.recommendations import Suggestion, format_suggestion_hint

DIGIT_KEYS = "1234567890"
NO_VARIANT_MESSAGES = frozendict(
    dust="No loaded Dust goes with this row.", boost="This row cannot be boosted."
)


def assign_target_hotkeys(fight: FightState, entity_id: EntityId) -> dict[EntityId, str]:
    """Map each active enemy to its targeting key: the last digit of its mark, or else an unused digit."""
    marks = {
        foe: profile.mark
        for foe, profile in fight.profiles.items()
        if fight.get_faction(foe) != fight.get_faction(entity_id)
    }
    unused_digits = iter(
        [digit for digit in DIGIT_KEYS if not any(mark.endswith(digit) for mark in marks.values())]
    )
    digits = {
        foe: mark[-1] if mark[-1:].isdigit() else next(unused_digits, "") for foe, mark in marks.items()
    }
    return {foe: digits[foe] for foe in sorted(fight.get_enemies_and_their_parts(entity_id))}


def build_character_takeover_menu(session: FightSession) -> Menu:
    """Build the menu in which a spectator takes control of a character."""
    fight = session.fight
    items = [
        CommandItem(
            fight.get_name(entity_id),
            outcome=fight.sides[fight.entity_sides[entity_id]].name,
            on_select=partial(session.set_controller, entity_id, HUMAN_CONTROLLER),
        )
        for entity_id in fight.loadouts
        if fight.is_active(entity_id)
    ]
    return Menu("Take over whom?", assign_hotkeys(items))


class FightMenuController:
    """`actor` and `target` are kept from the `previous` controller if they are still valid.

    The menu opens on the plain action, or on `suggestion` if `always_suggests`.
    `suggestion` is None until it is shown.
    """

    def __init__(
        self,
        session: FightSession,
        question: Question,
        previous: FightMenuController | None = None,
        *,
        reserved_keys: Collection[str] = (),
        always_suggests: bool = False,
    ) -> None:
        self.session = session
        self.question = question
        self.fight = session.fight
        self.reserved_keys = reserved_keys
        self.always_suggests = always_suggests
        self._variants: dict[tuple[Action, RowToggle], list[MenuItem]] = {}
        self._turn: int = self.fight.turn
        self._command_level: tuple[str, MenuLevel] | None = None  # the menu that a command last opened
        self.target: EntityId | None = previous.target if previous and previous._turn == self._turn else None
        self.select_actor(
            previous.actor if previous and previous.actor in question.actors else question.actors[0]
        )

    def select_actor(self, entity_id: EntityId) -> None:
        self.actor = entity_id
        self._root_menu = RootMenuBuilder(self.session, Question(self.question.kind, (entity_id,)))
        self.suggestion: Suggestion | None = (
            self._root_menu.build_ai_suggestion() if self.always_suggests else None
        )
        self._open_root_menu()

    @property
    def is_turn_question(self) -> bool:
        return self.question.kind == TURN_QUESTION

    def _open_root_menu(self) -> None:
        """Aim at a legal target, and highlight `suggestion` if there is one, or else the plain action."""
        suggested_item = self.suggestion.item if self.suggestion else None
        self.target = self._root_menu.select_target(self.target, suggested_item)
        self.navigator = MenuNavigator(
            lambda: self._root_menu.build_menu(self.target, suggested_item),
            self.fight.board,
            self.reserved_keys,
            prepare_menu=partial(disambiguate_duplicate_labels, self.fight),
        )
        opening_item = suggested_item or self._root_menu.find_basic_action_menu_item(
            self.navigator.menu, self.target
        )
        self._highlight_first_matching_item(lambda item: item.action == opening_item.action)

    def is_same_turn(self, other: FightMenuController) -> bool:
        return self._turn == other._turn

    def restore_menu_navigation(self, previous: FightMenuController) -> bool:
        """Reopen the menus of `previous`, and return whether its highlighted row is highlighted again."""
        if (previous.actor, previous.question.kind) != (self.actor, self.question.kind):
            return False
        target = self._root_menu.select_target(previous.target, None)
        if target is not None and target != self.target:
            self.select_target(target)
        if previous._command_level and any(
            level is previous._command_level[1] for level in previous.navigator.levels
        ):
            self.open_command_menu(previous._command_level[0])
        if self.navigator.restore_open_submenus(previous.navigator):
            return True
        old_item = previous.navigator.highlighted_item
        if old_item is None or not self.navigator.highlight_item_with_hotkey(old_item.key):
            return False
        item = self.navigator.highlighted_item
        for toggle in ROW_TOGGLES:
            for variant in self._list_menu_item_variants(item, toggle):
                if variant.action == old_item.action and not variant.disabled_reason:
                    self.navigator.replace_highlighted_item(variant)
                    return True
        return False

    def _highlight_first_matching_item(self, predicate: Callable[[MenuItem], bool]) -> None:
        items = self.navigator.menu.options
        self.navigator.current_menu_level.selected_index = next(
            (index for index, item in enumerate(items) if predicate(item)), 0
        )

    def select_target(self, target: EntityId) -> None:
        """Set `target`, and highlight the first hotkey row that targets it, preferring an enabled one."""
        self.target = target
        self.navigator.rebuild_root_menu()
        targeted_items = [item for item in self.navigator.menu.options if item.key and item.target == target]
        first_item = next(
            (item for item in targeted_items if not item.disabled_reason),
            targeted_items[0] if targeted_items else None,
        )
        self._highlight_first_matching_item(lambda item: item is first_item if first_item else bool(item.key))

    def handle_target_key(self, key: str) -> bool:
        """In a turn's root menu, Tab cycles the target and a digit selects it. Return whether `key` did."""
        if not self.is_turn_question or len(self.navigator.levels) > 1:
            return False
        digits = assign_target_hotkeys(self.fight, self.actor)
        foes = [foe for foe in digits if key in ("tab", "shift+tab", digits[foe])]
        if foes:
            step = -1 if key == "shift+tab" else 1
            self.select_target(
                foes[(foes.index(self.target) + step) % len(foes) if self.target in foes else 0]
            )
        return bool(foes)

    def highlight_suggested_action(self) -> str:
        """Highlight the suggestion, and return the hint that explains it."""
        plain_item = self._root_menu.find_basic_action_menu_item(self.navigator.levels[0].menu, self.target)
        self.suggestion = self.suggestion or self._root_menu.build_ai_suggestion(searches=True)
        self._open_root_menu()
        return format_suggestion_hint(self.fight, self.suggestion, plain_item)

    def get_toggle_key_hints(self) -> dict[str, str]:
        """Map each toggle that applies to a row of the open menu to its key hint."""
        labels = {"dust": "follow-up" if self.question.kind == "defense" else "Dust", "boost": "boost"}
        items = self.navigator.menu.options
        return {
            toggle: labels[toggle]
            for toggle in ROW_TOGGLES
            if any(self._list_menu_item_variants(item, toggle) for item in items)
        }

    def _list_menu_item_variants(self, item: MenuItem | None, toggle: RowToggle) -> list[MenuItem]:
        """Return the rows that `toggle` cycles `item` through. Some may be disabled."""
        if item is None or item.action is None or item.disabled_reason:
            return []
        if (item.action, toggle) not in self._variants:
            options = get_presenter(self.fight).answer_options
            self._variants[item.action, toggle] = options.list_action_toggle_variants(
                self.fight, item.action, toggle
            )
        return self._variants[item.action, toggle]

    def cycle_highlighted_item_variant(self, toggle: RowToggle) -> str | None:
        """Replace the highlighted row with its next legal variant, or return the reason that it has none."""
        item = None if self.navigator.item_for_cursor_or_text else self.navigator.highlighted_item
        variants = self._list_menu_item_variants(item, toggle)
        if item and item.disabled_reason:
            return f"{item.label}: {item.disabled_reason}."
        if item is None or not variants:
            return NO_VARIANT_MESSAGES[toggle]
        index = next((index for index, variant in enumerate(variants) if variant.action == item.action), -1)
        others = variants[index + 1 :] + variants[: max(0, index)]
        if legal_variant := next((variant for variant in others if not variant.disabled_reason), None):
            self.navigator.replace_highlighted_item(legal_variant)
            return None
        return f"{others[0].label}: {others[0].disabled_reason}."

    def open_command_menu(self, command: str) -> str | None:
        """Open the `orders`, `wait` or `auto` menu, or return the reason that it is unavailable."""
        if command == "auto":
            menu = build_autoplay_menu(self.session, self.question.kind, self.actor, self._show_hint_notice)
        elif not self.is_turn_question:
            return "Answer this first."
        else:
            menu = self._build_orders_menu(None) if command == "orders" else self._build_turn_order_menu()
        if not menu.options:
            return "No teammate is standing." if command == "orders" else "No teammate is left to act."
        self.navigator.open_menu_above_root(menu)
        self._command_level = command, self.navigator.current_menu_level
        return None

    def handle_teammate_order_key(self, key: str) -> bool:
        """Open the orders for the teammate whose function key is `key`, and return whether there is one."""
        if not self.is_turn_question:
            return False
        for ally, digit in self._assign_teammate_hotkeys().items():
            if digit and key == f"f{digit}":
                self.navigator.open_menu_above_root(self._build_orders_menu(ally))
                return True
        return False

    def _assign_teammate_hotkeys(self) -> dict[EntityId, str]:
        """Map each active teammate to the digit of its position in the team, which is fixed for the fight."""
        fight = self.fight
        faction_members = [
            entity_id
            for entity_id in sorted(fight.profiles)
            if fight.get_faction(entity_id) == fight.get_faction(self.actor)
        ]
        digits = dict(zip(faction_members, DIGIT_KEYS[:-1], strict=False))
        return {ally: digits.get(ally, "") for ally in fight.get_allies(self.actor) if ally != self.actor}

    def _is_controlled_by_other_player(self, entity_id: EntityId) -> bool:
        """Whether another player of a shared fight controls `entity_id`."""
        is_human = self.session.runner.controllers[entity_id] == HUMAN_CONTROLLER
        return is_human and not self.session.is_controlled_by_local_player(entity_id)

    def _build_turn_order_menu(self) -> Menu:
        fight, session = self.fight, self.session
        other_ready_ids = [
            entity_id
            for entity_id in fight.ready_entities
            if entity_id != self.actor and not self._is_controlled_by_other_player(entity_id)
        ]
        npc_ids = tuple(
            entity_id
            for entity_id in other_ready_ids
            if session.runner.controllers[entity_id] != HUMAN_CONTROLLER
        )
        detail = "They take their whole turn, and then you take the rest of yours."
        items = [
            CommandItem(
                "All teammates",
                "house.turns",
                "w",
                detail=detail,
                on_select=partial(session.yield_turn_to_teammates, npc_ids),
            )
        ]
        for entity_id in other_ready_ids:
            on_select = (
                partial(session.yield_turn_to_teammates, (entity_id,))
                if entity_id in npc_ids
                else partial(self.select_actor, entity_id)
            )
            outcome = "goes first" if entity_id in npc_ids else "play them now"
            items.append(
                CommandItem(
                    fight.get_name(entity_id),
                    "house.turns",
                    outcome=outcome,
                    target=entity_id,
                    on_select=on_select,
                )
            )
        return Menu("Who acts next?", assign_hotkeys(items if npc_ids else items[1:]))

    def _build_orders_menu(self, teammate_id: EntityId | None) -> Menu:
        """Build the orders for `teammate_id`, or for every policy-controlled teammate if it is None."""
        teammate_keys = self._assign_teammate_hotkeys()
        recipients = tuple(
            ally
            for ally in teammate_keys
            if self.session.runner.controllers[ally] != HUMAN_CONTROLLER and teammate_id in (None, ally)
        )
        items = self._build_teammate_order_menu_items(recipients) if recipients else []
        if teammate_id is not None:
            items.append(self._build_control_toggle_menu_item(teammate_id))
            return Menu(f"Orders for {self.fight.get_name(teammate_id)}", tuple(items))
        if teammate_keys:
            items.append(self._build_team_control_menu_item())
        items += [self._build_teammate_menu_item(ally, digit) for ally, digit in teammate_keys.items()]
        return Menu("Orders for everyone", tuple(items))

    def _build_teammate_order_menu_items(self, recipients: tuple[EntityId, ...]) -> list[MenuItem]:
        fight = self.fight

        def build_item(order: TeammateOrder | None, key: str = "", *, is_compact: bool = False) -> MenuItem:
            action = GiveOrderAction(self.actor, recipients, order)
            item = build_action_menu_item(fight, action, key, is_compact=is_compact)
            return evolve(item, detail=ORDER_DETAILS[order.kind] if order else "They do as they think best.")

        def build_focus_menu() -> Menu:
            target_keys = assign_target_hotkeys(fight, self.actor)
            foes = sorted(target_keys, key=lambda foe: foe != self.target)
            items = (build_item(TeammateOrder("focus", foe), target_keys[foe]) for foe in foes)
            return Menu("Focus on whom?", assign_hotkeys(items))

        def build_protect_menu() -> Menu:
            allies = [ally for ally in fight.get_allies(self.actor) if (ally,) != recipients]
            items = (build_item(TeammateOrder("protect", ally)) for ally in allies)
            return Menu("Protect whom?", assign_hotkeys(items))

        build_submenu_item = partial(MenuItem, rule="house.orders", cost="free", is_compact=True)
        return [
            build_submenu_item(
                "Focus on…", key="f", open_submenu=build_focus_menu, detail=ORDER_DETAILS["focus"]
            ),
            build_submenu_item(
                "Protect…", key="p", open_submenu=build_protect_menu, detail=ORDER_DETAILS["protect"]
            ),
            build_item(TeammateOrder("fall back"), "b", is_compact=True),
            build_item(TeammateOrder("save dust"), "s", is_compact=True),
            build_item(TeammateOrder("all out"), "a", is_compact=True),
            *list_movement_order_menu_items(fight, self.actor, recipients),
            evolve(build_item(None, "n", is_compact=True), label="No orders"),
        ]

    def _build_control_toggle_menu_item(self, teammate_id: EntityId) -> MenuItem:
        """Build the row that switches `teammate_id` between the human and its initial policy."""
        label, controller = "Take over", HUMAN_CONTROLLER
        if self._is_controlled_by_other_player(teammate_id):
            player_name = self.session.get_player_names()[teammate_id]
            return MenuItem(label, key="t", disabled_reason=f"{player_name} plays them", is_compact=True)
        if self.session.runner.controllers[teammate_id] == HUMAN_CONTROLLER:
            label, controller = "Hand back", self.session.get_policy_taking_over_from_human(teammate_id)
        on_select = partial(self.session.set_controller, teammate_id, controller)
        return CommandItem(label, key="t", on_select=on_select, is_compact=True)

    def _build_team_control_menu_item(self) -> MenuItem:
        return CommandItem(
            "Take over all" if self.session.has_ai_controlled_teammate(self.actor) else "Hand back all",
            key="t",
            detail="Ctrl+T skips this menu.",
            on_select=partial(self.session.toggle_team_control, self.actor),
            is_compact=True,
        )

    def _build_teammate_menu_item(self, teammate_id: EntityId, digit: str) -> MenuItem:
        name = self.fight.get_name(teammate_id)
        plans = (plan for plan in self.session.get_teammate_plans() if plan.actor == teammate_id)
        plan_text = next((f"{plan.format_summary()}. " for plan in plans), "")
        shortcut_hint = f" F{digit} skips this menu." if digit else ""
        return MenuItem(
            f"{name}…",
            "house.orders",
            digit,
            detail=f"{plan_text}Give orders to {name} alone, or change who plays them.{shortcut_hint}",
            open_submenu=partial(self._build_orders_menu, teammate_id),
            target=teammate_id,
            is_compact=True,
        )

    def _show_hint_notice(self) -> None:
        self.session.notice = self.highlight_suggested_action()
