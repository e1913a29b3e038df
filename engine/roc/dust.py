"""Applies Dust effects, for both attacks and Semblance infusions."""

from collections.abc import Callable

from attrs import frozen

from engine.dice.amount import Amount
from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    find_nearest_square,
    get_compass_direction,
    iterate_squares,
)
from engine.grid.board import Prop
from engine.grid.footprint import clamp_to_footprint
from engine.model.action_context import ActionContext
from engine.model.body_parts import PART_STATUSES
from engine.model.entities import EntityId
from engine.model.events import MessageEvent
from engine.model.statuses import NEVER_EXPIRES, StatusName
from engine.places import get_anchors_in_melee_reach
from engine.roc import cool, grapple_state, reachability
from engine.roc.attack_forecast import build_damage_amount
from engine.roc.config import DustEffect
from engine.roc.foe_thresholds import get_defense_threshold
from engine.roc.range_and_cover import CLOSE, get_knockback_feet, get_range_band
from engine.roc.state import DustStatuses, RocFightState
from engine.roc.stats import DustForm, Element
from engine.roc.warp_dust import WarpPrompt
from engine.systems.body_parts import get_shielding_part_or_self
from engine.systems.damage import apply_hit, roll_damage_for_hit
from engine.systems.effects import apply_effects
from engine.systems.movement import add_props_to_board, get_push_direction, move_entity, push_entity
from engine.systems.status_effects import apply_status, remove_status, set_status_expiry
from engine.systems.targeting import is_untouchable

BRAMBLE_RULE_ID = "roc.dust.bramble"
STATUS_BY_EFFECT: frozendict[str, StatusName] = frozendict(
    {"echo": "misled", "chill": "chilled", "nullifier": "nullified", "bramble": "seeded"}
)
USER_TARGETED_EFFECTS = ("concussion", "barrier")  # applied to the user, even on a miss


def get_dust_effect(
    fight: RocFightState, element: Element | None, form: DustForm | None
) -> DustEffect | None:
    if element is None or form is None:
        return None
    colour = fight.config.dust[element]
    return colour.crystal if form == "crystal" else colour.round


def format_dust_effect_title(element: Element, effect: DustEffect) -> str:
    return f"{element.capitalize()}: {effect.name}"


def list_nearby_enemies(
    fight: RocFightState, entity_id: EntityId, target: EntityId, radius: int = 1
) -> list[EntityId]:
    """Return the enemies within `radius` squares of `target`, except `target` and untouchable ones."""
    return [
        foe
        for foe in fight.get_enemies(entity_id)
        if foe != fight.get_body_entity_id(target)
        and fight.get_entity_distance(foe, target) <= radius
        and not is_untouchable(fight, foe)
    ]


def list_collateral_targets(fight: RocFightState, entity_id: EntityId, target: EntityId) -> list[EntityId]:
    """Return the enemies adjacent to `target` whose Defense is no higher than that of `target`."""
    nearby_enemies = [
        get_shielding_part_or_self(fight, foe) for foe in list_nearby_enemies(fight, entity_id, target)
    ]
    target_defense = get_defense_threshold(fight, target)[0] if nearby_enemies else 0
    return [foe for foe in nearby_enemies if get_defense_threshold(fight, foe)[0] <= target_defense]


def list_secondary_targets(
    fight: RocFightState, entity_id: EntityId, effect: DustEffect, target: EntityId
) -> list[EntityId]:
    """Return the entities that `effect` reaches in addition to `target`.

    Call before applying the hit, which can defeat `target` or lower its Defense.
    """
    if effect.splash:
        return sorted(list_collateral_targets(fight, entity_id, target), key=fight.health.__getitem__)[:1]
    if effect.name == "explosive":
        return list_nearby_enemies(fight, entity_id, target)
    if effect.name == "neutron":
        target_defense = get_defense_threshold(fight, target)[0]
        radius = fight.config.ranges[CLOSE] // FEET_PER_SQUARE
        nearby_enemies = list_nearby_enemies(fight, entity_id, target, radius=radius)
        return [
            foe
            for foe in nearby_enemies
            if get_defense_threshold(fight, foe)[0] < target_defense
            and fight.get_entity_distance(foe, target) > 1
        ]
    return []


@frozen
class DustActivation:
    """One use of `effect` at `centre`, on the `targets` that were hit and on nearby `secondary_targets`.

    If `is_maximized`, every damage d6 of the effect is a 6.
    """

    fight: RocFightState
    context: ActionContext
    user: EntityId
    effect: DustEffect
    centre: Square
    targets: list[EntityId]
    secondary_targets: list[EntityId]
    is_maximized: bool = False

    def apply_dust_to_targets(self) -> None:
        fight, effect = self.fight, self.effect
        stays_on_part = effect.effects and all(
            sub_effect.status in PART_STATUSES for sub_effect in effect.effects
        )
        for target in self.targets if effect.name not in USER_TARGETED_EFFECTS else ():
            foe = target if stays_on_part else fight.get_body_entity_id(target)
            if not fight.is_active(foe) or is_untouchable(fight, foe):
                continue
            if effect.effects or effect.name in _STATUS_HANDLERS:
                self._replace_dust_statuses(foe)
            elif effect.name in _TARGET_MOVE_HANDLERS:
                _TARGET_MOVE_HANDLERS[effect.name](self, foe)
        for foe in self.secondary_targets:
            if not fight.is_active(foe):
                continue
            if effect.splash:
                damage = build_damage_amount(effect.splash, 0, 0, maximized=self.is_maximized)
                apply_hit(
                    fight,
                    self.context,
                    foe,
                    hit=roll_damage_for_hit(self.context, effect.rule, self.user, amount=damage),
                )
            elif "steady" not in fight.statuses[foe]:
                _SECONDARY_MOVE_HANDLERS[effect.name](self, foe)

    def apply_dust_to_user(self) -> None:
        fight, entity_id = self.fight, self.user
        if self.effect.name not in USER_TARGETED_EFFECTS or not fight.is_active(entity_id):
            return
        if self.effect.effects:
            self._replace_dust_statuses(entity_id)
        elif (
            destination := reachability.find_retreat_square(
                fight,
                entity_id,
                reachability.get_move_destination_squares(fight, entity_id),
                source_square=self.centre,
            )
        ) is not None:
            move_entity(
                fight,
                self.context,
                self.effect.rule,
                entity_id=entity_id,
                destination=destination,
                verb="recoils",
            )

    def _replace_dust_statuses(self, entity_id: EntityId) -> None:
        """Apply the effect's statuses to `entity_id`, removing those of any earlier Dust effect."""
        fight, effect = self.fight, self.effect
        clear_dust_statuses(fight, entity_id)
        previous_statuses = fight.statuses[entity_id]
        apply_effects(
            fight, self.context, effect.rule, user=self.user, effects=effect.effects, targets=(entity_id,)
        )
        if effect.name in _STATUS_HANDLERS:
            _STATUS_HANDLERS[effect.name](self, entity_id)
        expiry_by_status = {
            name: status.until
            for name, status in fight.statuses[entity_id].items()
            if name not in previous_statuses
        }
        if grapple_state.is_pinned_by_grapple(fight, entity_id) and any(
            sub_effect.status == "held" for sub_effect in effect.effects
        ):
            expiry_by_status["held"] = fight.get_next_turn(entity_id)  # the expiry if the grapple ends first
        if expiry_by_status:
            fight.dust_statuses[entity_id] = DustStatuses(
                tuple(expiry_by_status), max(expiry_by_status.values())
            )

    def apply_dust_status(self, foe: EntityId, status: StatusName, until: int | None = None) -> None:
        apply_status(
            self.fight,
            self.context,
            self.effect.rule,
            entity_id=foe,
            status=status,
            until=until,
            amount=self.effect.amount,
            source=self.user,
        )


def clear_dust_statuses(fight: RocFightState, entity_id: EntityId) -> None:
    """Remove the statuses that Dust applied to `entity_id`. Held remains while a grapple pins it."""
    if dust_statuses := fight.dust_statuses.pop(entity_id, None):
        retained_status = (
            "held"
            if "held" in dust_statuses.statuses and grapple_state.is_pinned_by_grapple(fight, entity_id)
            else ""
        )
        remove_status(fight, entity_id, *[name for name in dust_statuses.statuses if name != retained_status])
        if retained_status:
            set_status_expiry(fight, entity_id, "held", until=grapple_state.get_grapple_hold_expiry(fight))


def _apply_pause_dust_effect(activation: DustActivation, foe: EntityId) -> None:
    if stun := activation.fight.statuses[foe].get("stunned"):
        activation.apply_dust_status(
            foe, "untouchable", max(stun.until, activation.fight.get_next_turn(activation.user))
        )


_STATUS_HANDLERS: frozendict[str, Callable[[DustActivation, EntityId], None]] = frozendict(
    {
        "echo": lambda activation, foe: activation.apply_dust_status(foe, STATUS_BY_EFFECT["echo"]),
        "chill": lambda activation, foe: activation.apply_dust_status(
            foe, STATUS_BY_EFFECT["chill"], NEVER_EXPIRES
        ),
        "nullifier": lambda activation, foe: activation.apply_dust_status(
            foe, STATUS_BY_EFFECT["nullifier"], activation.fight.get_next_turn(activation.user) - 1
        ),
        "bramble": lambda activation, foe: activation.apply_dust_status(foe, STATUS_BY_EFFECT["bramble"]),
        "pause": _apply_pause_dust_effect,
    }
)


def apply_collision_damage(
    fight: RocFightState,
    context: ActionContext,
    rule_id: str,
    entity_id: EntityId,
    collided_entity: EntityId | None,
    *,
    is_maximized: bool = False,
) -> None:
    """Damage `collided_entity`, which a pushed foe ran into, if it is an enemy of `entity_id`."""
    if collided_entity in fight.get_enemies(entity_id) and collided_entity is not None:
        context.emit_event(
            MessageEvent(
                rule_id, "It crashes into {target}.", entity_id, target=collided_entity, is_consequence=True
            )
        )
        damage = build_damage_amount(fight.config.collision, 0, 0, maximized=is_maximized)
        if apply_hit(
            fight,
            context,
            collided_entity,
            hit=roll_damage_for_hit(context, rule_id, entity_id, amount=damage),
        ):
            cool.award_cool(fight, context, entity_id, kind="crossfire")


def apply_knockback(
    fight: RocFightState, context: ActionContext, rule_id: str, entity_id: EntityId, foe: EntityId, verb: str
) -> EntityId | None:
    """Push `foe` one range increment away from `entity_id`. Return the entity it collides with, or None."""
    feet = get_knockback_feet(fight, *fight.get_closest_footprint_square_pair(entity_id, foe))
    return push_entity(
        fight,
        context,
        rule_id,
        source=entity_id,
        entity_id=foe,
        direction=get_push_direction(fight, entity_id, foe),
        feet=feet,
        verb=verb,
    ).collided_entity


def _apply_kinetic_dust_effect(activation: DustActivation, foe: EntityId) -> None:
    fight, context = activation.fight, activation.context
    entity_id, rule = activation.user, activation.effect.rule
    if entity_id in fight.at:
        apply_collision_damage(
            fight,
            context,
            rule,
            entity_id=entity_id,
            collided_entity=apply_knockback(
                fight, context, rule, entity_id=entity_id, foe=foe, verb="is pushed"
            ),
            is_maximized=activation.is_maximized,
        )


def find_rewind_square(fight: RocFightState, foe: EntityId) -> Square:
    """Return the available square nearest to where `foe` began its latest turn."""
    current_square = fight.at[foe]
    nearest_square = find_nearest_square(
        fight.get_vacant_squares(foe) | 1 << current_square, fight.turn_start_squares.get(foe, current_square)
    )
    return current_square if nearest_square is None else nearest_square


def _apply_rewind_dust_effect(activation: DustActivation, foe: EntityId) -> None:
    move_entity(
        activation.fight,
        activation.context,
        activation.effect.rule,
        entity_id=foe,
        destination=find_rewind_square(activation.fight, foe),
        verb="is rewound",
    )


def _apply_warp_dust_effect(activation: DustActivation, foe: EntityId) -> None:
    if foe == activation.fight.get_body_entity_id(activation.targets[0]):
        activation.fight.push_steps(WarpPrompt(activation.user, foe))


def _push_from_centre(activation: DustActivation, foe: EntityId) -> None:
    fight = activation.fight
    direction = get_compass_direction(
        activation.centre, fight.get_nearest_footprint_square(foe, activation.centre)
    )
    push_entity(
        fight,
        activation.context,
        activation.effect.rule,
        source=activation.user,
        entity_id=foe,
        direction=direction,
        feet=activation.effect.amount,
        verb="is blown",
    )


def _pull_to_centre(activation: DustActivation, foe: EntityId) -> None:
    fight = activation.fight
    target = activation.targets[0]
    anchors = (
        get_anchors_in_melee_reach(fight, foe, target)
        if target in fight.sizes and target in fight.at
        else get_anchors_in_melee_reach(fight, foe, activation.user, activation.centre)
    )
    if (
        destination := find_nearest_square(anchors & fight.get_vacant_squares(foe), fight.at[foe])
    ) is not None:
        move_entity(
            fight,
            activation.context,
            activation.effect.rule,
            entity_id=foe,
            destination=destination,
            verb="is pulled",
        )


_TARGET_MOVE_HANDLERS = frozendict(
    {
        "kinetic": _apply_kinetic_dust_effect,
        "rewind": _apply_rewind_dust_effect,
        "warp": _apply_warp_dust_effect,
    }
)
_SECONDARY_MOVE_HANDLERS = frozendict({"explosive": _push_from_centre, "neutron": _pull_to_centre})


def create_bramble_hazards(fight: RocFightState) -> None:
    """Create a hazard with a radius of Close around each Seeded entity whose turn is starting."""
    for entity_id in fight.ready_entities:
        if "seeded" in fight.statuses[entity_id]:
            radius = fight.config.ranges[CLOSE]
            squares = iterate_squares(fight.get_footprint(entity_id))
            add_props_to_board(
                fight,
                *(Prop("hazard", "brambles", square, until=fight.turn, radius=radius) for square in squares),
            )


def apply_bramble_damage(
    fight: RocFightState, context: ActionContext, entity_id: EntityId, origin: Square
) -> None:
    """Damage `entity_id` if its move from `origin` began or ended inside a bramble hazard."""
    endpoints = (origin, fight.at[entity_id])
    hazard_squares = [
        prop.square for prop in fight.props.values() if prop.kind == "hazard" and not prop.damage
    ]
    if hazard_squares and any(
        get_range_band(
            fight, hazard_square, clamp_to_footprint(hazard_square, endpoint, fight.get_size(entity_id))
        )
        <= CLOSE
        for hazard_square in hazard_squares
        for endpoint in endpoints
    ):
        damage = Amount(fight.config.dust["life"].round.amount)
        apply_hit(
            fight,
            context,
            entity_id,
            hit=roll_damage_for_hit(context, BRAMBLE_RULE_ID, None, amount=damage, is_area=True),
        )
