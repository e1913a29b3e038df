"""Selection of the Dust cartridges to spend with an action."""

from ai.tactics.effect_utility import (
    estimate_ability_utility,
    estimate_damage_utility,
    estimate_push_utility,
    estimate_status_utility,
)
from ai.tactics.evaluation import Evaluator, get_effective_health
from ai.tactics.intent_disruption import simulate_intent_disruption_utility
from ai.tactics.positioning import must_leave_square
from ai.tactics.threat_exposure import is_sheltering_on_platform
from engine.d6 import dust as cartridges
from engine.d6.attack import forecast_hit_damage
from engine.d6.character_action import UseDustAction
from engine.d6.dust import Cartridge, Cartridges
from engine.d6.dust_menus import build_barrier_cartridge
from engine.d6.dust_previews import get_cartridge_success_chance
from engine.d6.state import D6FightState
from engine.dice.amount import Amount
from engine.grid.bitboard import FEET_PER_SQUARE, Square, contains_square, dilate_mask
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.systems.damage_forecast import WeaponDamage
from engine.systems.dust_affinity import get_immunity_error, get_weakness_dice
from engine.systems.movement import get_push_direction

MIN_FIRE_UTILITY = 3.5  # minimum expected gain per cartridge, before the resource cost multiplier
MIN_CONTROL_UTILITY = 2.5
MAX_CARTRIDGES_SIMULATED = 2  # the candidates with the highest estimates are simulated


def count_spendable_cartridges(fight: D6FightState, evaluator: Evaluator, entity_id: EntityId) -> int:
    """Return how many cartridges `entity_id` may still spend under its orders and its `dust_reserve`.

    If `fight.conserves_dust`, it spends none until its side is losing.
    """
    order, count = fight.orders.get(entity_id), len(fight.loaded[entity_id]) + len(fight.carried[entity_id])
    if order and order.kind in ("save dust", "all out"):
        return count if order.kind == "all out" else 0
    if fight.conserves_dust and not evaluator.is_side_losing():
        return 0
    return max(0, count - fight.loadouts[entity_id].dust_reserve)


def select_fire_cartridges(
    fight: D6FightState,
    evaluator: Evaluator,
    entity_id: EntityId,
    target: EntityId,
    hits: tuple[WeaponDamage, ...],
    odds: float,
) -> tuple[Cartridges, float]:
    """Add fire to `hits[0]` while each cartridge gains at least its cost. Return them and the net gain."""
    if (not fight.is_monster(target) and not fight.aura[target]) or get_immunity_error(fight, target, "fire"):
        return (), 0
    cost = MIN_FIRE_UTILITY * evaluator.get_resource_cost_multiplier(entity_id)
    count, base_dice = 0, hits[0].dice + get_weakness_dice(fight, target, "fire")
    base_utility = utility = evaluator.estimate_damage_forecast_utility(
        entity_id, target, forecast_hit_damage(fight, hits, target)
    )
    max_count = min(
        fight.loaded[entity_id].count("fire"), count_spendable_cartridges(fight, evaluator, entity_id)
    )
    while count < max_count:
        boosted_hits = (hits[0]._replace(dice=base_dice + (count + 1) * fight.config.fire_dice), *hits[1:])
        boosted_utility = evaluator.estimate_damage_forecast_utility(
            entity_id, target, forecast_hit_damage(fight, boosted_hits, target)
        )
        if odds * (boosted_utility - utility) < cost:
            break
        count, utility = count + 1, boosted_utility
    return (Cartridge("fire", target),) * count, odds * (utility - base_utility) - count * cost / 2


def _estimate_enemy_survival_chance(fight: D6FightState, evaluator: Evaluator, enemy: EntityId) -> float:
    """Estimate the probability that `enemy` survives the team's remaining actions in this turn."""
    damage_per_round = evaluator.estimates.damage_per_round
    pending_damage = (
        sum([damage_per_round[ally] * fight.count_actions_left(ally) for ally in fight.ready_entities])
        / fight.config.actions
    )
    is_priority_target = (
        max(
            evaluator.enemies,
            key=lambda candidate: evaluator.get_target_priority(fight.ready_entities[0], candidate),
        )
        == enemy
    )
    return 0.2 if is_priority_target and get_effective_health(fight, enemy) < pending_damage * 0.9 else 1.0


def _estimate_targeted_cartridge_utility(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, cartridge: Cartridge, target: EntityId
) -> float:
    if custom_dust := fight.config.dust.get(cartridge.kind):
        return estimate_ability_utility(
            evaluator, entity_id, Ability(effects=custom_dust.effects), victims=(target,)
        )
    if cartridge.kind != "wind":
        return estimate_status_utility(
            evaluator, entity_id, target, status="stunned" if cartridge.kind == "electricity" else "held"
        )
    victims = cartridges.list_wind_targets(fight, entity_id, target)
    if any(victim in evaluator.allies for victim in victims):
        return 0
    return sum(
        estimate_push_utility(
            evaluator,
            entity_id,
            victim,
            step=get_push_direction(fight, entity_id, victim),
            feet=fight.config.wind_push,
        )
        for victim in victims
    )


def _estimate_weakness_utility(
    evaluator: Evaluator, entity_id: EntityId, enemy: EntityId, kind: str
) -> float:
    dice = get_weakness_dice(evaluator.fight, enemy, kind)
    return estimate_damage_utility(evaluator, entity_id, enemy, amount=Amount(dice)) if dice else 0


def _list_melee_threats(fight: D6FightState, evaluator: Evaluator) -> list[tuple[EntityId, EntityId]]:
    """Return `(ally, foe)` for each melee intent of a foe that is neither flying nor stunned."""
    return [
        (intent.target, foe)
        for foe, intent in fight.intents.items()
        if intent.ability is not None
        and intent.aim_square is None
        and intent.target in evaluator.allies
        and fight.monsters[foe].abilities[intent.ability].reach <= FEET_PER_SQUARE
        and fight.statuses[foe].keys().isdisjoint(("flying", "stunned"))
    ]


def _list_terrain_cartridges(
    fight: D6FightState, evaluator: Evaluator, entity_id: EntityId, origin: Square
) -> list[tuple[float, Cartridge]]:
    loaded, candidates = fight.loaded[entity_id], []
    for ally, foe in _list_melee_threats(fight, evaluator):
        prevented_damage = (
            evaluator.estimate_incoming_damage(ally)
            * evaluator.get_ally_aura_point_value(entity_id, ally)
            * _estimate_enemy_survival_chance(fight, evaluator, foe)
        )
        is_stationary = (
            ally == entity_id or not fight.count_actions_left(ally) or ally not in fight.ready_entities
        )
        if (
            "hard-light" in loaded
            and (is_stationary or fight.weapon_modes.get(ally) == "ranged")
            and not is_sheltering_on_platform(fight, ally)
            and not must_leave_square(evaluator, ally)
        ):
            candidates.append(
                (
                    prevented_damage * 0.6,
                    Cartridge("hard-light", square=origin if ally == entity_id else fight.at[ally]),
                )
            )
        if (
            "ice" in loaded
            and fight.get_entity_distance(ally, foe) >= 5
            and "burrowing" not in fight.statuses[foe]
        ):
            barrier = build_barrier_cartridge(fight, foe, ally)
            barrier_area = dilate_mask(cartridges.get_barrier_squares(fight, barrier, origin))
            # A barrier next to the foe and not adjacent to any ally obstructs only the foe.
            if not any(contains_square(barrier_area, fight.at[teammate]) for teammate in evaluator.allies):
                candidates.append(
                    (min(prevented_damage, evaluator.estimate_enemy_turn_value(foe)) * 0.6, barrier)
                )
    return candidates


def _simulate_cartridge_utility(
    fight: D6FightState,
    evaluator: Evaluator,
    entity_id: EntityId,
    origin: Square,
    cartridge: Cartridge,
    estimate: float,
) -> float:
    """Simulate a cartridge whose utility depends on the terrain. Return `estimate` for any other."""
    if cartridge.target is None:
        foes = [foe for _, foe in _list_melee_threats(fight, evaluator)]
    else:
        foes = (
            cartridges.list_wind_targets(fight, entity_id, cartridge.target)
            if cartridge.kind == "wind"
            else [cartridge.target]
        )
    is_terrain_independent = cartridge.kind == "electricity" or cartridge.kind in fight.config.dust
    if is_terrain_independent or not all(fight.is_monster(foe) for foe in foes):
        return estimate
    dust_action = UseDustAction(
        entity_id, approach_square=None if origin == fight.at[entity_id] else origin, dust=(cartridge,)
    )
    return simulate_intent_disruption_utility(evaluator, dust_action, foes) * get_cartridge_success_chance(
        fight, entity_id, cartridge
    )


def select_crowd_control_cartridge(
    fight: D6FightState,
    evaluator: Evaluator,
    entity_id: EntityId,
    origin: Square,
    declared_cartridges: Cartridges = (),
) -> tuple[Cartridges, float, EntityId | None]:
    """Return the best control cartridge (or none), its net gain and its target.

    The targets and terrain effects of teammates' `declared_cartridges` are not repeated.
    """
    loaded, candidates = fight.loaded[entity_id], []
    covered_targets = {cartridge.target for cartridge in declared_cartridges if cartridge.kind != "fire"}
    for kind in ("electricity", "gravity", "wind", *fight.config.dust):
        for enemy in evaluator.enemies if kind in loaded else ():
            if enemy not in covered_targets:
                cartridge = Cartridge(kind, enemy)
                if utility := _estimate_targeted_cartridge_utility(
                    fight, evaluator, entity_id, cartridge=cartridge, target=enemy
                ) + _estimate_weakness_utility(evaluator, entity_id, enemy, kind):
                    candidates.append(
                        (utility * get_cartridge_success_chance(fight, entity_id, cartridge), cartridge)
                    )
    cost = MIN_CONTROL_UTILITY * evaluator.get_resource_cost_multiplier(entity_id)
    candidates = [
        (utility * _estimate_enemy_survival_chance(fight, evaluator, cartridge.target or 0), cartridge)
        for utility, cartridge in candidates
        if utility > cost
    ]
    # Barriers and platforms wait for the team's last actions, so that they do not block its attacks.
    is_last_action = all(fight.count_actions_left(ally) <= 1 for ally in fight.ready_entities)
    if (
        is_last_action
        and ("ice" in loaded or "hard-light" in loaded)
        and all(cartridge.square is None for cartridge in declared_cartridges)
    ):
        candidates += _list_terrain_cartridges(fight, evaluator, entity_id, origin=origin)
    for utility, cartridge in sorted(candidates, key=lambda candidate: -candidate[0])[
        :MAX_CARTRIDGES_SIMULATED
    ]:
        if utility > cost and not cartridges.get_dust_use_error(fight, entity_id, origin, dust=(cartridge,)):
            utility = min(
                utility * 1.5,
                _simulate_cartridge_utility(
                    fight, evaluator, entity_id, origin=origin, cartridge=cartridge, estimate=utility
                ),
            )
            if utility > cost:
                return (cartridge,), utility - cost / 2, cartridge.target
    return (), 0, None
