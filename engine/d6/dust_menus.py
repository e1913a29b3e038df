"""Menus that add Dust cartridges to an action."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from string import ascii_lowercase
from typing import Self

from attrs import evolve, frozen

from engine.d6 import dust as cartridges
from engine.d6.attack import AttackAction
from engine.d6.character_action import CharacterAction, UseDustAction
from engine.d6.combo import ComboAction
from engine.d6.dust import Cartridge
from engine.d6.dust_previews import (
    format_cartridge_effect,
    format_cartridge_roll,
    format_dust_badges,
    get_cartridge_success_chance,
)
from engine.d6.equipment import LoadDustAction
from engine.d6.load_and_combo_menus import build_combo_partner_menu, build_load_dust_menu
from engine.d6.state import D6FightState
from engine.d6.stats import DustKind
from engine.flow import check
from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    decode_square,
    get_compass_direction,
    get_distance,
    get_radius_mask,
)
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.offers import assign_hotkeys, build_action_menu_item, build_submenu_item
from engine.presentation.menus import RESERVED_KEYS, Menu, MenuItem, SquarePicker

DUST_HOTKEYS: frozendict[DustKind, str] = frozendict(
    {
        "fire": "f",
        "ice": "i",
        "wind": "n",
        "electricity": "e",
        "gravity": "g",
        "hard-light": "h",
    }
)
UNASSIGNED_HOTKEYS = [
    key for key in ascii_lowercase if key not in (*DUST_HOTKEYS.values(), *RESERVED_KEYS, *"acdt")
]


def build_barrier_cartridge(fight: D6FightState, ally: EntityId, foe: EntityId, offset: int = 1) -> Cartridge:
    """Return an ice cartridge whose barrier lies between `ally` and `foe`, `offset` squares from `ally`."""
    ally_square, foe_square = fight.get_closest_footprint_square_pair(ally, foe)
    (x, y), (foe_x, foe_y) = decode_square(ally_square), decode_square(foe_square)
    square = ally_square + get_compass_direction(ally_square, foe_square) * min(
        offset, max(1, get_distance(ally_square, foe_square) - 1)
    )
    return Cartridge("ice", square=square, is_vertical=abs(foe_x - x) >= abs(foe_y - y))


@frozen
class DustSelection:
    """The state of the Dust menu.

    `base_action` holds the cartridges selected so far, `target` is the target of the next one, and
    `alternative_actions` can replace `base_action`.
    """

    fight: D6FightState
    base_action: CharacterAction
    target: EntityId | None
    alternative_actions: Sequence[CharacterAction]

    @property
    def action(self) -> Action:
        return self.base_action

    def add_cartridge(self, cartridge: Cartridge) -> Self:
        return evolve(self, base_action=evolve(self.base_action, dust=(*self.base_action.dust, cartridge)))

    def build_cartridge_menu_item(self, cartridge: Cartridge, label: str, key: str = "") -> MenuItem:
        """Build the item that adds `cartridge` and reopens the Dust menu."""
        fight, entity_id, selection = self.fight, self.base_action.actor, self.add_cartridge(cartridge)
        item = build_action_menu_item(fight, selection.action, key)
        shares_attack_roll = (
            cartridges.dust_requires_hit(fight, cartridge.kind)
            and cartridge.target == self.base_action.get_attack_target()
        )
        dust_state = self.base_action.get_state_for_dust_preview(fight)
        odds = (
            None
            if cartridge.target is None
            else get_cartridge_success_chance(dust_state, entity_id, cartridge)
        )
        return evolve(
            item,
            label=label,
            rule=cartridges.get_dust_rule_id(cartridge.kind),
            odds=item.odds if shares_attack_roll else odds,
            outcome=item.outcome
            if shares_attack_roll and cartridge.kind == "fire"
            else format_cartridge_effect(fight, cartridge),
            detail=item.detail
            if shares_attack_roll
            else format_cartridge_roll(dust_state, entity_id, cartridge),
            badges=tuple(
                badge for badge in item.badges if badge not in format_dust_badges(selection.base_action.dust)
            ),
            target=cartridge.target,
            action=None,
            open_submenu=selection.build_menu,
        )

    def build_dust_placement_menu_item(self, kind: DustKind, label: str, key: str = "") -> MenuItem:
        """Build the item that opens the placement menu of ice or hard light."""
        return MenuItem(
            f"{label}…",
            cartridges.get_dust_rule_id(kind),
            key,
            outcome=format_cartridge_effect(self.fight, Cartridge(kind)),
            disabled_reason=self.fight.get_action_cost_error(self.base_action.actor),
            open_submenu=partial(self._build_dust_placement_menu, kind),
        )

    def _count_remaining_dust(self) -> Counter[DustKind]:
        return Counter(self.fight.loaded[self.base_action.actor]) - Counter(
            cartridge.kind for cartridge in self.base_action.dust
        )

    def list_dust_menu_items(self) -> list[MenuItem]:
        """Return an item for each Dust kind that is loaded and not yet selected."""
        items, remaining_dust, free_hotkeys = [], self._count_remaining_dust(), iter(UNASSIGNED_HOTKEYS)
        for kind in (kind for kind in self.fight.config.dust_kinds if kind in remaining_dust):
            label = f"Add {cartridges.format_dust_name(kind)} ({remaining_dust[kind]})"
            key = DUST_HOTKEYS.get(kind) or next(free_hotkeys, "")
            if kind in cartridges.SQUARE_TARGETED_KINDS:
                items.append(self.build_dust_placement_menu_item(kind, label, key))
            elif self.target is not None:
                items.append(self.build_cartridge_menu_item(Cartridge(kind, self.target), label, key))
        return items

    def list_retarget_menu_items(self) -> list[MenuItem]:
        """Return the item that changes `target`, or no item if no Dust or no other enemy remains."""
        fight, entity_id = self.fight, self.base_action.actor
        if not self._count_remaining_dust() or len(fight.get_enemies_and_their_parts(entity_id)) < 2:
            return []
        cost_error = fight.get_action_cost_error(entity_id)
        return [
            MenuItem(
                "Aim the next…",
                "d6.dust.spend",
                "t",
                disabled_reason=cost_error,
                open_submenu=self._build_target_menu,
                is_compact=True,
            )
        ]

    def build_menu(self) -> Menu:
        fight, base_action = self.fight, self.base_action
        items = [build_action_menu_item(fight, base_action, "a")] if base_action.dust else []
        items += self.list_dust_menu_items()
        if not items:
            return Menu(
                "Dust", (MenuItem("Add Dust", "d6.dust.spend", disabled_reason="no Dust in the weapon"),)
            )
        cost_error = fight.get_action_cost_error(base_action.actor)
        items.append(
            MenuItem(
                "Another action…",
                "d6.dust.spend",
                "c",
                disabled_reason=cost_error,
                open_submenu=self._build_dust_carrier_action_menu,
                is_compact=True,
            )
        )
        items += self.list_retarget_menu_items()
        dust_text = cartridges.format_dust_counts(cartridge.kind for cartridge in base_action.dust)
        return Menu(
            f"{base_action.build_base_action_preview(fight).label} with {dust_text or 'which Dust?'}",
            tuple(items),
        )

    def _build_dust_carrier_action_menu_item(self, action: CharacterAction) -> MenuItem:
        """Build the item that moves the selected cartridges to `action` and reopens the Dust menu."""
        selection = evolve(self, base_action=evolve(action, dust=self.base_action.dust))
        item = build_action_menu_item(self.fight, selection.base_action)
        if isinstance(action, UseDustAction) and not self.base_action.dust:
            item = evolve(item, disabled_reason=None)
        return evolve(item, action=None, open_submenu=selection.build_menu)

    def _build_dust_carrier_action_menu(self) -> Menu:
        fight, build_item = self.fight, self._build_dust_carrier_action_menu_item
        items = [build_item(action) for action in self.alternative_actions]
        load = LoadDustAction(self.base_action.actor, (), dust=self.base_action.dust)
        items.append(
            build_submenu_item(
                "Load Dust", "", "d6.dust.load", partial(build_load_dust_menu, fight, load, build_item)
            )
        )
        items += [
            build_submenu_item(
                "Partners", "", "d6.combo", partial(build_combo_partner_menu, fight, action, build_item)
            )
            for action in self.alternative_actions
            if isinstance(action, ComboAction) and len(action.partners) > 1
        ]
        return Menu("Spend the Dust with", assign_hotkeys(item for item in items if not item.disabled_reason))

    def _build_target_menu(self) -> Menu:
        items = [
            MenuItem(
                self.fight.get_name(foe),
                "d6.dust.spend",
                target=foe,
                open_submenu=evolve(self, target=foe).build_menu,
            )
            for foe in self.fight.get_enemies_and_their_parts(self.base_action.actor)
        ]
        return Menu("Aim the next cartridges at", assign_hotkeys(items))

    def _build_dust_placement_menu(self, kind: DustKind) -> Menu:
        fight, entity_id = self.fight, self.base_action.actor
        origin, terrain = self.base_action.get_origin(fight), fight.terrain
        if kind == "ice":
            threats = [
                (intent.target, foe)
                for foe, intent in fight.intents.items()
                if intent.target in fight.get_allies(entity_id)
            ]
            pairs = dict.fromkeys(threats + ([] if self.target is None else [(entity_id, self.target)]))
            suggestions = [
                self.build_cartridge_menu_item(
                    build_barrier_cartridge(fight, ally, foe),
                    f"{fight.get_name(ally)} from {fight.profiles[foe].mark}",
                )
                for ally, foe in pairs
            ]
        else:
            suggestions = [
                self.build_cartridge_menu_item(
                    Cartridge(kind, square=origin if ally == entity_id else fight.at[ally]),
                    f"Lift {fight.get_name(ally)}",
                )
                for ally in fight.get_allies(entity_id)
            ]
        squares_in_reach = get_radius_mask(origin, fight.config.dust_reach // FEET_PER_SQUARE) & (
            terrain.floor | terrain.gaps
        )
        title = "Wall off whom, or where?" if kind == "ice" else "A platform where?"
        legal_items = assign_hotkeys(item for item in suggestions if not item.disabled_reason)
        return Menu(
            title,
            legal_items,
            SquarePicker(origin, squares_in_reach, partial(self._build_barrier_shape_menu_item, kind)),
        )

    def _build_barrier_shape_menu_item(self, kind: DustKind, square: Square) -> MenuItem:
        """Build the item for `square`, which opens a menu of barrier directions or platform heights."""
        if kind == "ice":
            shapes = {
                "East to west": Cartridge(kind, square=square),
                "North to south": Cartridge(kind, square=square, is_vertical=True),
            }
        else:
            heights = range(self.fight.config.platform_height, 0, -FEET_PER_SQUARE)
            shapes = {
                f"{height} ft high": Cartridge(kind, square=square, height=height) for height in heights
            }
        items = assign_hotkeys(
            self.build_cartridge_menu_item(cartridge, label) for label, cartridge in shapes.items()
        )
        default_item = next((item for item in items if not item.disabled_reason), items[0])
        return evolve(default_item, label="Here…", key="", open_submenu=lambda: Menu("Which shape?", items))


def build_dust_menu(
    fight: D6FightState, entity_id: EntityId, target: EntityId | None, base_actions: Sequence[CharacterAction]
) -> Menu:
    """Build the Dust menu for `base_actions[0]` if it is a legal attack, else for `UseDustAction`."""
    first_action = base_actions[0]
    base_action = (
        first_action
        if isinstance(first_action, AttackAction) and not check(fight, first_action)
        else UseDustAction(entity_id)
    )
    return DustSelection(fight, base_action, target, alternative_actions=base_actions).build_menu()
