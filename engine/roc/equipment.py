"""Reloading, recovering a weapon, and skill checks on the scenery."""

from itertools import combinations
from typing import Annotated, ClassVar

from attrs import evolve, frozen
from cattrs import override

from engine.dice.rolls import Roll
from engine.grid.bitboard import Square, get_distance
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.roc import cool
from engine.roc.character_action import CharacterAction
from engine.roc.checks import build_action_roll, get_skill_attributes, resolve_check
from engine.roc.state import RocFightState
from engine.roc.stats import Element
from engine.systems import scenery
from engine.systems.status_effects import remove_status


def list_dust_combinations(fight: RocFightState, entity_id: EntityId) -> list[tuple[Element, ...]]:
    """Return each combination of Dust colours that `entity_id` can load, the current one first."""
    sheet, loaded_colours = fight.sheets[entity_id], fight.loaded[entity_id]
    candidates = combinations(sheet.dust, min(sheet.max_loaded_dust_colours, len(sheet.dust)))
    return [loaded_colours, *(colours for colours in candidates if set(colours) != set(loaded_colours))]


@frozen
class ReloadAction(CharacterAction):
    """Restores Capacity and replaces the loaded Dust with `colours`."""

    tag: ClassVar[str] = "roc.reload"
    rule: ClassVar[str] = "roc.reload"
    is_major: ClassVar[bool] = True
    colours: tuple[Element, ...] = ()

    def get_reload_capacity_gain(self, fight: RocFightState) -> int:
        sheet = fight.sheets[self.actor]
        return min(sheet.discipline + 1, sheet.capacity - fight.capacity[self.actor])

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        sheet, colours = fight.sheets[self.actor], set(self.colours)
        if not colours <= set(sheet.dust):
            return "has no slot for that Dust"
        if len(self.colours) > min(sheet.max_loaded_dust_colours, len(colours)):
            return (
                "two colours need Mixed Capacity"
                if sheet.max_loaded_dust_colours == 1
                else "two colours at most, each once"
            )
        is_unchanged = colours == set(fight.loaded[self.actor])
        return "Capacity is full" if is_unchanged and not self.get_reload_capacity_gain(fight) else None

    def _format_reload_result(self, fight: RocFightState) -> str:
        return ", ".join((f"+{self.get_reload_capacity_gain(fight)} Capacity", *self.colours))

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id = self.actor
        context.emit_event(
            MessageEvent(
                self.rule, "{actor} reloads: {detail}.", entity_id, detail=self._format_reload_result(fight)
            )
        )
        fight.capacity[entity_id] += self.get_reload_capacity_gain(fight)
        fight.loaded[entity_id] = self.colours

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        colours = [fight.config.dust[element] for element in self.colours]
        effects = "; ".join(
            f"{effect.name}: {effect.does}" for colour in colours for effect in (colour.crystal, colour.round)
        )
        label = "Reload" if self.colours == fight.loaded[self.actor] else f"Load {' and '.join(self.colours)}"
        return ActionPreview(
            label, self.rule, outcome=f"+{self.get_reload_capacity_gain(fight)} Capacity", detail=effects
        )


def recover_weapon(fight: RocFightState, context: ActionContext, entity_id: EntityId) -> None:
    rule = "roc.status" if fight.dropped_weapon_squares.pop(entity_id, None) is None else "roc.attack.thrown"
    remove_status(fight, entity_id, "disarmed")
    has_weapon = fight.is_character(entity_id) or fight.profiles[entity_id].kind == "criminal"
    text = "{actor} recovers the weapon." if has_weapon else "{actor} is no longer disarmed."
    context.emit_event(MessageEvent(rule, text, entity_id))


@frozen
class RecoverWeaponAction(CharacterAction):
    """Ends Disarmed. A thrown weapon lies on its target's square; any other is always within reach."""

    tag: ClassVar[str] = "roc.recover"
    rule: ClassVar[str] = "roc.attack.thrown"

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        if "disarmed" not in fight.statuses[self.actor]:
            return "the weapon is in hand"
        return (
            "it lies out of reach"
            if get_distance(origin, fight.dropped_weapon_squares.get(self.actor, origin)) > 1
            else None
        )

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        recover_weapon(fight, context, self.actor)

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        return ActionPreview(
            "Pick up the weapon",
            self.rule,
            squares=1 << fight.dropped_weapon_squares.get(self.actor, self.get_origin(fight)),
        )


@frozen
class InteractAction(CharacterAction):
    """A skill check to use scenery or to free a captive."""

    tag: ClassVar[str] = "roc.work"
    rule: ClassVar[str] = "roc.skill-check"
    has_roll: ClassVar[bool] = True
    interactable: Annotated[EntityId, override(rename="thing")]

    def build_roll(self, fight: RocFightState) -> Roll:
        ability = scenery.get_scenery_ability(fight, self.interactable)
        skill, difficulty = (
            (ability.roll or "break", ability.difficulty)
            if ability
            else ("sleight-of-hand", fight.config.free_captive)
        )
        return build_action_roll(
            fight,
            self.actor,
            get_skill_attributes(fight, skill),
            threshold=(difficulty, ()),
            boost=self.boost,
            threshold_name=skill.replace("-", " "),
        )

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        return scenery.get_interaction_error(fight, self.actor, origin, interactable=self.interactable)

    def earns_cool(self, fight: RocFightState) -> bool:
        """Return whether a success earns Cool, which needs `lateral_foes` enemies in the scenery's area."""
        if self.interactable not in fight.props or not cool.can_earn_cool(fight, self.actor, "lateral"):
            return False
        targets = scenery.list_interaction_targets(fight, self.actor, self.interactable)
        return len(set(targets).intersection(fight.get_enemies(self.actor))) >= fight.config.lateral_foes

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id = self.actor
        label = scenery.format_interaction_label(fight, self.interactable)
        if resolve_check(
            fight,
            context,
            self.rule,
            kind="check",
            roll=self.build_roll(fight),
            entity_id=entity_id,
            target=None,
            label=label,
        ).success:
            earns_cool = self.earns_cool(fight)
            with cool.track_tandem_setups(fight, entity_id):
                scenery.apply_scenery_interaction(fight, context, entity_id, interactable=self.interactable)
            if earns_cool:
                cool.award_cool(fight, context, entity_id, kind="lateral")

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        roll = self.build_roll(fight)
        preview = scenery.build_interaction_preview(
            fight, self.actor, self.interactable, odds=roll.chance, detail=str(roll)
        )
        return evolve(preview, badges=cool.COOL_BADGE if self.earns_cool(fight) else ())
