"""The root menu of one actor's question: its target, its extra rows and the row that it opens on."""

from functools import cached_property

from engine.model.actions import TURN_QUESTION, Action, Question
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.offers import build_action_menu_item, menu_for
from engine.presentation.menus import Menu, MenuItem
from engine.presentation.presenter import get_presenter
from engine.systems.common_actions import EndTurnAction
from engine.systems.monster_abilities import plan_ability_action
from tui.menus.distinct_labels import insert_or_replace_menu_item
from tui.session.fight import FightSession
from tui.session.obvious_answers import RemainingOption, find_last_useful_action, has_only_minor_actions_left
lazy from tui.menus.recommendations import ActionChooser, Suggestion, build_item_with_suggested_follow_ups


class RootMenuBuilder:
    """`question` must have exactly one actor."""

    def __init__(self, session: FightSession, question: Question) -> None:
        self._fight, self._dispatcher, self._question = session.fight, session.dispatcher, question
        self._actor, self._is_turn = question.actors[0], question.kind == TURN_QUESTION
        self._is_turn_spent = self._is_turn and has_only_minor_actions_left(self._fight, self._actor)
        self._options = get_presenter(self._fight).answer_options
        follow_up_kinds = set(self._options.follow_up_kinds.get(question.kind, ()))
        # A combined row would override the default answer to one of its follow-ups.
        answered_kinds = session.default_answers.get(self._actor, {}).keys() - {question.kind}
        self._combines_prompts = (
            session.unasked_answers.skips_routine_prompts
            and bool(follow_up_kinds)
            and follow_up_kinds.isdisjoint(answered_kinds)
        )

    def _build_recommended_menu_item(self, action: Action, choose_action: ActionChooser) -> MenuItem:
        if self._combines_prompts:
            return build_item_with_suggested_follow_ups(self._fight, action, choose_action)
        return build_action_menu_item(self._fight, action)

    def build_ai_suggestion(self, *, searches: bool = False) -> Suggestion:
        """Return the choice of `tactician` or, if `searches`, the slower and better one of `veteran`."""

        def choose_action(fight: FightState, question: Question) -> Action:
            return self._dispatcher.suggest_idea(fight, question).action

        choose_idea = (
            self._dispatcher.search_best_action_for_hint if searches else self._dispatcher.suggest_idea
        )
        idea = choose_idea(self._fight, self._question)
        return Suggestion(idea, self._build_recommended_menu_item(idea.action, choose_action))

    @cached_property
    def _last_useful_action(self) -> RemainingOption | None:
        return (
            find_last_useful_action(self._dispatcher, self._fight, self._actor)
            if self._is_turn_spent
            else None
        )

    @cached_property
    def _baseline_policy_menu_item(self) -> MenuItem:
        """The row of the choice of `brawler`, or in a spent turn of an obvious move or End turn."""
        if not self._is_turn_spent:
            choose_action = self._dispatcher.tactics.plain
            return self._build_recommended_menu_item(
                choose_action(self._fight, self._question), choose_action
            )
        if self._last_useful_action and self._last_useful_action.is_obvious:
            return self._last_useful_action.item
        return build_action_menu_item(self._fight, EndTurnAction(self._actor))

    def _can_attack_target(self, target: EntityId) -> bool:
        if self._fight.is_monster(self._actor):
            return plan_ability_action(self._fight, self._actor, 0, target=target) is not None
        return self._options.is_default_attack_legal(self._fight, self._actor, target)

    def select_target(
        self, previous_target: EntityId | None, suggested_item: MenuItem | None
    ) -> EntityId | None:
        """Return the first that can be attacked of: the suggested, previous, plain and nearest enemies."""
        fight = self._fight
        enemies = sorted(
            fight.get_enemies_and_their_parts(self._actor),
            key=lambda foe: fight.get_entity_distance(self._actor, foe),
        )
        preferred_ids = (
            suggested_item and suggested_item.target,
            previous_target,
            self._baseline_policy_menu_item.target,
        )
        candidates = [foe for foe in (*preferred_ids, *enemies) if foe is not None and foe in enemies]
        legal_targets = (foe for foe in candidates if self._is_turn and self._can_attack_target(foe))
        return next(legal_targets, candidates[0] if candidates else None)

    def find_basic_action_menu_item(self, menu: Menu, target: EntityId | None) -> MenuItem:
        """Return the plain action's row. An attack's is the first row of `menu` that can hit `target`."""
        if initial_item := next((item for item in menu.options if item.is_initial), None):
            return initial_item
        action = self._baseline_policy_menu_item.action
        if not (action and action.is_attack):
            return self._baseline_policy_menu_item
        attacks = (
            item
            for item in menu.options
            if item.key and item.action and item.action.is_attack and item.target == target
        )
        return next(
            (item for item in attacks if item.odds and not item.disabled_reason),
            self._baseline_policy_menu_item,
        )

    def build_menu(self, target: EntityId | None, suggested_item: MenuItem | None) -> Menu:
        """Return the ruleset's menu, plus any missing row for the plain, remaining or suggested action."""
        menu = menu_for(self._fight, self._actor, target)
        if self._combines_prompts:
            menu = self._options.build_menu_with_follow_ups(self._fight, menu)
        if self._last_useful_action:
            menu = insert_or_replace_menu_item(menu, self._last_useful_action.item)
        return insert_or_replace_menu_item(
            menu, suggested_item or self.find_basic_action_menu_item(menu, target)
        )
