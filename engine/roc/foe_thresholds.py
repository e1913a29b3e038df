"""A stat block's current Speed, Defense, Attack and Special, each with its modifiers."""

from collections.abc import Sequence

from engine.model.entities import EntityId
from engine.roc.state import RocFightState
from engine.systems.monster_abilities import get_trait_attack_modifiers

FURY_RULE_ID, STATUS_RULE_ID = "roc.enemy.fury", "roc.status"
ModifierTerm = tuple[str, int, str]  # (name, value, rule id): faster to hash than `Modifier`
Threshold = tuple[int, tuple[ModifierTerm, ...]]


def get_foe_bonus_from_party_cool(fight: RocFightState, foe: EntityId) -> int:
    """Return the bonus that the party's Cool gives the Attack and Special of `foe`. Defense gets half."""
    return fight.stat_blocks[foe].fury * fight.cool if fight.cool and fight.get_faction(foe) else 0


def _build_foe_threshold(
    fight: RocFightState,
    base: int,
    fury_bonus: int,
    penalties: Sequence[str],
    extra_terms: tuple[ModifierTerm, ...] = (),
) -> Threshold:
    threshold_modifiers = (("fury", fury_bonus, FURY_RULE_ID), *extra_terms) if fury_bonus else extra_terms
    for name in penalties:
        threshold_modifiers += ((name, -fight.config.penalty, STATUS_RULE_ID),)
    for term in threshold_modifiers:
        base += term[1]
    return base, threshold_modifiers


def get_speed_threshold(fight: RocFightState, foe: EntityId) -> Threshold:
    penalties = ("staggered",) if "staggered" in fight.statuses[foe] else ()
    return _build_foe_threshold(fight, fight.stat_blocks[foe].speed, fury_bonus=0, penalties=penalties)


def get_defense_threshold(fight: RocFightState, foe: EntityId, *, cover: bool = False) -> Threshold:
    statuses = fight.statuses[foe]
    penalties = [name for name in ("cleaved", "weakened") if name in statuses] if statuses else []
    extra_terms = (("cover", fight.config.cover, "roc.range"),) if cover else ()
    return _build_foe_threshold(
        fight,
        fight.stat_blocks[foe].defense,
        get_foe_bonus_from_party_cool(fight, foe) // 2,
        penalties=penalties,
        extra_terms=extra_terms,
    )


def get_offense_threshold(
    fight: RocFightState, foe: EntityId, *, is_special: bool, victim: EntityId | None = None
) -> Threshold:
    """Return the Special or the Attack of `foe`. If `victim` is given, include trait modifiers against it."""
    block, statuses = fight.stat_blocks[foe], fight.statuses[foe]
    penalties: list[str] = []
    extra_terms: tuple[ModifierTerm, ...] = ()
    if statuses:
        if is_special:
            if fight.is_restricted_by_status(foe, "confused"):
                penalties.append("confused")
        else:
            penalties += [name for name in ("crippled", "disarmed") if name in statuses]
            if fight.is_restricted_by_status(foe, "blinded"):
                penalties.append("blinded")
        if victim is not None:
            extra_terms = tuple(
                [
                    (modifier.name, modifier.value, modifier.rule)
                    for modifier in get_trait_attack_modifiers(fight, foe, victim)
                ]
            )
        if "inspired" in statuses:
            extra_terms += (("inspired", fight.config.inspired, STATUS_RULE_ID),)
    return _build_foe_threshold(
        fight,
        block.special if is_special else block.attack,
        get_foe_bonus_from_party_cool(fight, foe),
        penalties=penalties,
        extra_terms=extra_terms,
    )
