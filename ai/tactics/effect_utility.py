"""Utility estimates for ability effects, shared by all users and both rulesets."""

from collections.abc import Sequence

from attrs import evolve

from ai.tactics import semblance_utility
from ai.tactics.evaluation import Evaluator, get_effective_health
from ai.tactics.objectives import is_protected_by_objective
from engine.dice.amount import Amount
from engine.model.abilities import Ability, Effect, Reaction
from engine.model.entities import EntityId
from engine.model.statuses import TRAITS
from engine.systems import aura_sharing, semblance_constructs, teleports
from engine.systems.armed_reactions import find_armed_reaction
from engine.systems.damage import get_healable_amount
from engine.systems.damage_forecast import forecast_damage, get_damage_mitigation, get_damage_to_defeat
from engine.systems.effects import list_cleansable_statuses, list_summonable_entities
from engine.systems.movement import compute_push_result, get_push_direction
from engine.systems.targeting import list_ability_targets, list_affected_entities

# The fraction of an enemy's next turn that a status cancels.
_TURN_FRACTION_CANCELLED = frozendict(
    {
        "stunned": 1.0,
        "staggered": 0.3,
        "blinded": 0.35,
        "disarmed": 0.55,
        "charmed": 0.2,
        "confused": 0.2,
        "jinxed": 0.3,
    }
)
# The fraction of its own damage per round that a status which it inflicts on itself costs an entity.
_DRAWBACK_COSTS = frozendict(
    {"held": 0.15, "weakened": 0.3, "jinxed": 0.4, "staggered": 0.5, "confused": 0.1}
)


def estimate_damage_utility(
    evaluator: Evaluator, user: EntityId, victim: EntityId, amount: Amount, *, is_area: bool = False
) -> float:
    """Return the utility of dealing `amount` to `victim`, which is negative for an ally."""
    fight = evaluator.fight
    if victim in evaluator.allies:
        return -2 * amount.mean * evaluator.get_ally_aura_point_value(user, victim)
    if not get_damage_to_defeat(fight, victim):  # any hit ends it
        return get_effective_health(fight, victim) + evaluator.estimate_enemy_turn_value(victim)
    forecast = forecast_damage(
        (amount,), get_damage_mitigation(fight, victim, is_area=is_area), get_damage_to_defeat(fight, victim)
    )
    return evaluator.estimate_damage_forecast_utility(user, victim, forecast)


def estimate_status_utility(
    evaluator: Evaluator, user: EntityId, target: EntityId, status: str, amount: float = 0
) -> float:
    """Return the utility of applying `status` to `target`, or 0 if it is already present."""
    fight = evaluator.fight
    statuses = fight.statuses[target]
    if status in statuses or (status == "stunned" and "wary" in statuses):
        return 0
    if target in evaluator.allies:
        return _estimate_buff_utility(evaluator, user, target, status=status, amount=amount)
    guile, damage_per_round = fight.profiles[user].temperament.guile, evaluator.estimates.damage_per_round
    if status in ("weakened", "grounded"):
        if status == "grounded" and not fight.is_flying(target):
            return 0
        pending_damage = sum(
            [damage_per_round[ally] for ally in evaluator.allies if ally in fight.ready_entities]
        )
        return (
            guile
            * min(pending_damage, get_effective_health(fight, target))
            * (0.35 if "armoured" in statuses else 0.15)
        )
    if status == "held":
        return (
            guile
            * evaluator.estimate_enemy_turn_value(target)
            * (0.1 if evaluator.has_ally_in_enemy_reach(target) else 0.8)
        )
    intent = fight.intents.get(target)
    cancelled_fraction = (
        0.6 if status == "confused" and intent and intent.ability else _TURN_FRACTION_CANCELLED.get(status, 0)
    )
    return guile * evaluator.estimate_enemy_turn_value(target) * cancelled_fraction


def _estimate_buff_utility(
    evaluator: Evaluator, user: EntityId, target: EntityId, status: str, amount: float
) -> float:
    fight, damage_per_round = evaluator.fight, evaluator.estimates.damage_per_round[target]
    if status in ("inspired", "frenzied"):
        return damage_per_round * (0.15 if fight.is_character(target) else 0.3)
    if status == "swift":
        is_distant = all(fight.get_entity_distance(target, enemy) > 8 for enemy in evaluator.enemies)
        approach_utility = damage_per_round * 0.5 if is_distant else 0
        avoided_damage = evaluator.estimate_incoming_damage(target) * 0.3
        return approach_utility + avoided_damage * evaluator.get_ally_aura_point_value(user, target)
    incoming = evaluator.estimate_incoming_damage(target)
    prevented_damage = {
        "shielded": min(amount, incoming * 1.3),
        "cover": incoming * 0.35,
        "hidden": incoming * 0.5,
    }
    return prevented_damage.get(
        status, incoming * 0.2 if status == "armoured" else -damage_per_round
    ) * evaluator.get_ally_aura_point_value(user, target)


def estimate_push_utility(
    evaluator: Evaluator, user: EntityId, target: EntityId, step: int, feet: int
) -> float:
    fight = evaluator.fight
    push = compute_push_result(fight, target, step, feet=feet)
    value = (
        estimate_damage_utility(evaluator, user, target, amount=Amount(push.fall_feet // 10), is_area=True)
        if push.fall_feet >= 10
        else 0
    )
    if target in evaluator.allies:
        return value - evaluator.estimates.damage_per_round[target]
    if push.fell_into_gap:
        return value + evaluator.estimate_enemy_turn_value(target) * 0.6
    if push.destination == fight.at[target] or evaluator.get_basic_attack_reach(target) != 1:
        return value
    distance = min(fight.get_entity_distance(target, ally, push.destination) for ally in evaluator.allies)
    return value + evaluator.estimate_enemy_turn_value(target) * (0.7 if distance > 7 else 0.1)


def estimate_effect_utility(
    evaluator: Evaluator, user: EntityId, effect: Effect, target: EntityId, *, is_area: bool
) -> float:
    fight, mean_amount = evaluator.fight, effect.amount.mean
    match effect.verb:
        case "deal" | "puppet":
            return estimate_damage_utility(evaluator, user, target, amount=effect.amount, is_area=is_area)
        case "status":
            return _estimate_status_effect_utility(evaluator, user, effect, target)
        case "heal":
            return (
                min(mean_amount, get_healable_amount(fight, target))
                * evaluator.get_ally_aura_point_value(user, target)
                if target in evaluator.allies
                else 0
            )
        case "cleanse" if list_cleansable_statuses(fight, target):
            return evaluator.estimates.damage_per_round[target] * 0.6
        case "push":
            return estimate_push_utility(
                evaluator, user, target, step=get_push_direction(fight, user, target), feet=int(mean_amount)
            )
        case "pull" if target in evaluator.enemies and evaluator.get_basic_attack_reach(target) > 1:
            return 0.3 * evaluator.estimate_enemy_turn_value(target)
        case "swap":
            return _estimate_position_swap_utility(evaluator, user, target)
        case "strike":
            return min(
                mean_amount * evaluator.estimates.damage_per_round[user] / 2,
                get_effective_health(fight, target),
            ) * evaluator.get_target_priority(user, target)
        case "summon":
            return 2 * sum(
                [
                    evaluator.estimates.damage_per_round[summon]
                    for summon in list_summonable_entities(fight, user)[: int(mean_amount) or 1]
                ]
            )
    return _estimate_semblance_effect_utility(evaluator, user, effect, target)


def _estimate_status_effect_utility(
    evaluator: Evaluator, user: EntityId, effect: Effect, target: EntityId
) -> float:
    is_ally = target in evaluator.allies
    if (
        is_ally
        and effect.status in semblance_utility.TIMED_BUFFS
        and (effect.status not in TRAITS or evaluator.fight.is_character(target))
    ):
        return semblance_utility.estimate_timed_buff_utility(evaluator, user, effect, target)
    if not is_ally and effect.status == "jinxed":
        return semblance_utility.estimate_jinx_utility(evaluator, effect, target)
    if is_ally and effect.status == "steady" and evaluator.fight.is_character(target):
        return 0
    if target == user and effect.status in _DRAWBACK_COSTS:
        return -_DRAWBACK_COSTS[effect.status] * evaluator.estimates.damage_per_round[user]
    utility = estimate_status_utility(
        evaluator, user, target, status=effect.status or "", amount=effect.amount.mean
    )
    return utility * (1 + 0.5 * effect.extra_rounds)


def _estimate_semblance_effect_utility(
    evaluator: Evaluator, user: EntityId, effect: Effect, target: EntityId
) -> float:
    fight = evaluator.fight
    match effect.verb:
        case "decoy":
            return semblance_utility.estimate_decoy_utility(evaluator, user, effect, target)
        case "conjure":
            return _estimate_spirit_utility(evaluator, user, effect, target)
        case "glyph":
            return _estimate_glyph_utility(evaluator, user, effect, target)
        case "platform":
            return semblance_utility.estimate_platform_utility(evaluator, user, target)
        case "teleport" | "blink" | "fetch":
            return semblance_utility.estimate_teleport_utility(evaluator, user, effect, target)
        case "gather":
            gathered = teleports.list_entities_pulled_by_gather(fight, target, effect.amount.flat)
            return sum([0.2 * evaluator.estimate_enemy_turn_value(enemy) for enemy in gathered])
        case "lend":
            return semblance_utility.estimate_aura_lending_utility(evaluator, user, effect, target)
        case "strain":
            loss = aura_sharing.get_aura_spendable_without_break(fight, target, effect.amount.flat)
            return (
                -loss * evaluator.get_ally_aura_point_value(user, target)
                if target in evaluator.allies
                else loss
            )
        case "copy":
            return _estimate_semblance_copy_utility(evaluator, user, target)
    return 0


def _estimate_spirit_utility(evaluator: Evaluator, user: EntityId, effect: Effect, target: EntityId) -> float:
    """Return the utility of a spirit's attacks. If `user` has a spirit, only the immediate one counts."""
    enemy = (
        target
        if target in evaluator.enemies
        else semblance_utility.find_likely_reaction_target(evaluator, target, 0)
    )
    if enemy is None:
        return 0
    utility = estimate_damage_utility(evaluator, user, enemy, amount=effect.amount) if effect.amount else 0
    if effect.status:
        utility += estimate_status_utility(evaluator, user, enemy, status=effect.status)
    if semblance_constructs.list_constructs(evaluator.fight, user, "spirit"):
        return utility
    rounds = semblance_utility.estimate_effect_duration_rounds(evaluator, effect)
    return utility * min(rounds + 0.5, semblance_utility.estimate_rounds_left(evaluator))


def _estimate_glyph_utility(evaluator: Evaluator, user: EntityId, effect: Effect, target: EntityId) -> float:
    """Return the utility of the status on those under the glyph. Only a hostile one gains by lasting."""
    fight, status_effect = evaluator.fight, evolve(effect, verb="status", lasts="round", extra_rounds=0)
    utility = sum(
        [
            _estimate_status_effect_utility(evaluator, user, status_effect, entity_id)
            for entity_id in semblance_constructs.list_glyph_targets(fight, user, effect, fight.at[target])
        ]
    )
    if semblance_constructs.is_beneficial_glyph(effect):
        return utility  # allies rarely stay on a glyph
    return utility * (0.4 + 0.6 * semblance_utility.estimate_effect_duration_rounds(evaluator, effect))


def _estimate_semblance_copy_utility(evaluator: Evaluator, user: EntityId, target: EntityId) -> float:
    """Return the utility of the best use of the ability that `user` would copy from `target`."""
    fight = evaluator.fight
    ability = aura_sharing.find_copyable_ability(fight, user, target)
    if ability is None or "copying" in fight.statuses[user]:
        return 0
    utilities = [
        estimate_ability_utility(
            evaluator,
            user,
            ability,
            victims=list_affected_entities(fight, user, fight.at[user], ability=ability, target=candidate),
        )
        for candidate in list_ability_targets(fight, user, ability)
    ]
    return 0.6 * max(utilities, default=0)


def _estimate_reaction_utility(evaluator: Evaluator, bearer: EntityId, reaction: Reaction) -> float:
    """Return the utility of arming `reaction`: that of its likely use, times the chance of its trigger."""
    fight, ability = evaluator.fight, reaction.build_ability()
    target = (
        semblance_utility.find_likely_reaction_target(evaluator, bearer, reaction.reach)
        if reaction.target == "foe"
        else bearer
    )
    if target is None or bearer not in evaluator.allies or find_armed_reaction(fight, bearer, reaction):
        return 0
    if any(effect.verb == "copy" for effect in reaction.effects):
        return 0  # the estimate of a copy could recurse into this one
    chance = semblance_utility.estimate_trigger_chance(evaluator, bearer, reaction.trigger)
    rounds = semblance_utility.estimate_rounds_left(evaluator) if reaction.lasts == "fight" else 1.2
    use_count = min(chance * rounds, reaction.uses or rounds)
    victims = list_affected_entities(fight, bearer, fight.at[bearer], ability=ability, target=target)
    return 0.85 * use_count * estimate_ability_utility(evaluator, bearer, ability, victims=victims)


def _estimate_position_swap_utility(evaluator: Evaluator, user: EntityId, target: EntityId) -> float:
    fight = evaluator.fight
    if target not in evaluator.allies:
        wards = [ally for ally in evaluator.allies if is_protected_by_objective(fight, ally)]
        if any(
            fight.get_entity_distance(ward, user) < fight.get_entity_distance(ward, target) for ward in wards
        ):
            return -evaluator.estimate_enemy_turn_value(target)
        return 0.2 * evaluator.estimate_enemy_turn_value(target)
    return (
        0.5
        * evaluator.estimate_incoming_damage(target)
        * max(
            0,
            evaluator.get_ally_aura_point_value(user, target)
            - evaluator.get_ally_aura_point_value(user, user),
        )
    )


def estimate_ability_utility(
    evaluator: Evaluator, user: EntityId, ability: Ability, victims: Sequence[EntityId]
) -> float:
    """Return the utility of `ability`, assuming that it hits all `victims`."""
    value, is_area = 0.0, ability.radius > 0
    if ability.damage:
        for victim in victims:
            value += estimate_damage_utility(evaluator, user, victim, amount=ability.damage, is_area=is_area)
    for effect in ability.effects:
        for target in (user,) if effect.on == "user" or effect.verb == "summon" else victims:
            value += estimate_effect_utility(evaluator, user, effect, target=target, is_area=is_area)
    if ability.reaction:
        value += sum([_estimate_reaction_utility(evaluator, bearer, ability.reaction) for bearer in victims])
    return value
