"""Dust cartridges: validation and effects."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from attrs import frozen
from cattrs import override

from engine.d6.checks import build_attack_roll, build_check_roll
from engine.d6.state import D6FightState
from engine.d6.stats import BUILTIN_DUST_KINDS, DustKind
from engine.dice.amount import Amount
from engine.dice.rolls import Roll
from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    ROW_STRIDE,
    Square,
    SquareMask,
    contains_square,
    dilate_mask,
    get_distance,
    iterate_squares,
)
from engine.grid.board import Prop
from engine.model.action_context import ActionContext
from engine.model.entities import EntityId
from engine.model.events import MessageEvent, ResourceSpentEvent
from engine.systems.damage import Hit, apply_hit
from engine.systems.dust_affinity import apply_weakness_damage, get_immunity_error, get_weakness_dice
from engine.systems.effects import apply_effects
from engine.systems.movement import add_props_to_board, get_push_direction, push_entity
from engine.systems.status_effects import apply_status, remove_hidden_status
from engine.systems.targeting import get_attack_target_error, get_reach_error, is_untouchable

SQUARE_TARGETED_KINDS: tuple[DustKind, ...] = ("ice", "hard-light")
ICE_BARRIER_NAME = "ice barrier"
_RESIST_ATTRIBUTES = frozendict({"wind": "power", "electricity": "agility"})


@frozen
class Cartridge:
    """One use of Dust, aimed at `target` or, for ice and hard light, at `square`.

    A barrier runs east to west through `square`, or north to south if `is_vertical`. A platform is `height`
    feet above the ground, or level with its user when `square` is a gap.
    """

    kind: DustKind
    target: EntityId | None = None
    square: Square | None = None
    is_vertical: Annotated[bool, override(rename="upright")] = False
    height: int = 10


Cartridges = tuple[Cartridge, ...]


def format_dust_name(kind: DustKind) -> str:
    return kind.replace("-", " ")


def get_dust_rule_id(kind: DustKind) -> str:
    return f"d6.dust.{kind}" if kind in BUILTIN_DUST_KINDS else "d6.dust.spend"


def get_resist_attribute(fight: D6FightState, kind: DustKind) -> str | None:
    custom_dust = fight.config.dust.get(kind)
    return custom_dust.resist if custom_dust else _RESIST_ATTRIBUTES.get(kind)


def dust_requires_hit(fight: D6FightState, kind: DustKind) -> bool:
    return kind not in SQUARE_TARGETED_KINDS and not get_resist_attribute(fight, kind)


def format_dust_counts(kinds: Iterable[DustKind], *, abbreviate: bool = False) -> str:
    return ", ".join(
        f"{'elec' if abbreviate and kind == 'electricity' else format_dust_name(kind)} {count}"
        for kind, count in Counter(kinds).items()
    )


def get_barrier_squares(fight: D6FightState, cartridge: Cartridge, excluded_square: Square) -> SquareMask:
    """Return the squares of the barrier of `cartridge`, omitting `excluded_square` and occupied squares."""
    length, step = fight.config.ice_length // FEET_PER_SQUARE, ROW_STRIDE if cartridge.is_vertical else 1
    center, line_mask = cartridge.square or 0, 0
    for offset in range(-((length - 1) // 2), length // 2 + 1):
        square = center + offset * step
        if square >= 0 and get_distance(square, center) == abs(offset):
            line_mask |= 1 << square
    return line_mask & fight.vacant & ~(1 << excluded_square) & ~_get_prop_squares(fight)


def _get_prop_squares(fight: D6FightState) -> SquareMask:
    return sum({1 << prop.square for prop in fight.props.values()})


def get_dust_use_error(
    fight: D6FightState, entity_id: EntityId, origin: Square, dust: Cartridges
) -> str | None:
    loaded = fight.loaded[entity_id]
    kinds = [cartridge.kind for cartridge in dust]
    for cartridge in dust:
        if kinds.count(cartridge.kind) > loaded.count(cartridge.kind):
            prefix = "no more" if cartridge.kind in loaded else "no"
            return f"{prefix} {format_dust_name(cartridge.kind)} Dust in the weapon"
    if "disarmed" in fight.statuses[entity_id]:
        return "disarmed"
    for cartridge in dict.fromkeys(dust) if len(dust) > 1 else dust:
        if error_message := _get_dust_target_error(fight, entity_id, origin, cartridge=cartridge):
            return error_message
    return None


def _get_dust_target_error(
    fight: D6FightState, entity_id: EntityId, origin: Square, cartridge: Cartridge
) -> str | None:
    if cartridge.target is not None and cartridge.square is not None:
        return "aim it at a target or at a square, not both"
    if cartridge.kind not in SQUARE_TARGETED_KINDS:
        if cartridge.target is None:
            return "needs a target"
        return get_immunity_error(fight, cartridge.target, cartridge.kind) or get_attack_target_error(
            fight, entity_id, origin, target=cartridge.target, reach=fight.get_active_weapon(entity_id).reach
        )
    square, terrain = cartridge.square, fight.terrain
    if (
        square is None
        or not contains_square(terrain.floor | terrain.gaps, square)
        or contains_square(_get_prop_squares(fight), square)
    ):
        return "nothing can be raised there"
    if error_message := get_reach_error(
        fight,
        entity_id,
        origin,
        target_square=square,
        height=terrain.heights.get(square, 0),
        reach=fight.config.dust_reach,
    ):
        return error_message
    if cartridge.kind == "ice":
        return None if get_barrier_squares(fight, cartridge, origin) else "no room for a barrier"
    if cartridge.height % FEET_PER_SQUARE or not 0 < cartridge.height <= fight.config.platform_height:
        return f"a platform stands 5 to {fight.config.platform_height} ft high"
    occupant = fight.find_occupant(square)
    if occupant in fight.sizes:
        return "too large to lift"
    return None if occupant is None or occupant in fight.get_allies(entity_id) else "it lifts only a friend"


def consume_cartridges(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, dust: Cartridges
) -> None:
    """Remove `dust` from the weapon of `entity_id`, whether or not it takes effect."""
    loaded = list(fight.loaded[entity_id])
    for cartridge in dust:
        loaded.remove(cartridge.kind)
    fight.loaded[entity_id] = tuple(loaded)
    for kind, count in Counter([cartridge.kind for cartridge in dust]).items():
        context.emit_event(
            ResourceSpentEvent(
                "d6.dust.spend", entity_id, f"{format_dust_name(kind)} Dust", amount=count, dust_kind=kind
            )
        )


def get_fire_dust_damage(fight: D6FightState, dust: Cartridges, target: EntityId) -> Amount:
    count = sum([cartridge.kind == "fire" and cartridge.target == target for cartridge in dust])
    return Amount(count * fight.config.fire_dice)


def count_weakness_dice(fight: D6FightState, dust: Cartridges, target: EntityId) -> int:
    """Return the d6s that the weaknesses of `target` add to a hit with `dust`, once for each kind."""
    kinds = {cartridge.kind for cartridge in dust if cartridge.target == target}
    return sum(get_weakness_dice(fight, target, kind) for kind in kinds if dust_requires_hit(fight, kind))


def get_dust_damage(fight: D6FightState, dust: Cartridges, target: EntityId) -> Amount:
    """Return the damage that `dust` adds to a hit on `target`."""
    return Amount(get_fire_dust_damage(fight, dust, target).dice + count_weakness_dice(fight, dust, target))


def apply_on_hit_dust(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, dust: Cartridges, target: EntityId
) -> None:
    """Apply the gravity and custom cartridges in `dust` that are aimed at `target` and require a hit."""
    if any(cartridge.kind == "gravity" and cartridge.target == target for cartridge in dust):
        apply_status(fight, context, "d6.dust.gravity", entity_id=target, status="held", source=entity_id)
    for kind in fight.config.dust:
        if dust_requires_hit(fight, kind):
            _apply_custom_dust(fight, context, entity_id, dust=dust, kind=kind, target=target)


def _apply_custom_dust(
    fight: D6FightState,
    context: ActionContext,
    entity_id: EntityId,
    dust: Cartridges,
    kind: DustKind,
    target: EntityId,
) -> None:
    for _ in range(sum(cartridge.kind == kind and cartridge.target == target for cartridge in dust)):
        apply_effects(
            fight,
            context,
            get_dust_rule_id(kind),
            user=entity_id,
            effects=fight.config.dust[kind].effects,
            targets=(target,),
        )


def build_resist_roll(fight: D6FightState, kind: DustKind, entity_id: EntityId) -> Roll:
    return build_check_roll(
        fight,
        fight.get_body_entity_id(entity_id),
        get_resist_attribute(fight, kind) or "",
        threshold=fight.config.resist,
    )


def list_wind_targets(fight: D6FightState, entity_id: EntityId, target: EntityId) -> list[EntityId]:
    """Return `target` and its neighbors except `entity_id`, furthest first so that no push is blocked."""
    victims = [
        victim
        for victim in fight.get_allies(entity_id) + fight.get_enemies(entity_id)
        if victim != entity_id
        and fight.get_entity_distance(victim, target) <= 1
        and not is_untouchable(fight, victim)
        and not get_immunity_error(fight, victim, "wind")
    ]
    return sorted(victims, key=lambda victim: -fight.get_entity_distance(entity_id, victim))


def _list_cartridge_targets(dust: Cartridges, *kinds: DustKind) -> list[EntityId]:
    """Return the distinct targets of the cartridges of `kinds`, in the order of `dust`."""
    return list(
        {
            cartridge.target: None
            for cartridge in dust
            if cartridge.kind in kinds and cartridge.target is not None
        }
    )


def resolve_cartridges(
    fight: D6FightState,
    context: ActionContext,
    entity_id: EntityId,
    dust: Cartridges,
    attack_target: EntityId | None,
) -> None:
    """Resolve `dust`, except the on-hit cartridges aimed at `attack_target`, which the attack resolved."""
    for target in _list_cartridge_targets(
        dust, *(cartridge.kind for cartridge in dust if dust_requires_hit(fight, cartridge.kind))
    ):
        if target != attack_target and fight.is_active(target) and fight.is_active(entity_id):
            _resolve_dust_attack(fight, context, entity_id, dust=dust, target=target)
    for target in _list_cartridge_targets(dust, "electricity"):
        if fight.is_active(target) and not _roll_resistance(fight, context, "electricity", entity_id=target):
            apply_status(
                fight, context, "d6.dust.electricity", entity_id=target, status="stunned", source=entity_id
            )
            apply_weakness_damage(fight, context, entity_id, target, "electricity")
    for kind, custom_dust in fight.config.dust.items():
        for target in _list_cartridge_targets(dust, kind) if custom_dust.resist else ():
            if fight.is_active(target) and not _roll_resistance(fight, context, kind, entity_id=target):
                _apply_custom_dust(fight, context, entity_id, dust=dust, kind=kind, target=target)
                apply_weakness_damage(fight, context, entity_id, target, kind)
    if entity_id in fight.at:
        _resolve_wind_dust(fight, context, entity_id, dust=dust)
        for cartridge in dust:
            if cartridge.kind in SQUARE_TARGETED_KINDS:
                weak_foes = list_adjacent_foes_weak_to_cartridge(fight, entity_id, cartridge)
                _create_dust_props(fight, context, entity_id, cartridge=cartridge)
                for foe in weak_foes:
                    apply_weakness_damage(fight, context, entity_id, foe, cartridge.kind)


def list_adjacent_foes_weak_to_cartridge(
    fight: D6FightState, entity_id: EntityId, cartridge: Cartridge
) -> list[EntityId]:
    """Return the enemies that are weak to the ice or hard light of `cartridge` and adjacent to it."""
    weak_foes = [foe for foe in fight.get_enemies(entity_id) if get_weakness_dice(fight, foe, cartridge.kind)]
    if not weak_foes or entity_id not in fight.at:
        return []
    area = dilate_mask(get_dust_affected_squares(fight, entity_id, fight.at[entity_id], dust=(cartridge,)))
    return [foe for foe in weak_foes if area & fight.get_footprint(foe)]


def _resolve_wind_dust(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, dust: Cartridges
) -> None:
    victims = [
        *list_wind_targets(fight, entity_id, target)
        for target in _list_cartridge_targets(dust, "wind")
        if target in fight.at
    ]
    for victim in dict.fromkeys(victims):
        if fight.is_active(victim) and not _roll_resistance(fight, context, "wind", entity_id=victim):
            push_entity(
                fight,
                context,
                "d6.dust.wind",
                source=entity_id,
                entity_id=victim,
                direction=get_push_direction(fight, entity_id, victim),
                feet=fight.config.wind_push,
                verb="is blown",
            )
            apply_weakness_damage(fight, context, entity_id, victim, "wind")


def _resolve_dust_attack(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, dust: Cartridges, target: EntityId
) -> None:
    remove_hidden_status(fight, entity_id)
    roll = build_attack_roll(fight, entity_id, target)
    if context.resolve_and_emit_roll(
        "d6.dust.spend", "attack", roll, actor=entity_id, target=target, label="looses Dust at"
    ).success:
        if damage := get_dust_damage(fight, dust, target):
            rule_id = "d6.dust.fire" if get_fire_dust_damage(fight, dust, target) else "house.weaknesses"
            apply_hit(fight, context, target, hit=Hit(rule_id, entity_id, context.roll_d6s(damage.dice)))
        apply_on_hit_dust(fight, context, entity_id, dust=dust, target=target)


def _roll_resistance(
    fight: D6FightState, context: ActionContext, kind: DustKind, entity_id: EntityId
) -> bool:
    roll = build_resist_roll(fight, kind, entity_id)
    return context.resolve_and_emit_roll(
        get_dust_rule_id(kind),
        "check",
        roll,
        actor=entity_id,
        target=None,
        label=f"resists {format_dust_name(kind)}",
    ).success


def _create_dust_props(
    fight: D6FightState, context: ActionContext, entity_id: EntityId, cartridge: Cartridge
) -> None:
    heights, square = fight.terrain.heights, cartridge.square or 0
    if cartridge.kind == "ice":
        squares = iterate_squares(get_barrier_squares(fight, cartridge, fight.at[entity_id]))
        height = fight.config.ice_height
        add_props_to_board(
            fight,
            *(
                Prop(
                    "barrier",
                    ICE_BARRIER_NAME,
                    barrier_square,
                    top_height=heights.get(barrier_square, 0) + height,
                )
                for barrier_square in squares
            ),
        )
        context.emit_event(MessageEvent("d6.dust.ice", "{actor} raises a wall of ice.", entity_id))
    elif not contains_square(_get_prop_squares(fight), square):
        top_height = (
            heights.get(fight.at[entity_id], 0)
            if contains_square(fight.terrain.gaps, square)
            else heights.get(square, 0) + cartridge.height
        )
        add_props_to_board(
            fight,
            Prop(
                "platform",
                "hard-light platform",
                square,
                top_height=top_height,
                until=fight.get_next_turn(entity_id),
            ),
        )
        occupant = fight.find_occupant(square)
        text = "{actor} makes a hard-light platform" + ("." if occupant is None else " under {target}.")
        context.emit_event(MessageEvent("d6.dust.hard-light", text, entity_id, target=occupant))


def get_dust_affected_squares(
    fight: D6FightState, entity_id: EntityId, origin: Square, dust: Cartridges
) -> SquareMask:
    """Return the squares that `dust` would affect if `entity_id` spent it from `origin`."""
    mask = 0
    for cartridge in dust:
        if cartridge.kind == "ice":
            mask |= get_barrier_squares(fight, cartridge, origin)
        elif cartridge.square is not None:
            mask |= 1 << cartridge.square
        elif cartridge.kind == "wind" and cartridge.target in fight.at:
            mask |= sum(
                fight.get_footprint(victim)
                for victim in list_wind_targets(fight, entity_id, cartridge.target)
            )
    return mask
