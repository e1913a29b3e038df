"""The grapple, drag and release actions. The throw is an attack type in `attack`."""

from typing import ClassVar

from attrs import frozen

from engine.dice.rolls import Roll
from engine.grid.bitboard import FEET_PER_SQUARE, Square, find_nearest_square, get_distance
from engine.grid.footprint import get_anchors_overlapping_squares
from engine.model.action_context import ActionContext
from engine.model.actions import Action, ActionPreview
from engine.model.entities import EntityId
from engine.model.events import MessageEvent, MoveEvent
from engine.places import get_anchors_in_melee_reach
from engine.roc import cool, foe_thresholds, grapple_state
from engine.roc.character_action import CharacterAction
from engine.roc.checks import build_action_roll, resolve_check
from engine.roc.reachability import get_move_error
from engine.roc.state import Grapple, RocFightState
from engine.systems.status_effects import apply_status
from engine.systems.targeting import get_attack_target_error, is_untouchable

_GRAPPLE_OUTCOME_LABELS = frozendict(
    {"ride": "rides along", "hold": "holds it", "master": "hold, drag, throw"}
)


def build_grapple_state(fight: RocFightState, entity_id: EntityId, target: EntityId) -> Grapple:
    """Return the `Grapple` that a successful check would create, by comparing Cool with Threat."""
    cool_margin = fight.get_cool(entity_id) - fight.stat_blocks[target].threat
    return Grapple(
        fight.get_body_entity_id(target), "ride" if cool_margin < 0 else "master" if cool_margin else "hold"
    )


def get_drag_or_throw_error(fight: RocFightState, entity_id: EntityId, target: EntityId) -> str | None:
    """Return why `entity_id` cannot drag or throw `target`, or None."""
    grapple = fight.grapples.get(entity_id)
    if grapple is None or grapple.target != target:
        return "grapple it first"
    if grapple.hold != "master":
        return "needs a grapple won with Cool above its Threat"
    if is_untouchable(fight, target):
        return "nothing can affect it now"
    return "too steady to shift" if "steady" in fight.statuses[target] else None


@frozen
class GrappleAction(CharacterAction):
    tag: ClassVar[str] = "roc.grapple"
    rule: ClassVar[str] = "roc.grapple"
    has_roll: ClassVar[bool] = True
    target: EntityId

    def build_roll(self, fight: RocFightState) -> Roll:
        speed = foe_thresholds.get_speed_threshold(fight, fight.get_body_entity_id(self.target))
        return build_action_roll(
            fight,
            self.actor,
            fight.config.skills["grapple"],
            threshold=speed,
            boost=self.boost,
            threshold_name="Speed",
        )

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        entity_id = self.actor
        if error_message := get_attack_target_error(
            fight, entity_id, origin, target=self.target, reach=FEET_PER_SQUARE
        ):
            return error_message
        return (
            "already grappling it"
            if fight.grapples.get(entity_id) == build_grapple_state(fight, entity_id, self.target)
            else None
        )

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, foe = self.actor, fight.get_body_entity_id(self.target)
        if not resolve_check(
            fight,
            context,
            self.rule,
            kind="check",
            roll=self.build_roll(fight),
            entity_id=entity_id,
            target=foe,
            label="grapples",
        ).success:
            return
        grapple_state.release_grapple(fight, context, entity_id)
        grapple = fight.grapples[entity_id] = build_grapple_state(fight, entity_id, foe)
        cool.record_tandem_setup(fight, entity_id, foe)
        if grapple.hold == "ride":
            context.emit_event(
                MessageEvent(
                    "roc.grapple.ride",
                    "{actor} clings to {target}.",
                    entity_id,
                    target=foe,
                    is_consequence=True,
                )
            )
        else:
            apply_status(
                fight,
                context,
                "roc.grapple.hold",
                entity_id=foe,
                status="held",
                until=grapple_state.get_grapple_hold_expiry(fight),
                source=entity_id,
            )

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        entity_id, foe, roll = self.actor, self.target, self.build_roll(fight)
        return ActionPreview(
            f"Grapple {fight.get_name(foe)}",
            self.rule,
            odds=roll.chance,
            outcome=_GRAPPLE_OUTCOME_LABELS[build_grapple_state(fight, entity_id, foe).hold],
            detail=f"{roll}; Cool {fight.get_cool(entity_id)} against Threat {fight.stat_blocks[foe].threat}",
            target=foe,
        )


@frozen
class DragAction(CharacterAction):
    """Moves the actor to `to`, and the grappled `target` to a square adjacent to it."""

    tag: ClassVar[str] = "roc.drag"
    rule: ClassVar[str] = "roc.grapple.drag"
    is_major: ClassVar[bool] = True
    target: EntityId
    to: Square

    def find_dragged_target_destination(self, fight: RocFightState) -> Square | None:
        """Return the available square adjacent to `self.to` that is nearest to the target, or None."""
        occupied = fight.occupied & ~fight.get_footprint(self.actor) & ~fight.get_footprint(self.target)
        blocked = get_anchors_overlapping_squares(occupied, fight.get_size(self.target))
        anchors = get_anchors_in_melee_reach(fight, self.target, self.actor, self.to) & ~blocked
        return find_nearest_square(anchors, fight.at[self.target])

    def get_precondition_error(self, fight: RocFightState, origin: Square) -> str | None:
        if self.approach_square is not None:
            return "a move is made on its own"
        if error_message := get_drag_or_throw_error(fight, self.actor, self.target) or get_move_error(
            fight, self.actor, self.to
        ):
            return error_message
        return "no room for the foe there" if self.find_dragged_target_destination(fight) is None else None

    def resolve_action_effect(self, fight: RocFightState, context: ActionContext) -> None:
        entity_id, foe, foe_destination = self.actor, self.target, self.find_dragged_target_destination(fight)
        assert foe_destination is not None
        # Set both positions before calling the move handlers, which release a grapple if the two are apart.
        moves = [
            (entity_id, fight.at[entity_id], self.to, "moves"),
            (foe, fight.at[foe], foe_destination, "is dragged"),
        ]
        fight.set_position(entity_id, self.to)
        fight.set_position(foe, foe_destination)
        cool.record_tandem_setup(fight, entity_id, foe)
        for mover, origin, destination, verb in moves:
            if origin != destination and fight.is_active(mover):
                context.emit_event(MoveEvent(self.rule, mover, origin, to=destination, verb=verb))
                fight.rules.handle_entity_moved(fight, context, mover, origin=origin)

    def build_base_action_preview(self, fight: RocFightState) -> ActionPreview:
        feet = get_distance(fight.at[self.actor], self.to) * FEET_PER_SQUARE
        return ActionPreview(
            f"Drag {fight.get_name(self.target)}",
            self.rule,
            outcome=f"{feet} ft",
            target=self.target,
            approach_square=self.to,
        )


@frozen
class ReleaseGrappleAction(Action[RocFightState]):
    tag: ClassVar[str] = "roc.let-go"

    def get_validation_error(self, fight: RocFightState) -> str | None:
        return None if self.actor in fight.grapples else "not grappling anyone"

    def execute_action(self, fight: RocFightState, context: ActionContext) -> None:
        grapple_state.release_grapple(fight, context, self.actor)

    def build_preview(self, fight: RocFightState) -> ActionPreview:
        return ActionPreview("Let go", "roc.grapple", cost="free")
