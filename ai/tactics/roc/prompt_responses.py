"""Scores answers to prompts that interrupt an action: tiers, defenses, reactions and empowering."""

from ai.ideas import Idea, Motive, best
from ai.tactics import motives, positioning
from ai.tactics.evaluation import Evaluator, get_effective_health
from ai.tactics.roc import attacks, resource_utility
from ai.tactics.threat_exposure import moves_enemy_toward_ward
from engine.dice.amount import Amount
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.actions import Action, Prompt
from engine.model.entities import EntityId
from engine.offers import simulate_action_success
from engine.roc import cool
from engine.roc.attack import AttackAction, select_strongest_attack
from engine.roc.attack_resolution import TIER_STATUSES, AttackResolution, PickTierAction, TierPrompt
from engine.roc.defense import AbsorbDamageAction, DefendAction, DefensePrompt, ResistPrompt
from engine.roc.defense_reaction import ReactAction, ReactionPrompt
from engine.roc.empower import EmpowerAction, EmpowerPrompt
from engine.roc.equipment import RecoverWeaponAction
from engine.roc.movement import MoveAction
from engine.roc.reachability import get_move_destination_squares
from engine.roc.state import RocFightState
from engine.roc.warp_dust import WarpPrompt
from engine.systems.damage_forecast import forecast_damage, get_damage_mitigation
from engine.systems.targeting import find_closest_entity

BEST_TIER = Motive("the pick that sets {target} back most")
BEST_DEFENSE = Motive("the best odds for what it costs")
COUNTER = Motive("a free attack on {target}", "attack")
NO_BETTER_REACTION = Motive("nothing better is open")
SPEND_AURA = Motive("a point of Aura may save the action", "semblance")
KEEP_AURA = Motive("the Aura is worth more")
SMALLER_LOSS = Motive("the lesser loss")
BETTER_POSITION = Motive("it leaves them better placed")


def _estimate_hit_utility(fight: RocFightState, evaluator: Evaluator, resolution: AttackResolution) -> float:
    entity_id, victims = resolution.actor, resolution.list_targets(fight)
    value = (
        resource_utility.estimate_cool_utility(fight, evaluator)
        if victims[1:] and cool.can_earn_cool(fight, entity_id, "crossfire")
        else 0
    )
    for victim in victims:
        forecast = resolution.forecast_damage(fight, victim)
        value += evaluator.estimate_damage_forecast_utility(entity_id, victim, forecast)
        if forecast.defeat_chance < 1 and (
            statuses := [TIER_STATUSES[pick] for pick in resolution.picks if pick in TIER_STATUSES]
        ):
            status_utility = sum(
                [
                    resource_utility.estimate_debuff_utility(
                        fight, evaluator, entity_id, foe=victim, status=status
                    )
                    for status in statuses
                ]
            )
            if status_utility:
                status_utility += resource_utility.estimate_tandem_setup_utility(
                    fight, evaluator, entity_id, foe=victim
                )
            value += (1 - forecast.defeat_chance) * status_utility
    return value


def _list_tier_pick_ideas(fight: RocFightState, evaluator: Evaluator, prompt: TierPrompt) -> list[Idea]:
    """Score each legal pick, assuming that the remaining picks add damage."""
    resolution, ideas = prompt.resolution, []
    remaining_pick_count = resolution.count_earned_tier_picks(fight) - len(resolution.picks) - 1
    picks, statuses = prompt.list_legal_tier_picks(fight), fight.statuses[resolution.target]
    is_single_target = len(resolution.list_targets(fight)) == 1
    useful_picks = [pick for pick in picks if not (is_single_target and TIER_STATUSES.get(pick) in statuses)]
    for pick in useful_picks or picks:
        completed_resolution = resolution.add_tier_picks(pick)
        for _ in range(remaining_pick_count):
            completed_resolution = completed_resolution.add_tier_picks(
                "critical" if completed_resolution.get_tier_pick_error(fight, "maximize") else "maximize"
            )
        utility = _estimate_hit_utility(fight, evaluator, completed_resolution)
        ideas.append(
            Idea(PickTierAction(prompt.actor, pick), utility, BEST_TIER, target_id=resolution.target)
        )
    return ideas


def _list_defense_ideas(fight: RocFightState, evaluator: Evaluator, prompt: DefensePrompt) -> list[Idea]:
    entity_id, attack, rules_config, ideas = prompt.actor, prompt.attack, fight.config, []
    sheet, aura, damage = fight.sheets[entity_id], fight.aura[entity_id], attack.get_damage(fight)
    aura_value = evaluator.exchange_rate * (1.3 - 0.6 * evaluator.get_health_fraction(entity_id))
    loss = (
        (damage + len(attack.ability.effects))
        * aura_value
        * (2 if damage >= get_effective_health(fight, entity_id) else 1)
    )
    is_adjacent = attack.foe in fight.at and fight.get_entity_distance(entity_id, attack.foe) == 1
    counter_attributes = [*rules_config.styles[sheet.melee]] if is_adjacent else []
    if fight.capacity[entity_id] > 0:
        counter_attributes += rules_config.styles[sheet.ranged]
    counter_utility = evaluator.estimates.damage_per_round[entity_id] / 2 * (1 + 0.4 * fight.cool)
    for defense in attack.list_legal_defenses(fight):
        costs = [0.0]
        if defense == "dust":
            capacity_cost = resource_utility.estimate_capacity_cost(
                fight, evaluator, entity_id
            ) * evaluator.get_resource_cost_multiplier(entity_id)
            costs = (
                [capacity_cost, 2 * capacity_cost][: fight.capacity[entity_id]]
                if evaluator.may_spend_dust(entity_id)
                else []
            )
        elif defense == "semblance" and aura > 1:
            costs.append(aura_value * max(1, evaluator.get_resource_cost_multiplier(entity_id) / 2))
        for enhancement_count, cost in enumerate(costs):
            action = DefendAction(entity_id, defense, bool(enhancement_count))
            roll = action.build_roll(fight, attack)
            parry_bonus = rules_config.parry if defense == "parry" else 0
            absorb_utility = 0.0
            if defense == "resist" and _should_absorb_with_health(fight, evaluator, entity_id, damage=damage):
                absorb_utility = (damage - 1) * aura_value * 0.7
            value = roll.chance * (loss + parry_bonus) + (1 - roll.chance) * absorb_utility - cost
            if rules_config.defenses[defense][0] in counter_attributes:
                value += roll.get_success_chance_by_margin(rules_config.counter) * (
                    counter_utility - parry_bonus
                )
            ideas.append(Idea(action, value, BEST_DEFENSE))
    return ideas


def _should_absorb_with_health(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, damage: int
) -> bool:
    """Return whether to absorb `damage` with health, which is conserved if more fights follow."""
    if fight.statuses[entity_id]:
        mitigated = forecast_damage(
            (Amount(0, damage),), get_damage_mitigation(fight, entity_id), damage
        ).mean
        damage = int(mitigated) - fight.get_status_amount(entity_id, "shielded")
    return (
        fight.aura[entity_id] > 0
        and fight.health[entity_id] > 1
        and damage > 1
        and (damage >= fight.aura[entity_id] or (damage > 2 and fight.health[entity_id] > 2))
        and evaluator.get_resource_cost_multiplier(entity_id) < 2
    )


def _list_reaction_ideas(fight: RocFightState, evaluator: Evaluator, prompt: ReactionPrompt) -> list[Idea]:
    entity_id = prompt.actor
    parry_bonus = fight.config.parry if prompt.defense_type == "parry" else 0
    ideas = [Idea(ReactAction(entity_id), parry_bonus + 0.1, NO_BETTER_REACTION)]
    if prompt.can_counter:
        capacity_cost = resource_utility.estimate_capacity_cost(fight, evaluator, entity_id)
        nearest = find_closest_entity(fight, fight.at[entity_id], evaluator.enemies)
        for foe in dict.fromkeys((prompt.foe, nearest)):
            if attack_ideas := [
                attacks.score_attack(fight, evaluator, attack, capacity_cost=capacity_cost)
                for attack in prompt.list_counterattacks(fight, foe)
            ]:
                best_idea = best(attack_ideas)
                assert isinstance(best_idea.action, AttackAction)
                ideas.append(
                    Idea(ReactAction(entity_id, best_idea.action), best_idea.score, COUNTER, target_id=foe)
                )
    if "disarmed" in fight.statuses[entity_id] and prompt.is_legal_reaction(
        fight, RecoverWeaponAction(entity_id)
    ):
        ideas.append(Idea(ReactAction(entity_id, RecoverWeaponAction(entity_id)), 3, NO_BETTER_REACTION))
    if best(ideas).score < 3 and (
        move_idea := positioning.propose_reposition(
            evaluator,
            entity_id,
            get_move_destination_squares(fight, entity_id),
            preferred_range_feet=FEET_PER_SQUARE,
            is_idle=False,
        )
    ):
        assert isinstance(move_idea.action, MoveAction)
        ideas.append(
            Idea(
                ReactAction(entity_id, move_idea.action),
                move_idea.score,
                move_idea.motive,
                target_id=move_idea.target_id,
            )
        )
    return ideas


def _list_empower_ideas(fight: RocFightState, evaluator: Evaluator, prompt: EmpowerPrompt) -> list[Idea]:
    entity_id = prompt.actor
    gain = (
        evaluator.estimates.damage_per_round[entity_id]
        * (0.25 if prompt.result.success else 0.6)
        * (1 + 0.4 * fight.cool)
    )
    cost = (
        evaluator.get_ally_aura_point_value(entity_id, entity_id)
        * evaluator.get_resource_cost_multiplier(entity_id) ** 0.5
        * (9 if fight.aura[entity_id] == 1 else 1)
    )
    return [
        Idea(EmpowerAction(entity_id, spends_aura=False), 0, KEEP_AURA),
        Idea(
            EmpowerAction(entity_id, spends_aura=True),
            gain * prompt.get_empower_improvement_chance(fight) - cost,
            SPEND_AURA,
        ),
    ]


def _does_swap_endanger_ward(fight: RocFightState, action: Action) -> bool:
    return fight.objective.protected_entity is not None and moves_enemy_toward_ward(
        fight, simulate_action_success(fight, action), action.actor
    )


def list_prompt_response_ideas(fight: RocFightState, evaluator: Evaluator) -> list[Idea]:
    match prompt := fight.stack[-1]:
        case DefensePrompt():
            return _list_defense_ideas(fight, evaluator, prompt)
        case TierPrompt():
            return _list_tier_pick_ideas(fight, evaluator, prompt)
        case ReactionPrompt():
            return _list_reaction_ideas(fight, evaluator, prompt)
        case EmpowerPrompt():
            return _list_empower_ideas(fight, evaluator, prompt)
        case ResistPrompt():
            should_brace = _should_absorb_with_health(
                fight, evaluator, prompt.actor, damage=prompt.attack.get_damage(fight)
            )
            return [
                Idea(
                    AbsorbDamageAction(prompt.actor, costs_health),
                    float(costs_health == should_brace),
                    SMALLER_LOSS,
                )
                for costs_health in ((False, True) if should_brace else (False,))
            ]
        case WarpPrompt():  # a swap puts the foe among the allies, which helps only if it is ranged
            is_ranged = evaluator.get_basic_attack_reach(prompt.target) > 2
            return [
                Idea(action, float(action.swaps == is_ranged), BETTER_POSITION)
                for action in prompt.list_legal_actions(fight)
                if not (action.swaps and _does_swap_endanger_ward(fight, action))
            ]
    assert isinstance(prompt, Prompt)
    return [Idea(prompt.get_default_action(fight), 0, motives.END_TURN)]


def choose_basic_prompt_response(fight: RocFightState) -> Action:
    """Choose the likeliest free defense, the most damaging tier, or a counterattack if one is legal."""
    prompt = fight.stack[-1]
    assert isinstance(prompt, Prompt)
    entity_id = prompt.actor
    if isinstance(prompt, TierPrompt):
        resolution = prompt.resolution
        return PickTierAction(
            entity_id,
            max(
                prompt.list_legal_tier_picks(fight),
                key=lambda pick: (
                    resolution.add_tier_picks(pick).forecast_damage(fight, resolution.target).effective_mean
                ),
            ),
        )
    if isinstance(prompt, ReactionPrompt) and (
        counterattacks := prompt.list_counterattacks(fight, prompt.foe)
    ):
        return ReactAction(entity_id, select_strongest_attack(fight, counterattacks))
    return prompt.get_default_action(fight)
