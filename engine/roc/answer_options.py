"""The toggles, combined prompts and routine answers of Rule of Cool."""

from attrs import evolve

from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.offers import assign_hotkeys, build_action_menu_item
from engine.presentation.answer_options import AnswerOptions, RowToggle
from engine.presentation.combined_answer import split_combined_answer
from engine.presentation.menus import Menu, MenuItem
from engine.roc import defense_follow_ups
from engine.roc.attack import DUST_FORM_BY_ATTACK_TYPE, AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.character_action import CharacterAction
from engine.roc.defense import DefendAction, DefensePrompt
from engine.roc.defense_reaction import ReactAction, ReactionPrompt
from engine.roc.empower import EmpowerAction
from engine.roc.menus import select_default_attack
from engine.roc.state import RocFightState
from engine.roc.tier_pick_menu import PendingPicks


def _list_toggled_action_variants(
    fight: RocFightState, action: Action, toggle: RowToggle
) -> list[CharacterAction]:
    if toggle == "boost" and isinstance(action, CharacterAction) and action.has_roll:
        return [evolve(action, boost=boost) for boost in (False, True)]
    if toggle != "dust" or not isinstance(action, AttackAction):
        return []
    form, elements = DUST_FORM_BY_ATTACK_TYPE.get(action.attack_type), fight.loaded[action.actor]
    dust_attacks = [evolve(action, element=element, form=form) for element in elements if form]
    return [evolve(action, element=None, form=None), *dust_attacks] if dust_attacks else []


def _find_combined_tier_picks(fight: RocFightState) -> PendingPicks | None:
    """Return the pending picks if one row of them answers more than one prompt."""
    picks = PendingPicks.from_pending_prompt(fight)
    return picks if picks and (picks.leading_actions or picks.remaining_tier_pick_count > 1) else None


def _build_tier_picks_menu(fight: RocFightState, picks: PendingPicks, menu: Menu) -> Menu:
    """Return the rows of `picks`, after the row of `menu` that empowers the roll instead, if there is one."""
    count_text = (
        "1 pick" if picks.remaining_tier_pick_count == 1 else f"{picks.remaining_tier_pick_count} picks"
    )
    title = f"The hit on {fight.get_name(picks.resolution.target)} earns {count_text}"
    empower_items = [
        item for item in menu.options if isinstance(item.action, EmpowerAction) and item.action.spends_aura
    ]
    return Menu(title, assign_hotkeys((*empower_items, *picks.list_menu_items())))


class RocAnswerOptions(AnswerOptions[RocFightState]):
    follow_up_kinds = frozendict(tier=("tier",), empower=("tier",), defense=("reaction", "resist"))

    def has_main_action_left(self, fight: RocFightState, entity_id: EntityId) -> bool:
        return fight.count_major_actions_left(entity_id) > 0

    def is_default_attack_legal(self, fight: RocFightState, entity_id: EntityId, target: EntityId) -> bool:
        return not select_default_attack(fight, entity_id, target).get_validation_error(fight)

    def list_action_toggle_variants(
        self, fight: RocFightState, action: Action, toggle: RowToggle
    ) -> list[MenuItem]:
        """`dust` cycles through the loaded colours or a defense's follow-ups. `boost` has two states."""
        action = split_combined_answer(action)[0]
        if isinstance(action, DefendAction):
            return (
                defense_follow_ups.list_defense_follow_up_menu_items(fight, action)
                if toggle == "dust"
                else []
            )
        if isinstance(action, ReactAction) and action.action:
            variants = _list_toggled_action_variants(fight, action.action, toggle)
            return [build_action_menu_item(fight, evolve(action, action=variant)) for variant in variants]
        return [
            build_action_menu_item(fight, variant)
            for variant in _list_toggled_action_variants(fight, action, toggle)
        ]

    def build_menu_with_follow_ups(self, fight: RocFightState, menu: Menu) -> Menu:
        if picks := _find_combined_tier_picks(fight):
            return _build_tier_picks_menu(fight, picks, menu)
        items = []
        for item in menu.options:
            plan = (
                self.build_menu_item_with_follow_ups(fight, item.action)
                if item.action and not item.disabled_reason
                else None
            )
            items.append(evolve(plan, key=item.key, is_compact=item.is_compact) if plan else item)
        return evolve(menu, options=tuple(items))

    def build_menu_item_with_follow_ups(self, fight: RocFightState, action: Action) -> MenuItem | None:
        first_action, follow_ups = split_combined_answer(action)
        if isinstance(first_action, DefendAction):
            return next(
                item
                for item in defense_follow_ups.list_defense_follow_up_menu_items(fight, first_action)
                if item.action and set(follow_ups) <= set(split_combined_answer(item.action)[1])
            )
        is_empowered = isinstance(first_action, EmpowerAction) and first_action.spends_aura
        if not is_empowered and (picks := _find_combined_tier_picks(fight)):
            parts = (first_action, *follow_ups)
            return picks.build_tier_picks_menu_item(
                tuple(part.pick for part in parts if isinstance(part, PickTierAction))
            )
        return None

    def find_lethal_prompt_answer(self, fight: RocFightState) -> Action | None:
        picks = PendingPicks.from_pending_prompt(fight)
        return picks.find_lethal_prompt_answer() if picks else None

    def find_safest_free_prompt_answer(self, fight: RocFightState) -> Action | None:
        match prompt := fight.stack[-1]:
            case DefensePrompt():
                return defense_follow_ups.find_obvious_defense(fight, prompt)
            case ReactionPrompt():
                return defense_follow_ups.find_obvious_reaction(fight, prompt)
        return None
