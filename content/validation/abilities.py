"""Validation of effects, reactions and abilities, in whichever entry they occur."""

from collections.abc import Iterable, Iterator

from attrs import fields

from content.factories import combatants
from content.library import Library
from content.schema import AbilityEntry, AbilityVariant
from content.validation import limits
from content.validation.foe_mechanics import validate_ability_mechanics
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability, Effect, Reaction
from engine.model.statuses import STATUS_DESCRIPTIONS
from engine.registry import DEFINITIONS
from engine.serialization.converter import format_unknown_name

type EntryErrors = Iterator[tuple[str, str]]  # (key path, message) pairs
VERBS_WITH_AMOUNT = (
    "deal",
    "heal",
    "push",
    "pull",
    "strike",
    "puppet",
    "platform",
    "teleport",
    "gather",
    "lend",
    "strain",
)
VERBS_WITHOUT_AMOUNT = ("shed", "cleanse", "swap", "steal", "blink", "fetch", "copy")
VERBS_WITH_STATUS = ("status", "shed", "glyph")
FOE_ONLY_FIELDS = (
    "every",
    "phase",
    "rush",
    "windup",
    "terrain",
    "terrain_rounds",
    "tracks",
    "interrupt",
    "if_empty",
    "trigger",
    "round",
    "text",
)


def validate_effects(key: str, effects: tuple[Effect, ...]) -> EntryErrors:
    for index, effect in enumerate(effects):
        effect_key, verb, maximum = f"{key}[{index}]", effect.verb, limits.MAX_EFFECT_COUNTS.get(effect.verb)
        if verb == "conjure":
            if not (effect.amount or effect.status):
                yield effect_key, "its spirit does nothing: give it an `amount` of damage or a `status`"
        elif (verb in VERBS_WITH_STATUS) != bool(effect.status):
            yield (
                f"{effect_key}.status",
                f"`{verb}` has no status: remove it" if effect.status else "name a status",
            )
        if verb in VERBS_WITH_AMOUNT and not effect.amount:
            yield f"{effect_key}.amount", f"`{verb}` does nothing without an amount: give one"
        if (
            verb in ("status", "glyph")
            and "{n}" in STATUS_DESCRIPTIONS.get(effect.status or "", "")
            and not effect.amount
        ):
            yield f"{effect_key}.amount", f"`{effect.status}` does nothing without a size: give one"
        if verb in VERBS_WITHOUT_AMOUNT and effect.amount:
            yield f"{effect_key}.amount", f"`{verb}` has no amount: remove it"
        if maximum and (effect.amount.dice or effect.amount.flat > maximum):
            yield f"{effect_key}.amount", f"give `{verb}` a whole number up to {maximum}"
        if verb not in ("deal", "heal", "puppet") and effect.amount.dice + effect.amount.flat < 0:
            yield f"{effect_key}.amount", "it could roll a negative total: subtract less"


def validate_reaction(key: str, reaction: Reaction) -> EntryErrors:
    """Validate a reaction that a hero bears or that an ability arms."""
    yield from validate_effects(f"{key}.effects", reaction.effects)
    yield from reject_summon_and_steal_effects(f"{key}.effects", reaction.effects)
    if any(effect.verb == "strike" for effect in reaction.effects) and reaction.target != "foe":
        yield f"{key}.target", 'a `strike` is for foes only: write `target = "foe"`'
    yield from _validate_area_shape(key, reaction.build_ability())


def _validate_area_shape(key: str, ability: Ability) -> EntryErrors:
    if ability.shape != "burst" and not (ability.target == "foe" and ability.radius and ability.reach):
        yield f"{key}.shape", f"aim a {ability.shape} at a foe, and give it a `reach` and a `radius`"


def reject_strike_effects(key: str, effects: Iterable[Effect]) -> EntryErrors:
    if any(effect.verb == "strike" for effect in effects):
        yield key, "only a Semblance or a pair technique can `strike`: use `deal`"


def reject_summon_and_steal_effects(key: str, effects: Iterable[Effect]) -> EntryErrors:
    if any(effect.verb == "summon" for effect in effects):
        yield key, "only a foe has anyone to `summon`: remove that effect"
    if any(effect.verb == "steal" for effect in effects):
        yield key, "only a foe can `steal`: remove that effect"


def _list_valid_roll_names(library: Library, ruleset_id: str, *, include_defenses: bool) -> list[str]:
    definition, config = DEFINITIONS[ruleset_id], library.rules[ruleset_id].config
    names = list(definition.get_roll_names(config))
    if include_defenses and definition.get_defense_names:
        names += definition.get_defense_names(config)
    return names


def validate_dust_effects(key: str, effects: tuple[Effect, ...], *, allow_strike: bool) -> EntryErrors:
    yield from validate_effects(key, effects)
    if not allow_strike:
        yield from reject_strike_effects(key, effects)
    yield from reject_summon_and_steal_effects(key, effects)


def _format_per_ruleset_key_paths(field_name: str) -> str:
    """Return the key of `field_name` in each ruleset's table, joined with "and"."""
    return " and ".join(f"{rules_id}.{field_name}" for rules_id in DEFINITIONS)


def _validate_ability_variant(
    library: Library, key: str, entry: AbilityEntry, *, rules_id: str, is_foe_ability: bool
) -> EntryErrors:
    ability, variant = combatants.build_ability(entry, rules_id), getattr(entry, rules_id)
    yield from validate_effects(f"{key}.{rules_id}.effects", variant.effects or ())
    roll_names = _list_valid_roll_names(library, rules_id, include_defenses=is_foe_ability)
    if ability.roll and ability.roll not in roll_names:
        message = format_unknown_name(f"{rules_id} roll", ability.roll, roll_names)
        if variant.roll:
            yield f"{key}.{rules_id}.roll", message
        else:
            yield (
                f"{key}.roll",
                f"{message} (the rulesets' words differ: write {_format_per_ruleset_key_paths('roll')})",
            )
    targets_foe = ability.target == "foe" and not ability.wild
    if any(
        effect.verb == "strike" and not (targets_foe and effect.on == "target") for effect in ability.effects
    ):
        yield key, "a `strike` is for foes only: aim it at a foe, on the target, and not `wild`"
    if ability.reaction:
        yield from validate_reaction(f"{key}.reaction", ability.reaction)
    elif not (ability.damage or ability.effects or ability.terrain):
        yield key, f"it does nothing under {rules_id}: give it `damage` or `effects`"
    if ability.target != "self" and ability.reach < FEET_PER_SQUARE:
        yield f"{key}.reach", f"it reaches nobody: give at least {FEET_PER_SQUARE} feet"
    if is_foe_ability:
        yield from validate_ability_mechanics(key, ability)
    else:
        yield from reject_summon_and_steal_effects(key, ability.effects)
        yield from _validate_area_shape(key, ability)
        for name in FOE_ONLY_FIELDS:
            if getattr(ability, name) != getattr(Ability(), name):
                yield f"{key}.{name}", "only a foe's ability has this: remove it"


def validate_ability(
    library: Library, key: str, entry: AbilityEntry, *, is_foe_ability: bool = False
) -> EntryErrors:
    yield from validate_effects(f"{key}.effects", entry.effects)
    for rules_id in library.rules:
        yield from _validate_ability_variant(
            library, key, entry, rules_id=rules_id, is_foe_ability=is_foe_ability
        )
    for name in (field.name for field in fields(AbilityVariant)):
        shadowed = all(getattr(getattr(entry, rules_id), name) is not None for rules_id in library.rules)
        if shadowed and getattr(entry, name) != getattr(Ability(), name):
            yield (
                f"{key}.{name}",
                f"it is never used: change {_format_per_ruleset_key_paths(name)}, which override it",
            )
