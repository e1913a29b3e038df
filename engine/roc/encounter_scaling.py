"""The encounter cost of foes, and their scaling to a level and a difficulty."""

from collections.abc import Sequence
from math import sqrt

from attrs import evolve

from engine.dice.amount import MAX_FLAT, Amount
from engine.model.abilities import get_damage_above_basic_attack
from engine.model.body_parts import Part
from engine.model.components import Combatant, Difficulty
from engine.roc.config import RulesConfig
from engine.roc.stats import StatBlock
from engine.setup.level_scaling import ScalingRow, compute_encounter_budget, interpolate_scaling_row_at_level

# At the baseline a threshold has a cost factor of 1. Each further point multiplies it by the factor.
BASELINE_DEFENSE, COST_FACTOR_PER_DEFENSE = 16, 1.09
BASELINE_ATTACK, COST_FACTOR_PER_ATTACK = 21, 1.08


def _get_stat_block(foe: Combatant) -> StatBlock:
    assert isinstance(foe.stats, StatBlock)
    return foe.stats


def estimate_damage_per_action(foe: Combatant) -> float:
    """Return the mean damage of one major action over a fight, weighted up for effects, area and reach."""
    block, abilities = _get_stat_block(foe), foe.monster.abilities if foe.monster else ()
    weighted_damages = [
        (ability.damage.mean + ability.hazard_damage + len(ability.effects) + len(ability.if_empty))
        * (1.4 if ability.radius and not ability.is_ground_targeted else 1)
        * (1.2 if ability.reach > 10 else 1)
        * COST_FACTOR_PER_ATTACK ** ((block.special if ability.roll else block.attack) - BASELINE_ATTACK)
        for ability in abilities
    ]
    surplus_damages = [surplus / 2 for surplus in get_damage_above_basic_attack(abilities, weighted_damages)]
    traits = foe.monster.traits if foe.monster else {}
    trait_damage = (sum(weighted_damages[:1]) * traits.get("quick", 0) + traits.get("vengeful", 0)) / 2
    return max(0.5, sum(weighted_damages[:1] + surplus_damages) + trait_damage)


def _get_part_health_fraction(part: Part) -> float:
    """Return the fraction that `part` adds to its body's health. An optional part counts for half."""
    return max(0, part.health_percent - part.wound_percent) / 100 * (1 if part.shields else 0.5)


def get_foe_budget_cost(foe: Combatant) -> float:
    """Return sqrt(effective health * damage per action), so that cost is linear in the number of foes."""
    block, traits = _get_stat_block(foe), foe.monster.traits if foe.monster else {}
    if block.cost:
        return block.cost
    effective_health = block.health * COST_FACTOR_PER_DEFENSE ** (block.defense - BASELINE_DEFENSE)
    swarm_bonus = 0.5 if "swarm" in traits else 0
    flying_bonus = 0.3 if "flying" in traits else 0
    form_bonus = 0.03 * (traits.get("bulletproof", 0) + traits.get("bladeproof", 0))
    effective_health *= 1 + 0.1 * traits.get("armoured", 0) + form_bonus + swarm_bonus + flying_bonus
    effective_health *= 1 + sum(map(_get_part_health_fraction, foe.monster.parts if foe.monster else ()))
    effective_health *= 1 + 0.1 * traits.get("guardian", 0)
    if foe.monster:
        effective_health *= 1.02 ** len(foe.monster.immunities) / 1.02 ** sum(foe.monster.weaknesses.values())
    return sqrt(effective_health * estimate_damage_per_action(foe))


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
    base_row = config.grades["standard"][0]
    if not fit_to_budget:
        scaling = _rebase_scaling_row(scaling, base_row, multiplier=scaling.count / base_row.count)
        return [_apply_foe_scaling(foe, scaling, config.speed_per_guard) for foe in foes]
    budget_ratio = compute_encounter_budget(config, party, difficulty) / sum(map(get_foe_budget_cost, foes))
    rebased_row = _rebase_scaling_row(scaling, base_row, multiplier=budget_ratio)
    scaling = evolve(scaling, health=scaling.health * budget_ratio, damage=scaling.damage * budget_ratio)
    return [
        _apply_foe_scaling(foe, rebased_row if _get_stat_block(foe).cost else scaling, config.speed_per_guard)
        for foe in foes
    ]


def multiply_foe_strength(
    foes: Sequence[Combatant], *, health: float, damage: float, aim: int
) -> list[Combatant]:
    scaling = ScalingRow(1, 1, damage, health=health, aim=aim, guard=0)
    return [_apply_foe_scaling(foe, scaling, speed_per_guard=0) for foe in foes]


def strengthen_foes_without_onslaught(config: RulesConfig, foes: Sequence[Combatant]) -> list[Combatant]:
    """Return `foes` with more damage and aim, except those whose `cost` marks them as already standard."""
    stronger_foes = multiply_foe_strength(
        foes, health=1, damage=config.damage_without_onslaught, aim=config.aim_without_onslaught
    )
    return [
        foe if _get_stat_block(foe).cost else stronger_foe
        for foe, stronger_foe in zip(foes, stronger_foes, strict=True)
    ]


def _rebase_scaling_row(row: ScalingRow, base_row: ScalingRow, multiplier: float) -> ScalingRow:
    """Return `row` for foes that are written at `base_row`, with health and damage times `multiplier`."""
    return ScalingRow(
        row.level,
        1,
        row.damage / base_row.damage * multiplier,
        health=row.health / base_row.health * multiplier,
        aim=row.aim - base_row.aim,
        guard=row.guard - base_row.guard,
    )


def _apply_foe_scaling(foe: Combatant, scaling: ScalingRow, speed_per_guard: float) -> Combatant:
    block, monster = _get_stat_block(foe), foe.monster
    attack_bonus, defense_bonus = round(scaling.aim), round(scaling.guard)
    assert monster
    block = evolve(
        block,
        health=max(1, round(block.health * scaling.health)),
        speed=block.speed + round(scaling.guard * speed_per_guard),
        defense=block.defense + defense_bonus,
        attack=block.attack + attack_bonus,
        special=block.special + attack_bonus,
    )
    abilities = tuple(
        evolve(ability, damage=Amount(0, min(MAX_FLAT, max(1, round(ability.damage.mean * scaling.damage)))))
        if ability.damage
        else ability
        for ability in monster.abilities
    )
    return evolve(foe, stats=block, monster=evolve(monster, abilities=abilities))
