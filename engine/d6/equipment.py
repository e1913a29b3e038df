"""Weapon actions: transform, load Dust and pick up."""

from collections import Counter
from typing import ClassVar

from attrs import frozen

from engine.d6.character_action import CharacterAction
from engine.d6.dust import format_dust_counts
from engine.d6.state import D6FightState
from engine.d6.stats import DustKind, WeaponMode
from engine.dice.amount import Amount
from engine.grid.bitboard import Square
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.systems.status_effects import remove_status

OPPOSITE_MODE: frozendict[WeaponMode, WeaponMode] = frozendict({"melee": "ranged", "ranged": "melee"})


def get_weapon_form_name(fight: D6FightState, entity_id: EntityId, mode: WeaponMode) -> str:
    return fight.loadouts[entity_id].weapon.get_form_name(mode)


def format_weapon_stats(fight: D6FightState, entity_id: EntityId, mode: WeaponMode) -> str:
    weapon = fight.weapon_stats[entity_id][mode]
    return (
        f"{weapon.hit_modifier.value:+} to hit, {Amount(weapon.dice, weapon.damage_bonus)}, {weapon.reach} ft"
    )


def _get_disarmed_error(fight: D6FightState, entity_id: EntityId) -> str | None:
    return "disarmed" if "disarmed" in fight.statuses[entity_id] else None


@frozen
class TransformAction(CharacterAction):
    tag: ClassVar[str] = "d6.transform"

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        return _get_disarmed_error(fight, self.actor)

    def execute_action(self, fight: D6FightState, context: ActionContext) -> None:
        """Resolve `dust` before switching modes, so that it uses the reach and odds of the preview."""
        super().execute_action(fight, context)
        entity_id = self.actor
        fight.weapon_modes[entity_id] = OPPOSITE_MODE[fight.weapon_modes[entity_id]]
        context.emit_event(
            MessageEvent(
                "d6.transform",
                "{actor} switches to {detail}.",
                entity_id,
                target=None,
                detail=get_weapon_form_name(fight, entity_id, fight.weapon_modes[entity_id]),
            )
        )

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        mode = OPPOSITE_MODE[fight.weapon_modes[self.actor]]
        name = get_weapon_form_name(fight, self.actor, mode)
        family = fight.loadouts[self.actor].get_weapon_family(mode)
        property_text = f"; {family.format_summary()}" if family else ""
        return ActionPreview(
            "Transform",
            "d6.transform",
            outcome=name,
            detail=f"{name}: {format_weapon_stats(fight, self.actor, mode)}{property_text}",
        )


def count_free_dust_slots(fight: D6FightState, entity_id: EntityId) -> int:
    return fight.config.loaded - len(fight.loaded[entity_id])


@frozen
class LoadDustAction(CharacterAction):
    """Moves `kinds` from carried to loaded. Spending `dust` frees slots but cannot use those cartridges."""

    tag: ClassVar[str] = "d6.load"
    kinds: tuple[DustKind, ...]

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        entity_id = self.actor
        if not fight.carried[entity_id]:
            return "no Dust to load"
        if not self.kinds or len(self.kinds) > count_free_dust_slots(fight, entity_id) + len(self.dust):
            return "no room in the weapon"
        return (
            "not carried"
            if Counter(self.kinds) - Counter(fight.carried[entity_id])
            else _get_disarmed_error(fight, entity_id)
        )

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        entity_id = self.actor
        fight.carried[entity_id] = tuple((Counter(fight.carried[entity_id]) - Counter(self.kinds)).elements())
        fight.loaded[entity_id] += self.kinds
        text = "{actor} loads {detail}."
        context.emit_event(
            MessageEvent(
                "d6.dust.load",
                text,
                entity_id,
                target=None,
                detail=format_dust_counts(self.kinds),
                also=("d6.dust.carry",),
            )
        )

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        return ActionPreview(
            "Load Dust",
            "d6.dust.load",
            outcome=format_dust_counts(self.kinds),
            detail=f"Loads {format_dust_counts(self.kinds)}",
        )


def build_full_dust_load_action(
    fight: D6FightState, entity_id: EntityId, preferred_kind: DustKind | None = None
) -> LoadDustAction:
    """Return the action that loads as many cartridges as fit, starting with `preferred_kind`."""
    kinds = sorted(fight.carried[entity_id], key=lambda kind: kind != preferred_kind)
    return LoadDustAction(entity_id, tuple(kinds[: count_free_dust_slots(fight, entity_id)]))


@frozen
class PickUpWeaponAction(CharacterAction):
    tag: ClassVar[str] = "d6.pick-up"

    def get_precondition_error(self, fight: D6FightState, origin: Square) -> str | None:
        return None if _get_disarmed_error(fight, self.actor) else "the weapon is in hand"

    def resolve_action_effect(self, fight: D6FightState, context: ActionContext) -> None:
        remove_status(fight, self.actor, "disarmed")
        name = fight.loadouts[self.actor].weapon.name
        context.emit_event(
            MessageEvent(
                "d6.semblance.disarm", "{actor} picks up {detail}.", self.actor, target=None, detail=name
            )
        )

    def build_base_action_preview(self, fight: D6FightState) -> ActionPreview:
        return ActionPreview("Pick up the weapon", "d6.semblance.disarm", outcome="can attack again")
