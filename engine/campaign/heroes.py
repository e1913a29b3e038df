"""Campaign heroes and bonds, Semblance upgrades, and conversion of a hero to a `Combatant`."""

from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from attrs import evolve, field, frozen
from cattrs import override

from engine.campaign.content import CampaignContent, HeroDraft
from engine.campaign.identity_defaults import DEFAULT_PAST_PERSON, fill_hero_identity_defaults
from engine.campaign.perk_effects import apply_perks
from engine.campaign.personal.history import HeroHistory
from engine.dice.amount import Amount
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability, Effect
from engine.model.components import Combatant, Stats
from engine.model.hero_identity import PastPerson
from engine.setup.character_spec import CharacterSpec, build_combatant

SemblanceUpgrade = Literal["potent", "far-reaching", "wide", "guarded"]
SEMBLANCE_UPGRADES: tuple[SemblanceUpgrade, ...] = get_args(SemblanceUpgrade)
UPGRADE_REACH_FEET, UPGRADE_RADIUS_FEET, UPGRADE_DIFFICULTY_REDUCTION, UPGRADE_SHIELD_AMOUNT = 15, 5, 2, 3


@frozen
class Hero:
    """`initial_sheet` is the sheet at creation. `aura` and `health` are None when at their maximum.

    `restock_dust` is the `dust` that restocking restores. `felled` counts defeated foes and `channelled`
    Semblance uses. `seen_scenes` holds the keys of the camp scenes that this hero has played.
    `semblance_upgrades` are earned only with content that has no perks, as format 1's has none.
    """

    spec: Annotated[CharacterSpec, override(rename="design")]
    sheet: Stats
    initial_sheet: Annotated[Stats, override(rename="origin")]
    dust: tuple[str, ...] = ()
    restock_dust: Annotated[tuple[str, ...], override(rename="usual")] = ()
    aura: int | None = None
    health: int | None = None
    semblance_upgrades: Annotated[tuple[SemblanceUpgrade, ...], override(rename="honings")] = ()
    scars: tuple[str, ...] = ()
    felled: int = 0
    channelled: int = 0
    seen_scenes: Annotated[tuple[str, ...], override(rename="seen")] = ()
    history: HeroHistory = HeroHistory()
    perk_ids: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def name_with_epithet(self) -> str:
        return f"{self.name}, {self.history.epithet}" if self.history.epithet else self.name

    @property
    def backstory_person(self) -> PastPerson:
        """`spec.past`, which is None only for a hero from a format-1 save."""
        return self.spec.past or DEFAULT_PAST_PERSON


@frozen
class Bond:
    """The bond between the heroes at indexes `first` and `second`. `techniques` holds technique ids."""

    first: int
    second: int
    strength: int = 0
    techniques: tuple[str, ...] = ()
    seen_scenes: Annotated[tuple[str, ...], override(rename="seen")] = ()


def create_hero(content: CampaignContent, draft: HeroDraft, level: int = 1) -> Hero:
    initial_sheet = draft.sheets[content.rules_id]
    dust = content.campaign_rules.get_starting_dust(initial_sheet)
    hero = Hero(
        fill_hero_identity_defaults(content.creation_options, draft.spec),
        initial_sheet,
        initial_sheet,
        dust=dust,
        restock_dust=dust or tuple(content.config.prices)[:1],
    )
    return evolve(
        hero, sheet=content.rules.advance_to_level(build_hero_combatant(content, hero), level).stats
    )


def _upgrade_dice_amount(amount: Amount) -> Amount:
    """Add one die, or increase a flat amount by a third and by at least 1. Zero stays zero."""
    if amount.dice:
        return Amount(amount.dice + 1, amount.flat)
    return Amount(0, amount.flat + 1 if 0 < amount.flat < 3 else amount.flat * 4 // 3)


def apply_semblance_upgrades(ability: Ability, upgrades: Iterable[SemblanceUpgrade]) -> Ability:
    """Return `ability` with `upgrades` applied. An upgrade that does not apply to it changes nothing."""
    for upgrade in upgrades:
        if upgrade == "potent":
            effects = tuple(
                evolve(effect, amount=_upgrade_dice_amount(effect.amount)) for effect in ability.effects
            )
            difficulty = max(0, ability.difficulty - UPGRADE_DIFFICULTY_REDUCTION)
            ability = evolve(
                ability, damage=_upgrade_dice_amount(ability.damage), effects=effects, difficulty=difficulty
            )
        elif upgrade == "far-reaching":
            if ability.target != "self" and all(effect.verb != "strike" for effect in ability.effects):
                ability = evolve(ability, reach=ability.reach + UPGRADE_REACH_FEET)
        elif upgrade == "wide":
            ability = evolve(ability, radius=ability.radius and ability.radius + UPGRADE_RADIUS_FEET)
        elif all(effect.status != "shielded" for effect in ability.effects):
            shield = Effect("status", Amount(0, UPGRADE_SHIELD_AMOUNT), "shielded", on="user", lasts="round")
            ability = evolve(ability, effects=(*ability.effects, shield))
    return evolve(ability, effects=tuple(map(_round_effect_distance_down, ability.effects)))


def _round_effect_distance_down(effect: Effect) -> Effect:
    """Return `effect` with a flat amount in feet reduced to whole squares, which is all that counts."""
    if effect.amount.dice or (effect.verb not in ("push", "pull") and effect.status != "swift"):
        return effect
    return evolve(effect, amount=Amount(0, effect.amount.flat // FEET_PER_SQUARE * FEET_PER_SQUARE))


def build_hero_combatant(content: CampaignContent, hero: Hero, hero_index: int = 0) -> Combatant:
    combatant = build_combatant(
        f"hero {hero_index}",
        hero.spec,
        hero.sheet,
        semblance_effects=content.semblance_effects,
        semblance_modifiers=content.semblance_modifiers,
        temperaments=content.temperaments,
        weapon_families=content.weapon_families,
    )
    if hero.semblance_upgrades and combatant.loadout and (semblance := combatant.loadout.semblance):
        semblance = evolve(
            semblance,
            weak=apply_semblance_upgrades(semblance.weak, hero.semblance_upgrades),
            strong=apply_semblance_upgrades(semblance.strong, hero.semblance_upgrades),
        )
        return evolve(combatant, loadout=evolve(combatant.loadout, semblance=semblance))
    if hero.perk_ids and combatant.loadout:
        perks = [content.perks[perk_id] for perk_id in hero.perk_ids]
        return evolve(combatant, loadout=apply_perks(combatant.loadout, perks))
    return combatant


def build_equipped_combatant(content: CampaignContent, hero: Hero, hero_index: int) -> Combatant:
    """Build `hero` with their Dust and role adjustments. `hero_index` 0 is the player's hero."""
    equipped_hero = evolve(hero, sheet=content.campaign_rules.equip_dust(hero.sheet, hero.dust))
    return content.rules.adapt_hero_to_fight_role(
        build_hero_combatant(content, equipped_hero, hero_index), "teammate" if hero_index else "player"
    )
