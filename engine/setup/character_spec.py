"""Character specifications, and their conversion to combatants."""

from collections.abc import Mapping
from typing import Literal, get_args

from attrs import Factory, evolve, frozen

from engine.model.abilities import Ability
from engine.model.components import (
    Combatant,
    Loadout,
    Profile,
    RemarkTrigger,
    Semblance,
    Stats,
    Temperament,
    Weapon,
)
from engine.model.hero_identity import Emblem, HeroColour, PastPerson
from engine.model.weapons import WeaponFamily
from engine.serialization.converter import Id, format_unknown_name
from engine.setup.semblance_assembly import (
    MODIFIER_SLOTS,
    ModifierSlot,
    SemblanceModifier,
    assemble_semblance_ability,
    get_modifier_combination_error,
)

Drive = Literal["glory", "protection", "knowledge", "fortune", "freedom", "home"]
DRIVES: tuple[Drive, ...] = get_args(Drive)
SemblanceTier = Literal["weak", "strong"]
SEMBLANCE_TIERS: tuple[SemblanceTier, ...] = get_args(SemblanceTier)
EffectKind = Literal[
    "force", "strength", "protection", "support", "control", "speed", "teleportation", "illusion", "fortune",
    "creation", "magnetism", "other",
]  # fmt: skip
EFFECT_KINDS: tuple[EffectKind, ...] = get_args(EffectKind)


@frozen
class SemblanceEffect:
    """The weak and strong abilities of one Semblance effect under one ruleset.

    `resembles` is the id of an effect whose story text also fits this one. `weak_modifiers` and
    `strong_modifiers` are the ids of the modifiers that suit that ability under every ruleset.
    """

    name: str
    about: str
    weak: Ability
    strong: Ability
    kind: EffectKind = "other"
    resembles: Id = ""
    weak_modifiers: tuple[Id, ...] = ()
    strong_modifiers: tuple[Id, ...] = ()

    def get_ability(self, tier: SemblanceTier) -> Ability:
        return self.weak if tier == "weak" else self.strong

    def get_suitable_modifier_ids(self, tier: SemblanceTier) -> tuple[str, ...]:
        return self.weak_modifiers if tier == "weak" else self.strong_modifiers


@frozen
class SemblanceSpec:
    """`weak` and `strong` are ids of `SemblanceEffect` entries.

    Each shape, trigger and drawback is the id of a `SemblanceModifier`, or empty.
    """

    name: str
    about: str
    weak: Id
    strong: Id
    weak_name: str = ""
    strong_name: str = ""
    weak_shape: Id = ""
    weak_trigger: Id = ""
    weak_drawback: Id = ""
    strong_shape: Id = ""
    strong_trigger: Id = ""
    strong_drawback: Id = ""

    def get_effect_id(self, tier: SemblanceTier) -> str:
        return self.weak if tier == "weak" else self.strong

    def get_modifier_ids(self, tier: SemblanceTier) -> dict[ModifierSlot, str]:
        """Return the id in each slot of `tier` that is not empty."""
        modifier_ids = (
            (self.weak_shape, self.weak_trigger, self.weak_drawback)
            if tier == "weak"
            else (self.strong_shape, self.strong_trigger, self.strong_drawback)
        )
        return {slot: name for slot, name in zip(MODIFIER_SLOTS, modifier_ids, strict=True) if name}


@frozen
class CharacterSpec:
    """The ruleset-independent part of a character. `drive` is the category of `desire`.

    `fill_hero_identity_defaults` fills `colour`, `emblem`, `backstory` and `past` when a hero joins a
    campaign.
    """

    name: str
    weapon: Weapon
    semblance: SemblanceSpec | None = None
    about: str = ""
    mark: str = ""
    pronouns: str = "they"
    faunus: str = ""
    desire: str = ""
    drive: Drive | None = None
    temperament: Id = ""
    voice: dict[RemarkTrigger, tuple[str, ...]] = Factory(dict)
    colour: HeroColour | None = None
    emblem: Emblem | None = None
    backstory: str = ""
    past: PastPerson | None = None


def get_semblance_spec_error(
    spec: SemblanceSpec, effects: Mapping[str, SemblanceEffect], modifiers: Mapping[str, SemblanceModifier]
) -> str | None:
    """Return why `spec` names an unknown effect or modifier, or one that does not suit it, or None."""
    for tier in SEMBLANCE_TIERS:
        effect_id = spec.get_effect_id(tier)
        if effect_id not in effects:
            return format_unknown_name("effect", effect_id, effects)
        effect, selected = effects[effect_id], []
        for slot, modifier_id in spec.get_modifier_ids(tier).items():
            known_ids = [known_id for known_id, modifier in modifiers.items() if modifier.slot == slot]
            if modifier_id not in known_ids:
                return format_unknown_name(slot, modifier_id, known_ids)
            if modifier_id not in effect.get_suitable_modifier_ids(tier):
                suitable_ids = [name for name in effect.get_suitable_modifier_ids(tier) if name in known_ids]
                advice = f"choose from {', '.join(suitable_ids)}" if suitable_ids else "remove it"
                return f"the {slot} {modifier_id!r} does not suit the {tier} effect {effect_id!r}: {advice}"
            selected.append(modifiers[modifier_id])
        if error_message := get_modifier_combination_error(effect.get_ability(tier), selected):
            return f"{error_message}: change one of them"
    return None


def build_semblance_ability(
    spec: SemblanceSpec,
    tier: SemblanceTier,
    effects: Mapping[str, SemblanceEffect],
    modifiers: Mapping[str, SemblanceModifier],
) -> Ability:
    effect = effects[spec.get_effect_id(tier)]
    name = spec.weak_name or effect.name if tier == "weak" else spec.strong_name or f"Greater {effect.name}"
    ability = effect.get_ability(tier)
    if ability.reaction:
        ability = evolve(ability, reaction=evolve(ability.reaction, name=ability.reaction.name or name))
    selected = [modifiers[modifier_id] for modifier_id in spec.get_modifier_ids(tier).values()]
    return assemble_semblance_ability(evolve(ability, name=name), selected, modifiers)


def build_semblance(
    spec: SemblanceSpec, effects: Mapping[str, SemblanceEffect], modifiers: Mapping[str, SemblanceModifier]
) -> Semblance:
    weak, strong = (build_semblance_ability(spec, tier, effects, modifiers) for tier in SEMBLANCE_TIERS)
    return Semblance(spec.name, spec.about, weak, strong=strong)


def list_semblance_ids_for_stories(
    spec: SemblanceSpec | None, effects: Mapping[str, SemblanceEffect]
) -> list[str]:
    """Return the names by which story text can refer to `spec`, most specific first.

    They are the ids of its effects, the ids that those resemble, and their kinds.
    """
    effect_ids = [spec.weak, spec.strong] if spec else []
    resembled_ids = [effects[effect_id].resembles for effect_id in effect_ids]
    kinds = [effects[effect_id].kind for effect_id in effect_ids]
    return [name for name in (*effect_ids, *resembled_ids, *kinds) if name]


def build_combatant(
    profile_id: str,
    spec: CharacterSpec,
    stats: Stats,
    semblance_effects: Mapping[str, SemblanceEffect],
    semblance_modifiers: Mapping[str, SemblanceModifier],
    temperaments: Mapping[str, Temperament],
    weapon_families: Mapping[str, WeaponFamily],
) -> Combatant:
    profile = Profile(
        profile_id,
        spec.name,
        spec.mark or spec.name[:2],
        kind="huntsman",
        about=spec.about,
        pronouns=spec.pronouns,
        faunus=spec.faunus,
        desire=spec.desire,
        temperament=temperaments[spec.temperament] if spec.temperament else Temperament(),
        voice=spec.voice,
        colour=spec.colour,
        emblem=spec.emblem,
    )
    semblance = (
        build_semblance(spec.semblance, semblance_effects, semblance_modifiers) if spec.semblance else None
    )
    loadout = Loadout(
        spec.weapon,
        semblance,
        melee_family=weapon_families.get(spec.weapon.melee_family),
        ranged_family=weapon_families.get(spec.weapon.ranged_family),
    )
    return Combatant(profile, stats, loadout)
