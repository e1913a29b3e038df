"""Builds and resolves the 2d10 check, including the effect of naturals on Cool."""

from functools import lru_cache

from engine.dice.rolls import Modifier, Roll, RollResult
from engine.model.action_context import ActionContext
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.events import CoolChangedEvent, MessageEvent, ResourceSpentEvent, RollEvent
from engine.roc.cool import grant_pun_opportunity, make_latest_cool_award_earnable
from engine.roc.foe_thresholds import ModifierTerm, Threshold
from engine.roc.state import RocFightState
from engine.roc.stats import ATTRIBUTE_ABBREVIATIONS, Attribute, AttributePair, CharacterSheet

DIE_SIDES = 10
# Accuracy and initiative rolls lose a tie; every other roll wins it.
_TIE_LOSING_THRESHOLDS = ("Defense", "top Speed")
BOOST_TERMS: tuple[ModifierTerm, ...] = (("boost", 1, "roc.boost"),)


@lru_cache(maxsize=4096)
def _build_roll_modifiers(terms: tuple[ModifierTerm, ...]) -> tuple[Modifier, ...]:
    return tuple([Modifier(*term) for term in terms])


@lru_cache(maxsize=32768)
def _build_roll(
    pair: tuple[Attribute, int, Attribute, int],
    terms: tuple[ModifierTerm, ...],
    threshold: Threshold,
    threshold_name: str,
    cool: int,
    extra_dice: int,
    advantage: int,
    rules: tuple[str, ...],
) -> Roll:
    first, first_score, second, second_score = pair
    modifiers = _build_roll_modifiers(
        (
            (ATTRIBUTE_ABBREVIATIONS[first], first_score, ""),
            (ATTRIBUTE_ABBREVIATIONS[second], second_score, ""),
            *terms,
        )
    )
    threshold_modifiers = _build_roll_modifiers(threshold[1])
    rules += ("roc.check", "roc.attributes")
    if cool:
        rules += ("roc.cool",)
    if advantage:
        rules += ("roc.advantage",)
    wins_ties = threshold_name not in _TIE_LOSING_THRESHOLDS
    return Roll(
        DIE_SIDES,
        2,
        modifiers,
        threshold=threshold[0],
        threshold_name=threshold_name,
        threshold_modifiers=threshold_modifiers,
        wins_ties=wins_ties,
        extra_dice=cool + extra_dice,
        advantage=advantage,
        has_naturals=True,
        rules=rules,
    )


def build_check_roll(
    fight: RocFightState,
    entity_id: EntityId,
    pair: AttributePair,
    threshold: Threshold,
    threshold_name: str = "",
    terms: tuple[ModifierTerm, ...] = (),
    advantage: int = 0,
    extra_dice: int = 0,
    rules: tuple[str, ...] = (),
) -> Roll:
    """Return a roll of 2d10, 1d10 per Cool, `extra_dice` d10s, `pair` and `terms` against `threshold`."""
    sheet = fight.sheets[entity_id]
    scores = (pair[0], getattr(sheet, pair[0]), pair[1], getattr(sheet, pair[1]))
    return _build_roll(
        scores, terms, threshold, threshold_name, fight.get_cool(entity_id), extra_dice, advantage, rules
    )


def build_campaign_check_roll(sheet: CharacterSheet, pair: AttributePair, difficulty: int, cool: int) -> Roll:
    """Return the roll for a skill check outside a fight."""
    scores = (pair[0], getattr(sheet, pair[0]), pair[1], getattr(sheet, pair[1]))
    return _build_roll(scores, (), (difficulty, ()), "", cool, 0, 0, ("roc.skills",))


def build_action_roll(
    fight: RocFightState,
    entity_id: EntityId,
    pair: AttributePair,
    threshold: Threshold,
    *,
    boost: bool,
    threshold_name: str = "",
    rules: tuple[str, ...] = ("roc.skills",),
) -> Roll:
    """Return the roll for a voluntary check, to which `boost` and the Inspired status apply."""
    advantage = int("inspired" in fight.statuses[entity_id])
    return build_check_roll(
        fight,
        entity_id,
        pair,
        threshold=threshold,
        threshold_name=threshold_name,
        terms=BOOST_TERMS if boost else (),
        advantage=advantage,
        extra_dice=0,
        rules=rules,
    )


def get_skill_attributes(fight: RocFightState, name: str) -> AttributePair:
    """Return the attribute pair of the skill or defense `name`, or that of Dodge if `name` is neither."""
    config = fight.config
    defenses = (pair for defense_type, pair in config.defenses.items() if defense_type == name)
    return config.skills.get(name) or next(defenses, config.defenses["dodge"])


def resolve_check(
    fight: RocFightState,
    context: ActionContext,
    rule_id: str,
    *,
    kind: str,
    roll: Roll,
    entity_id: EntityId,
    target: EntityId | None,
    label: str,
) -> RollResult:
    """Resolve `roll`, emit its `RollEvent`, and adjust the party's Cool on a natural 20 or 2."""
    roll_result, cool = context.resolve_roll(roll, entity_id), fight.get_cool(entity_id)
    context.emit_event(
        RollEvent(
            rule_id,
            kind,
            entity_id,
            target=target,
            label=label,
            roll=roll,
            result=roll_result,
            chance=roll.chance,
            cool=cool,
        )
    )
    if roll_result.success and not fight.config.pun_margin:
        grant_pun_opportunity(fight, entity_id)
    if roll_result.natural and fight.get_faction(entity_id) == PLAYER_FACTION:
        _change_cool_for_natural_roll(fight, context, entity_id, is_high=roll_result.natural == "high")
    return roll_result


def _change_cool_for_natural_roll(
    fight: RocFightState, context: ActionContext, entity_id: EntityId, *, is_high: bool
) -> None:
    rule_id, change, cause = (
        ("roc.natural-20", 1, "Natural 20") if is_high else ("roc.natural-2", -1, "Natural 2")
    )
    if fight.cool + change < 0:
        context.emit_event(
            MessageEvent(rule_id, "There is no Cool to lose.", tone="bad", is_consequence=True)
        )
        return
    fight.cool += change
    if not is_high:
        make_latest_cool_award_earnable(fight)
    context.emit_event(CoolChangedEvent(rule_id, entity_id, change=change, total=fight.cool, cause=cause))


def get_capacity_error(fight: RocFightState, entity_id: EntityId, capacity: int) -> str | None:
    return f"needs {capacity} Capacity" if capacity > fight.capacity[entity_id] else None


def spend_capacity(
    fight: RocFightState, context: ActionContext, rule_id: str, entity_id: EntityId, capacity: int
) -> None:
    if capacity:
        fight.capacity[entity_id] -= capacity
        context.emit_event(ResourceSpentEvent(rule_id, entity_id, "Capacity", amount=capacity))
