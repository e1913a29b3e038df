"""The damage budget of an encounter, and foe scaling by level and difficulty."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean

from attrs import evolve

from engine.d6.character_sheets import advance_sheet_to_level, build_weapon_modes, get_max_aura, get_sheet
from engine.d6.config import RulesConfig
from engine.d6.stats import ATTRIBUTES, CharacterSheet, StatBlock
from engine.dice.amount import MAX_DICE, MAX_FLAT, Amount
from engine.model.abilities import HAZARD_DAMAGE_FRACTION, Ability, Effect
from engine.model.components import Combatant, Difficulty
from engine.setup.level_scaling import ScalingRow, interpolate_scaling_row_at_level
from engine.systems.targeting import is_hostile_ability

D6_MEAN = 3.5
DAMAGE_VERBS = ("deal", "puppet")


def _count_budgeted_ability_uses(config: RulesConfig, foe: Combatant, ability_index: int) -> float:
    """Return how often the ability's damage counts in the budget. Each hazard that it leaves counts once."""
    assert foe.monster
    ability = foe.monster.abilities[ability_index]
    use_count = 1 if ability.trigger else ceil(config.budget_rounds / max(1, ability.every))
    if not ability_index:
        use_count *= 1 + foe.monster.traits.get("quick", 0)
    return use_count * (1 + HAZARD_DAMAGE_FRACTION) if ability.hazard_damage else use_count


def _get_retaliation_damage(config: RulesConfig, foe: Combatant) -> int:
    """Return the damage of `vengeful` in the budget: one retaliation a round."""
    return config.budget_rounds * foe.monster.traits.get("vengeful", 0) if foe.monster else 0


def _get_damage_amounts(ability: Ability) -> dict[int | None, Amount]:
    """Map None to `ability.damage`, and the index of each damaging effect to its amount."""
    amounts: dict[int | None, Amount] = {None: ability.damage} if ability.damage else {}
    return amounts | {
        index: effect.amount for index, effect in enumerate(ability.effects) if effect.verb in DAMAGE_VERBS
    }


def _get_foe_abilities(foe: Combatant) -> tuple[Ability, ...]:
    return foe.monster.abilities if foe.monster else ()


def count_damage_dice(config: RulesConfig, foe: Combatant) -> float:
    """Return the damage of `foe` over `config.budget_rounds`, in d6s, if every ability use hits."""
    return _get_retaliation_damage(config, foe) / D6_MEAN + (
        sum(
            _count_budgeted_ability_uses(config, foe, index) * damage.mean
            for index, ability in enumerate(_get_foe_abilities(foe))
            for damage in _get_damage_amounts(ability).values()
        )
        / D6_MEAN
    )


def _get_aura_growth_ratio(config: RulesConfig, party: Sequence[Combatant]) -> float:
    sheets = [get_sheet(hero) for hero in party]
    initial_aura = sum(sheet.first_aura or get_max_aura(config, sheet) for sheet in sheets)
    return sum(get_max_aura(config, sheet) for sheet in sheets) / initial_aura


def get_encounter_damage_budget(config: RulesConfig, party: Sequence[Combatant]) -> float:
    """Return the rulebook's damage budget for `party`, in d6s."""
    return config.budget * len(party) * _get_aura_growth_ratio(config, party)


def _convert_mean_to_dice(mean: float) -> Amount:
    """Return the dice and flat bonus whose average approximates `mean`."""
    dice = min(MAX_DICE, int(mean / D6_MEAN + 0.15))
    return Amount(dice, min(MAX_FLAT, max(0 if dice else 1, round(mean - dice * D6_MEAN))))


def scale_foes(
    config: RulesConfig,
    foes: Sequence[Combatant],
    party: Sequence[Combatant],
    level: int,
    difficulty: Difficulty,
    *,
    fit_to_budget: bool,
) -> list[Combatant]:
    scaling = interpolate_scaling_row_at_level(config.grades[difficulty], level)
    if fit_to_budget:
        target_dice = get_encounter_damage_budget(config, party) * scaling.damage
    else:
        # An authored encounter is assumed to be standard at level 1, so scale relative to that row.
        baseline = config.grades["standard"][0]
        target_dice = (
            sum(count_damage_dice(config, foe) for foe in foes)
            * _get_aura_growth_ratio(config, party)
            * scaling.damage
            / baseline.damage
        )
        health = scaling.health * scaling.count / (baseline.health * baseline.count)
        scaling = evolve(
            scaling, health=health, aim=scaling.aim - baseline.aim, guard=scaling.guard - baseline.guard
        )
    if level > 1:
        scaling = _adapt_scaling_to_party(config, scaling, party, level=level)
    aura_growth = _get_aura_growth_ratio(config, party)
    foes = [
        _scale_fixed_foe_amounts(foe, health_factor=scaling.health, aura_growth=aura_growth) for foe in foes
    ]
    return [_apply_foe_scaling(config, foe, scaling) for foe in _scale_foe_damage(config, foes, target_dice)]


def multiply_foe_strength(
    config: RulesConfig, foes: Sequence[Combatant], *, health: float, damage: float, aim: int
) -> list[Combatant]:
    scaling = ScalingRow(1, 1, damage, health=health, aim=aim, guard=0)
    target_dice = damage * sum(count_damage_dice(config, foe) for foe in foes)
    return [_apply_foe_scaling(config, foe, scaling) for foe in _scale_foe_damage(config, foes, target_dice)]


def _scale_fixed_foe_amounts(foe: Combatant, *, health_factor: float, aura_growth: float) -> Combatant:
    """Multiply healing, shields and `swarm` by `health_factor`, and retaliation by `aura_growth`.

    No amount is reduced. Armour and form resistances stay fixed, because weapon dice do not grow.
    """
    assert foe.monster
    health_factor = max(1, health_factor)
    trait_factors = {"swarm": health_factor, "spined": aura_growth, "vengeful": aura_growth}

    def scale_effects(effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
        return tuple(
            evolve(effect, amount=_scale_dice_by_flat_bonus(effect.amount, health_factor))
            if effect.verb == "heal" or (effect.verb == "status" and effect.status == "shielded")
            else effect
            for effect in effects
        )

    monster = evolve(
        foe.monster,
        traits={name: round(size * trait_factors.get(name, 1)) for name, size in foe.monster.traits.items()},
        abilities=tuple(
            evolve(ability, effects=scale_effects(ability.effects), if_empty=scale_effects(ability.if_empty))
            for ability in foe.monster.abilities
        ),
        phases=tuple(evolve(phase, effects=scale_effects(phase.effects)) for phase in foe.monster.phases),
    )
    return evolve(foe, monster=monster)


def _scale_dice_by_flat_bonus(amount: Amount, factor: float) -> Amount:
    """Return `amount` with a flat bonus that multiplies its mean by about `factor`."""
    return Amount(amount.dice, min(MAX_FLAT, amount.flat + round(amount.mean * (factor - 1))))


def _adapt_scaling_to_party(
    config: RulesConfig, scaling: ScalingRow, party: Sequence[Combatant], level: int
) -> ScalingRow:
    """Add `config.adaptation` times the lead of `party` over default growth to `guard` and `aim`."""
    leadership, knowledge, agility, power = config.attributes
    starting_sheet = CharacterSheet(leadership, knowledge, agility, power, keen="melee", range=0)
    typical_sheet = advance_sheet_to_level(config, starting_sheet, level)
    typical_scores = sorted(map(typical_sheet.scores.get_attribute_score, ATTRIBUTES), reverse=True)
    attack_bonus = fmean(
        mode.hit_modifier.value
        for hero in party
        if hero.loadout
        for mode in build_weapon_modes(config, get_sheet(hero), hero.loadout.weapon).values()
    )
    party_agility = fmean(get_sheet(hero).scores.agility for hero in party)
    return evolve(
        scaling,
        guard=scaling.guard + config.adaptation * (attack_bonus - fmean(typical_scores[:2])),
        aim=scaling.aim + config.adaptation * (party_agility - fmean(typical_scores)),
    )


def _scale_foe_damage(config: RulesConfig, foes: Sequence[Combatant], target_dice: float) -> list[Combatant]:
    """Scale all damage of `foes` proportionally, to a total of `target_dice`.

    Abilities are processed by descending use count, and each compensates for earlier rounding errors.
    """
    unscaled_damage = D6_MEAN * sum(count_damage_dice(config, foe) for foe in foes)
    remaining_budget = D6_MEAN * target_dice
    if abs(remaining_budget - unscaled_damage) < D6_MEAN / 4:
        return list(foes)
    fixed_damage = sum(_get_retaliation_damage(config, foe) for foe in foes)
    unscaled_damage, remaining_budget = unscaled_damage - fixed_damage, remaining_budget - fixed_damage
    abilities = [list(_get_foe_abilities(foe)) for foe in foes]
    slots = [
        (_count_budgeted_ability_uses(config, foe, index), foe_abilities, index)
        for foe, foe_abilities in zip(foes, abilities, strict=True)
        for index in range(len(foe_abilities))
    ]
    for use_count, foe_abilities, index in sorted(slots, key=lambda slot: -slot[0]):
        for effect_index, damage in _get_damage_amounts(foe_abilities[index]).items():
            ability = foe_abilities[index]
            scaled = _convert_mean_to_dice(max(1, damage.mean * remaining_budget / max(1, unscaled_damage)))
            unscaled_damage -= use_count * damage.mean
            remaining_budget -= use_count * scaled.mean
            effects = (
                evolve(effect, amount=scaled) if position == effect_index else effect
                for position, effect in enumerate(ability.effects)
            )
            foe_abilities[index] = evolve(
                ability, damage=scaled if effect_index is None else ability.damage, effects=tuple(effects)
            )
    return [
        evolve(foe, monster=evolve(foe.monster, abilities=tuple(foe_abilities))) if foe.monster else foe
        for foe, foe_abilities in zip(foes, abilities, strict=True)
    ]


def _apply_foe_scaling(config: RulesConfig, foe: Combatant, scaling: ScalingRow) -> Combatant:
    """Scale the stats of `foe`. Ferocity raises its mean attack bonus to a total gain of `aim`.

    `guard` raises agility only while a roll of 1 still fails to resist electricity.
    """
    block, monster = foe.stats, foe.monster
    assert isinstance(block, StatBlock)
    assert monster
    agility_gain = min(round(scaling.guard), max(0, config.resist - 2 - block.agility))
    attack_gains = [
        agility_gain if ability.roll == "agility" else 0
        for ability in monster.abilities
        if is_hostile_ability(ability)
    ]
    block = evolve(
        block,
        health=max(1, round(block.health * scaling.health)),
        agility=block.agility + agility_gain,
        ferocity=block.ferocity + round(scaling.aim - fmean(attack_gains or [0])),
    )
    return evolve(foe, stats=block)
