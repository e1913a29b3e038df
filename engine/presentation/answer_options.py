"""The interface through which a session asks a ruleset for fewer and richer questions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, get_args

from engine.grid.bitboard import SquareMask
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.presentation.menus import Menu, MenuItem

RowToggle = Literal["dust", "boost"]
ROW_TOGGLES: tuple[RowToggle, ...] = get_args(RowToggle)


class AnswerOptions[StateT: FightState = Any](ABC):
    """Composes a ruleset's existing actions into menu choices. It never changes what the engine asks."""

    # For each question kind, the kinds of the later prompts that its combined menu also answers.
    follow_up_kinds: ClassVar[Mapping[str, tuple[str, ...]]] = frozendict()

    @abstractmethod
    def has_main_action_left(self, fight: StateT, entity_id: EntityId) -> bool:
        """Return whether the character `entity_id` has an action left of the kind that pays for an attack."""

    @abstractmethod
    def is_default_attack_legal(self, fight: StateT, entity_id: EntityId, target: EntityId) -> bool:
        """Return whether the default attack of the turn menu is legal against `target`."""

    @abstractmethod
    def list_action_toggle_variants(self, fight: StateT, action: Action, toggle: RowToggle) -> list[MenuItem]:
        """Return the rows that `toggle` cycles through from the row of `action`. Some may be disabled."""

    def get_aura_paid_move_squares(self, fight: StateT, entity_id: EntityId) -> SquareMask:
        """Return the squares that `entity_id` can move to in its turn by spending Aura."""
        return 0

    def build_menu_with_follow_ups(self, fight: StateT, menu: Menu) -> Menu:
        """Return the pending prompt's `menu` with rows that also answer the prompts of `follow_up_kinds`."""
        return menu

    def build_menu_item_with_follow_ups(self, fight: StateT, action: Action) -> MenuItem | None:
        """Return the row of `build_menu_with_follow_ups` that includes the parts of `action`, or None."""
        return None

    def find_safest_free_prompt_answer(self, fight: StateT) -> Action | None:
        """Return the pending prompt's safest answer if it spends nothing and forgoes little, or None."""
        return None

    def find_lethal_prompt_answer(self, fight: StateT) -> Action | None:
        """Return an answer to the pending prompt that is certain to defeat all that it can hit, or None."""
        return None
