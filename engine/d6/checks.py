"""Builders for attribute checks and attack rolls."""

from functools import lru_cache

from engine.d6.state import D6FightState
from engine.dice.rolls import Modifier, Roll
from engine.grid.bitboard import Square
from engine.model.entities import EntityId
from engine.systems.attack_statuses import get_luck_advantage
from engine.systems.weapon_properties import get_out_of_range_penalty

BLINDED_MODIFIER = Modifier("blinded", -2, "house.statuses")
DEFAULT_STATUS_AMOUNT = 2  # used when a status has an `amount` of 0


@lru_cache(maxsize=1024)
def build_attribute_roll(attribute: str, score: int, threshold: int) -> Roll:
    return Roll(6, 1, (Modifier(attribute, score),), threshold=threshold, rules=("d6.roll",))


def build_check_roll(fight: D6FightState, entity_id: EntityId, attribute: str, threshold: int = 0) -> Roll:
    return build_attribute_roll(attribute, fight.scores[entity_id].get_attribute_score(attribute), threshold)


def get_dodge_threshold(fight: D6FightState, entity_id: EntityId) -> int:
    return fight.config.dodge + fight.scores[entity_id].agility


@lru_cache(maxsize=4096)
def _build_unmodified_hit_roll(name: str, bonus: int, threshold: int) -> Roll:
    return Roll(
        6, 1, (Modifier(name, bonus),), threshold=threshold, threshold_name="dodge", rules=("d6.roll",)
    )


def build_hit_roll(
    fight: D6FightState,
    entity_id: EntityId,
    hit_modifier: Modifier,
    target: EntityId,
    extra_modifiers: tuple[Modifier, ...] = (),
) -> Roll:
    """Build a roll against the dodge of `target`, with the modifiers of both entities' statuses."""
    attacker_statuses, target_statuses = fight.statuses[entity_id], fight.statuses[target]
    threshold_modifiers: tuple[Modifier, ...] = ()
    if attacker_statuses:
        if "inspired" in attacker_statuses:
            extra_modifiers += (
                Modifier(
                    "inspired",
                    attacker_statuses["inspired"].amount or DEFAULT_STATUS_AMOUNT,
                    "house.statuses",
                ),
            )
        if fight.is_restricted_by_status(entity_id, "blinded"):
            extra_modifiers += (BLINDED_MODIFIER,)
    if target in fight.parts and (cover := fight.statuses[fight.get_body_entity_id(target)].get("cover")):
        target_statuses = {**target_statuses, "cover": cover}
    if target_statuses:
        if "weakened" in target_statuses:
            threshold_modifiers += (
                Modifier(
                    "weakened",
                    -(target_statuses["weakened"].amount or DEFAULT_STATUS_AMOUNT),
                    "house.statuses",
                ),
            )
        if "cover" in target_statuses:
            threshold_modifiers += (
                Modifier("cover", target_statuses["cover"].amount or DEFAULT_STATUS_AMOUNT, "house.statuses"),
            )
    advantage = get_luck_advantage(fight, entity_id, target) if attacker_statuses or target_statuses else 0
    if not extra_modifiers and not threshold_modifiers and not advantage:
        return _build_unmodified_hit_roll(
            hit_modifier.name, hit_modifier.value, get_dodge_threshold(fight, target)
        )
    return _build_modified_hit_roll(
        (hit_modifier, *extra_modifiers), get_dodge_threshold(fight, target), threshold_modifiers, advantage
    )


def build_attack_roll(
    fight: D6FightState, entity_id: EntityId, target: EntityId, origin: Square | None = None
) -> Roll:
    """Build the hit roll of the active weapon mode of `entity_id`, at `origin` or at its present square."""
    family = fight.get_active_weapon_family(entity_id)
    range_modifier = get_out_of_range_penalty(fight, family, entity_id, target, origin) if family else None
    return build_hit_roll(
        fight,
        entity_id,
        fight.get_active_weapon(entity_id).hit_modifier,
        target=target,
        extra_modifiers=(range_modifier,) if range_modifier else (),
    )


@lru_cache(maxsize=4096)
def _build_modified_hit_roll(
    modifiers: tuple[Modifier, ...], threshold: int, threshold_modifiers: tuple[Modifier, ...], advantage: int
) -> Roll:
    threshold += sum(modifier.value for modifier in threshold_modifiers)
    return Roll(
        6,
        1,
        modifiers,
        threshold=threshold,
        threshold_name="dodge",
        threshold_modifiers=threshold_modifiers,
        advantage=advantage,
        rules=("d6.roll", "house.luck") if advantage else ("d6.roll",),
    )


def format_required_die_face(roll: Roll) -> str:
    """Format `roll` with the lowest die face that succeeds."""
    required_face = roll.required_dice_total
    return f"{roll}: " + (
        "cannot fail"
        if required_face <= 1
        else "cannot succeed"
        if required_face > 6
        else f"needs {required_face}+"
    )
