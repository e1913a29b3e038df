"""The Dust toggles and the end-of-turn queries of Test Chamber."""

from attrs import evolve

from engine.d6 import combo, movement
from engine.d6.attack import AttackAction
from engine.d6.dust import SQUARE_TARGETED_KINDS, Cartridge
from engine.d6.state import D6FightState
from engine.grid.bitboard import SquareMask
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.offers import build_action_menu_item
from engine.presentation.answer_options import AnswerOptions, RowToggle
from engine.presentation.menus import MenuItem


class D6AnswerOptions(AnswerOptions[D6FightState]):
    def has_main_action_left(self, fight: D6FightState, entity_id: EntityId) -> bool:
        return fight.count_actions_left(entity_id) > 0

    def is_default_attack_legal(self, fight: D6FightState, entity_id: EntityId, target: EntityId) -> bool:
        return combo.plan_attack(fight, entity_id, target) is not None

    def get_aura_paid_move_squares(self, fight: D6FightState, entity_id: EntityId) -> SquareMask:
        return movement.get_aura_reachable_squares(fight, entity_id, fight.aura[entity_id])

    def list_action_toggle_variants(
        self, fight: D6FightState, action: Action, toggle: RowToggle
    ) -> list[MenuItem]:
        """`dust` cycles through the loaded kinds, and `boost` through the counts of the selected kind."""
        if isinstance(action, AttackAction):
            target = action.target
        elif isinstance(action, combo.JoinComboAction):
            target = action.build_attack(fight).target
        else:
            return []
        loaded = [kind for kind in fight.loaded[action.actor] if kind not in SQUARE_TARGETED_KINDS]
        if not loaded:
            return []
        selected_kind = action.dust[0].kind if action.dust else None
        if toggle == "dust":
            selections = [
                action.dust if kind == selected_kind else (Cartridge(kind, target),)
                for kind in dict.fromkeys(loaded)
            ]
        else:
            kind = selected_kind if selected_kind and selected_kind in loaded else loaded[0]
            selections = [(Cartridge(kind, target),) * (index + 1) for index in range(loaded.count(kind))]
        return [build_action_menu_item(fight, evolve(action, dust=dust)) for dust in ((), *selections)]
