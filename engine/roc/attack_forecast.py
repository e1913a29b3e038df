"""Computes and formats the expected damage of an attack."""

from functools import lru_cache

from engine.dice.amount import Amount
from engine.dice.rolls import Roll, format_percent
from engine.model.entities import EntityId
from engine.model.weapons import WeaponForm
from engine.roc.state import RocFightState
from engine.systems.damage_forecast import (
    DamageForecast,
    Mitigation,
    forecast_damage,
    get_damage_mitigation,
    get_damage_to_defeat,
)


def build_damage_amount(dice: int, flat: int, per_die: int, *, maximized: bool) -> Amount:
    return Amount(0, flat + dice * (6 + per_die)) if maximized else Amount(dice, flat + dice * per_die)


@lru_cache(maxsize=4096)
def _compute_tier_chances(
    extra_dice: int, advantage: int, net_threshold: int, tier_step: int
) -> tuple[float, ...]:
    roll = Roll(
        10,
        2,
        (),
        threshold=net_threshold,
        wins_ties=False,
        extra_dice=extra_dice,
        advantage=advantage,
        has_naturals=True,
    )
    return (*[roll.get_success_chance_by_margin(tier_step * tier) for tier in range(5)], 0.0)


@lru_cache(maxsize=65536)
def _compute_attack_forecast(
    roll_parameters: tuple[int, int, int, int],
    dice: int,
    flat: int,
    per_die: int,
    critical: int,
    mitigation: Mitigation,
    damage_to_defeat: int,
) -> DamageForecast:
    tier_chances = _compute_tier_chances(*roll_parameters)
    mean = effective_mean = defeat_chance = 0.0
    for tier in range(4):
        amounts = [build_damage_amount(dice + critical * tier, flat, per_die, maximized=False)]
        if tier >= 2:
            amounts.append(build_damage_amount(dice + critical * (tier - 1), flat, per_die, maximized=True))
        hit = forecast_damage((max(amounts, key=lambda amount: amount.mean),), mitigation, damage_to_defeat)
        tier_chance = tier_chances[tier] - tier_chances[tier + 1]
        mean += tier_chance * hit.mean
        effective_mean += tier_chance * hit.effective_mean
        defeat_chance += tier_chance * hit.defeat_chance
    return DamageForecast(
        mean + tier_chances[4] * damage_to_defeat,
        effective_mean + tier_chances[4] * damage_to_defeat,
        defeat_chance + tier_chances[4],
    )


def forecast_attack(
    fight: RocFightState,
    roll: Roll,
    target: EntityId,
    dice: int,
    flat: int,
    per_die: int = 0,
    form: WeaponForm | None = None,
) -> DamageForecast:
    """Return the expected damage of `roll`, misses included, if every tier pick is spent on damage."""
    roll_parameters = (roll.extra_dice, roll.advantage, roll.threshold - roll.bonus, fight.config.tier_step)
    critical = fight.stat_blocks[target].critical
    return _compute_attack_forecast(
        roll_parameters,
        dice,
        flat,
        per_die,
        critical,
        get_damage_mitigation(fight, target, form=form),
        get_damage_to_defeat(fight, target),
    )


def format_damage_forecast(damage: Amount, forecast: DamageForecast, *, is_part: bool) -> str:
    amount = str(damage) if damage.dice else f"flat {damage}"
    if forecast.defeat_chance >= 0.05:
        return f"{amount} {'break' if is_part else 'kill'} {format_percent(forecast.defeat_chance)}"
    is_certain = not damage.dice and forecast.mean == damage.flat
    return f"{damage} damage" if is_certain else f"{amount} avg {forecast.mean:.1f}"
