"""Assembly of a Semblance ability from an effect and an optional shape, trigger and drawback."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from attrs import evolve, frozen

from engine.dice.amount import Amount
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability, AreaShape, Effect, Reaction, ReactionTrigger

ModifierSlot = Literal["shape", "trigger", "drawback"]
MODIFIER_SLOTS: tuple[ModifierSlot, ...] = get_args(ModifierSlot)
MIN_POWER, MAX_POWER = -4, 5
SCALE_PER_POWER = 0.25
DIFFICULTY_PER_POWER, MIN_DIFFICULTY = 2, 8
POWER_FOR_EXTRA_ROUND = 2
ALLY_TRIGGERS = ("ally-hurt", "ally-falls")

_DISTANCE_VERBS = ("push", "teleport", "gather")
_UNSCALED_VERBS = ("pull", "platform", "strain")
_MAX_COUNTS = frozendict(decoy=3, strike=6)
_SINGLE_TARGET_VERBS = frozenset({"swap", "blink", "conjure", "glyph", "copy", "lend", "strike", "gather"})
_RANGED_VERBS = frozenset({"swap", "blink", "fetch", "pull", "strike"})
_OTHER_TARGET_VERBS = frozenset({"swap", "blink", "fetch", "copy", "lend"})
# The statuses and verbs of an ability that each status or verb of a drawback would cancel.
_CANCELLED_BY_DRAWBACK = frozendict(
    held=("swift",), jinxed=("lucky",), staggered=("quick",), weakened=("cover",), strain=("heal", "lend")
)


@frozen
class Targeting:
    """The fields of an ability that a shape replaces."""

    target: Literal["foe", "ally", "self"] = "foe"
    reach: int = 5
    radius: int = 0
    shape: AreaShape = "burst"


@frozen
class SemblanceModifier:
    """A shape, trigger or drawback. Each step of `power` strengthens an ability, or weakens it if negative.

    A shape has a `hostile` targeting for abilities aimed at foes, a `friendly` one for the others, or both.
    A trigger makes the ability a reaction with `uses` uses. A drawback applies `effects` to the user.
    """

    name: str
    about: str
    slot: ModifierSlot
    power: int = 0
    hostile: Targeting | None = None
    friendly: Targeting | None = None
    trigger: ReactionTrigger | None = None
    uses: int = 1
    effects: tuple[Effect, ...] = ()

    def get_modifier_targeting(self, ability: Ability) -> Targeting | None:
        return self.hostile if ability.target == "foe" else self.friendly


def _classify_ability_targeting(targeting: Targeting | Ability) -> str:
    if targeting.radius:
        return targeting.shape
    if targeting.target == "self":
        return "self"
    return "touch" if targeting.reach <= FEET_PER_SQUARE else "ranged"


def find_default_shape_modifier(
    ability: Ability, modifiers: Mapping[str, SemblanceModifier]
) -> SemblanceModifier | None:
    """Return the first shape that targets in the same way as the unmodified `ability`, or None."""
    for modifier in modifiers.values():
        targeting = modifier.get_modifier_targeting(ability)
        if targeting and _classify_ability_targeting(targeting) == _classify_ability_targeting(ability):
            return modifier
    return None


def _does_shape_suit_ability(ability: Ability, targeting: Targeting | None) -> bool:
    if targeting is None or _classify_ability_targeting(targeting) == _classify_ability_targeting(ability):
        return False
    verbs = {effect.verb for effect in ability.effects}
    if targeting.radius:
        return verbs.isdisjoint(_SINGLE_TARGET_VERBS) and ability.reaction is None
    if targeting.target == "self":
        return verbs.isdisjoint(_OTHER_TARGET_VERBS)
    return targeting.reach > FEET_PER_SQUARE or verbs.isdisjoint(_RANGED_VERBS)


def _does_modifier_suit_ability(ability: Ability, modifier: SemblanceModifier) -> bool:
    names = {effect.status or effect.verb for effect in ability.effects}
    if modifier.slot == "shape":
        return _does_shape_suit_ability(ability, modifier.get_modifier_targeting(ability))
    if modifier.slot == "trigger":
        needs_ally = ability.target != "foe" and not names.isdisjoint(_OTHER_TARGET_VERBS)
        return (
            ability.reaction is None
            and "copy" not in names
            and (modifier.trigger in ALLY_TRIGGERS or not needs_ally)
        )
    return all(
        names.isdisjoint(_CANCELLED_BY_DRAWBACK.get(effect.status or effect.verb, ()))
        for effect in modifier.effects
    )


def list_suitable_modifier_ids(
    variants: Sequence[Ability], modifiers: Mapping[str, SemblanceModifier]
) -> list[str]:
    """Return the ids of the `modifiers` that suit each of `variants`, one ability under each ruleset."""
    has_one_polarity = len({variant.target == "foe" for variant in variants}) == 1
    return [
        modifier_id
        for modifier_id, modifier in modifiers.items()
        if (has_one_polarity or modifier.slot != "shape")
        and all(_does_modifier_suit_ability(variant, modifier) for variant in variants)
    ]


def get_modifier_combination_error(ability: Ability, selected: Sequence[SemblanceModifier]) -> str | None:
    """Return why the `selected` modifiers, each of which suits `ability`, do not work together, or None."""
    shape, trigger = _find_modifier_in_slot(selected, "shape"), _find_modifier_in_slot(selected, "trigger")
    targeting = shape.get_modifier_targeting(ability) if shape else None
    if (
        shape
        and trigger
        and targeting
        and targeting.target == "ally"
        and trigger.trigger not in ALLY_TRIGGERS
    ):
        return f"{shape.name} needs an ally, and {trigger.name} involves none"
    return None


def _find_modifier_in_slot(
    selected: Sequence[SemblanceModifier], slot: ModifierSlot
) -> SemblanceModifier | None:
    return next((modifier for modifier in selected if modifier.slot == slot), None)


def _scale_dice_amount(amount: Amount, factor: float) -> Amount:
    """Return an amount whose mean is `factor` times that of `amount`, and at least 1 unless that is 0."""
    mean = amount.mean * factor
    dice = min(round(amount.dice * factor), int(mean / 3.5))
    return Amount(dice, max(0 if dice else 1, int(mean - 3.5 * dice + 0.5))) if amount else amount


def _scale_effect_amount(effect: Effect, factor: float) -> Effect:
    if effect.verb in _UNSCALED_VERBS or effect.status == "quick":
        return effect
    amount = _scale_dice_amount(effect.amount, factor)
    if effect.verb in _DISTANCE_VERBS or effect.status == "swift":
        amount = Amount(amount.dice, max(1, round(amount.flat / FEET_PER_SQUARE)) * FEET_PER_SQUARE)
    elif effect.verb in _MAX_COUNTS:
        amount = Amount(0, min(amount.flat, _MAX_COUNTS[effect.verb]))
    return evolve(effect, amount=amount) if effect.amount else effect


def _scale_ability_by_power(ability: Ability, power: int) -> Ability:
    """Scale the amounts and difficulty. With neither to change, change the duration or the size instead."""
    if not power:
        return ability
    factor = 1 + SCALE_PER_POWER * power if power > 0 else 1 / (1 - SCALE_PER_POWER * power)
    scaled = evolve(
        ability,
        damage=_scale_dice_amount(ability.damage, factor),
        effects=tuple([_scale_effect_amount(effect, factor) for effect in ability.effects]),
        difficulty=ability.difficulty
        and max(MIN_DIFFICULTY, ability.difficulty - DIFFICULTY_PER_POWER * power),
    )
    if scaled != ability:
        return scaled
    if power < 0:
        return evolve(
            ability, reach=_halve_feet(ability.reach), radius=ability.radius and _halve_feet(ability.radius)
        )
    effects = [
        evolve(effect, extra_rounds=effect.extra_rounds + 1)
        if power >= POWER_FOR_EXTRA_ROUND
        and effect.verb in ("status", "glyph", "platform", "decoy")
        and effect.lasts in ("next", "round")
        else effect
        for effect in ability.effects
    ]
    return evolve(ability, effects=tuple(effects))


def _halve_feet(feet: int) -> int:
    return max(1, feet // FEET_PER_SQUARE // 2) * FEET_PER_SQUARE


def _convert_ability_to_reaction(ability: Ability, trigger: ReactionTrigger, uses: int) -> Ability:
    """Return an ability that arms its user with `ability` as a reaction."""
    is_on_user = ability.target == "ally" and trigger not in ALLY_TRIGGERS
    damage_effects = (Effect("deal", ability.damage),) if ability.damage else ()
    reaction = Reaction(
        trigger,
        (*damage_effects, *ability.effects),
        ability.name,
        target="self" if is_on_user else ability.target,
        reach=ability.reach,
        radius=ability.radius,
        shape=ability.shape,
        uses=uses,
        per_round=uses,
        rule=ability.rule,
    )
    return Ability(ability.name, "self", difficulty=ability.difficulty, rule=ability.rule, reaction=reaction)


def compute_net_modifier_power(
    ability: Ability, selected: Sequence[SemblanceModifier], modifiers: Mapping[str, SemblanceModifier]
) -> int:
    """Return the net power of `selected`. A shape counts relative to the own shape of `ability`."""
    own_shape = (
        find_default_shape_modifier(ability, modifiers) if _find_modifier_in_slot(selected, "shape") else None
    )
    power = sum([modifier.power for modifier in selected]) - (own_shape.power if own_shape else 0)
    return max(MIN_POWER, min(MAX_POWER, power))


def assemble_semblance_ability(
    ability: Ability, selected: Sequence[SemblanceModifier], modifiers: Mapping[str, SemblanceModifier]
) -> Ability:
    """Return `ability` with the `selected` items of `modifiers`, at most one for each slot."""
    if not selected:
        return ability
    power = compute_net_modifier_power(ability, selected, modifiers)
    shape, trigger, drawback = (_find_modifier_in_slot(selected, slot) for slot in MODIFIER_SLOTS)
    if shape and (targeting := shape.get_modifier_targeting(ability)):
        ability = evolve(
            ability,
            target=targeting.target,
            reach=targeting.reach,
            radius=targeting.radius,
            shape=targeting.shape,
        )
    ability = _scale_ability_by_power(ability, power)
    if trigger and trigger.trigger:
        ability = _convert_ability_to_reaction(ability, trigger.trigger, trigger.uses)
    drawback_effects = [evolve(effect, on="user") for effect in (drawback.effects if drawback else ())]
    return evolve(ability, effects=(*ability.effects, *drawback_effects))
