"""The base class of character actions, and the action that only spends Dust."""

from typing import ClassVar

from attrs import evolve, field, frozen

from engine.d6 import dust as cartridges
from engine.d6.dust import Cartridges
from engine.d6.dust_previews import (
    format_cartridge_effect,
    format_cartridge_roll,
    format_dust_badges,
    get_cartridge_success_chance,
)
from engine.d6.movement import (
    apply_move_without_aura_cost,
    get_error_for_move_without_aura,
    get_reachable_squares,
)
from engine.d6.state import D6FightState
from engine.dice.rolls import format_percent
from engine.grid.bitboard import FEET_PER_SQUARE, Square, SquareMask, contains_square, get_distance
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.systems.approach_moves import ApproachAction


@frozen
class CharacterAction(ApproachAction[D6FightState]):
    """An action that starts with an optional free move to `approach_square` and may spend `dust`."""

    cost_text: ClassVar[str] = "1 action"
    dust: Cartridges = field(default=(), kw_only=True)

    def get_monster_approach_mask(self, fight: D6FightState) -> SquareMask:
        return get_reachable_squares(fight, self.actor)

    def get_attack_target(self) -> EntityId | None:
        """Return the target of this action's attack roll, which on-hit Dust shares, or None."""
        return None

    def get_state_for_dust_preview(self, fight: D6FightState) -> D6FightState:
        """Return `fight`, or a clone with the changes by this action that affect the rolls of `dust`."""
        return fight

    def get_validation_error(self, fight: D6FightState) -> str | None:
        entity_id = self.actor
        if entity_id not in fight.weapon_stats:
            return "only a character can do that"
        origin = self.get_origin(fight)
        return (
            fight.get_action_cost_error(entity_id)
            or get_error_for_move_without_aura(fight, entity_id, self.approach_square)
            or self.get_precondition_error(fight, origin)
            or (
                cartridges.get_dust_use_error(fight, entity_id, origin, dust=self.dust) if self.dust else None
            )
        )

    def move_and_pay_costs(self, fight: D6FightState, context: ActionContext) -> None:
        """Move to `approach_square`, spend one action and consume `dust`."""
        if self.approach_square is not None:
            apply_move_without_aura_cost(fight, context, self.actor, destination=self.approach_square)
        fight.spend_action(self.actor)
        if self.dust:
            cartridges.consume_cartridges(fight, context, self.actor, dust=self.dust)

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        self.move_and_pay_costs(fight, context)
        self.resolve_action_effect(fight, context)
        if self.dust:
            cartridges.resolve_cartridges(
                fight, context, self.actor, dust=self.dust, attack_target=self.get_attack_target()
            )

    def _preview_state_after_move(self, fight: D6FightState) -> D6FightState:
        """Return a clone with the actor on `approach_square` if its odds depend on range, or else `fight`."""
        square, loadout = self.approach_square, fight.loadouts.get(self.actor)
        if (
            square is None
            or not (loadout and loadout.ranged_family)
            or not contains_square(fight.vacant, square)
        ):
            return fight
        moved = fight.clone_state()
        moved.set_position(self.actor, square)
        return moved

    def build_preview(self, fight: D6FightState) -> ActionPreview:
        moved = self._preview_state_after_move(fight)
        preview, entity_id = self.build_base_action_preview(moved), self.actor
        costs = [
            self.cost_text,
            preview.cost,
            cartridges.format_dust_counts(cartridge.kind for cartridge in self.dust),
        ]
        if self.approach_square is not None:
            costs.insert(
                0, f"move {get_distance(fight.at[entity_id], self.approach_square) * FEET_PER_SQUARE} ft"
            )
        dust_state = self.get_state_for_dust_preview(moved) if self.dust else fight
        dust_details = [
            f"{format_cartridge_effect(fight, cartridge, self.dust.count(cartridge))} "
            f"{format_percent(get_cartridge_success_chance(dust_state, entity_id, cartridge))}"
            for cartridge in dict.fromkeys(self.dust)
            if cartridge.target is not None
            and (cartridge.kind, cartridge.target) != ("fire", self.get_attack_target())
        ]
        return evolve(
            preview,
            cost=", ".join(filter(None, costs)),
            detail="; ".join(filter(None, (preview.detail, *dust_details))),
            badges=preview.badges + format_dust_badges(self.dust),
            squares=preview.squares
            | cartridges.get_dust_affected_squares(fight, entity_id, self.get_origin(fight), dust=self.dust),
            approach_square=self.approach_square,
        )


@frozen
class UseDustAction(CharacterAction):
    """An action whose only effect is to spend `dust`."""

    tag: ClassVar[str] = "d6.dust"

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        return None if self.dust else "choose a cartridge first"

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        if not self.dust:
            return ActionPreview("Dust alone", "d6.dust.spend")
        first_cartridge = self.dust[0]
        return ActionPreview(
            "Dust alone"
            + ("" if first_cartridge.target is None else f" on {fight.get_name(first_cartridge.target)}"),
            cartridges.get_dust_rule_id(first_cartridge.kind),
            odds=None
            if first_cartridge.target is None
            else get_cartridge_success_chance(fight, self.actor, first_cartridge),
            outcome=format_cartridge_effect(fight, first_cartridge, self.dust.count(first_cartridge)),
            detail=format_cartridge_roll(fight, self.actor, first_cartridge),
            target=first_cartridge.target,
        )
