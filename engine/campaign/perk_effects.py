"""Applies perks to a `Loadout`, and describes what each does."""

from collections.abc import Iterable

from attrs import evolve

from engine.definitions.growth_schema import Perk
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability, Reaction, format_ability_effects
from engine.model.components import EquippedPerk, Loadout

PERK_RULE_ID = "house.perks"
AREA_SAFE_VERBS = frozenset({"deal", "heal", "status", "shed", "cleanse", "push", "pull"})
_ABILITY_TARGET_TEXTS = frozendict(
    {"foe": "with a use on a foe", "friend": "with a use on a friend", "any": "with each use"}
)


def _build_perk_reaction(perk: Perk) -> Reaction | None:
    return None if perk.reaction is None else evolve(perk.reaction, name=perk.name, rule=PERK_RULE_ID)


def _apply_perk_to_ability(perk: Perk, ability: Ability) -> Ability:
    """Return `ability` with each part of `perk` that suits it and that it lacks."""
    if perk.aimed_at not in ("any", "foe" if ability.target == "foe" else "friend"):
        return ability
    target_verbs = {effect.verb for effect in ability.effects if effect.on == "target"}
    if (target_verbs or ability.damage) and target_verbs <= AREA_SAFE_VERBS:
        ability = evolve(ability, radius=ability.radius + perk.radius)
    if ability.target != "self" and "strike" not in target_verbs:
        ability = evolve(ability, reach=ability.reach + perk.reach)
    if ability.reaction is None and ability.target != "foe":
        ability = evolve(ability, reaction=_build_perk_reaction(perk))
    existing_keys = {(effect.verb, effect.status) for effect in ability.effects}
    new_effects = [effect for effect in perk.effects if (effect.verb, effect.status) not in existing_keys]
    return evolve(ability, effects=(*ability.effects, *new_effects))


def _apply_semblance_perk(perk: Perk, loadout: Loadout) -> tuple[Loadout, tuple[str, ...]]:
    """Return the new loadout and the names of the abilities that `perk` changed."""
    if (semblance := loadout.semblance) is None:
        return loadout, ()
    weak, strong = (_apply_perk_to_ability(perk, ability) for ability in (semblance.weak, semblance.strong))
    names = [new.name for old, new in ((semblance.weak, weak), (semblance.strong, strong)) if new != old]
    return evolve(loadout, semblance=evolve(semblance, weak=weak, strong=strong)), tuple(names)


def _apply_weapon_perk(perk: Perk, loadout: Loadout) -> Loadout:
    if reaction := _build_perk_reaction(perk):
        loadout = evolve(loadout, reactions=(*loadout.reactions, reaction))
    if perk.reach and (family := loadout.melee_family):
        reach = (family.reach or FEET_PER_SQUARE) + perk.reach
        loadout = evolve(loadout, melee_family=evolve(family, reach=reach))
    if perk.any_range and (family := loadout.ranged_family):
        loadout = evolve(loadout, ranged_family=evolve(family, min_range=0, range=0))
    return loadout


def format_perk_effect(perk: Perk) -> str:
    """Describe what `perk` does, from its fields."""
    parts = [format_ability_effects(perk.effects)] if perk.effects else []
    if reaction := perk.reaction:
        is_limited_by_round = not reaction.uses and reaction.trigger not in ("start", "turn")
        frequency = "once" if reaction.per_round == 1 else f"{reaction.per_round} times"
        parts.append(reaction.format_summary() + (f", {frequency} a round" if is_limited_by_round else ""))
    if perk.reach:
        parts.append(f"{'reach' if perk.kind == 'semblance' else 'melee reach'} +{perk.reach} ft")
    if perk.radius:
        parts.append(f"area +{perk.radius} ft")
    if perk.any_range:
        parts.append("no penalty for range")
    text = "; ".join(parts)
    return f"{_ABILITY_TARGET_TEXTS[perk.aimed_at]}: {text}" if perk.kind == "semblance" else text


def apply_perks(loadout: Loadout, perks: Iterable[Perk]) -> Loadout:
    """Return `loadout` with `perks` applied, and listed in its `perks`. One with no effect is left out."""
    for perk in perks:
        changed_loadout, ability_names = (
            _apply_semblance_perk(perk, loadout)
            if perk.kind == "semblance"
            else (_apply_weapon_perk(perk, loadout), ())
        )
        if changed_loadout != loadout:
            equipped_perk = EquippedPerk(perk.name, format_perk_effect(perk), ability_names)
            loadout = evolve(changed_loadout, perks=(*loadout.perks, equipped_perk))
    return loadout
