"""Scores Semblances, reloads, grapples, scenery interactions and vaults."""

from attrs import evolve

from ai.ideas import Idea, Motive
from ai.tactics import motives, stall_prevention
from ai.tactics.effect_utility import estimate_ability_utility, estimate_effect_utility
from ai.tactics.evaluation import Evaluator
from ai.tactics.intent_disruption import endangers_ward
from ai.tactics.roc import resource_utility
from ai.tactics.roc.attacks import build_legal_attack
from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    SquareMask,
    contains_square,
    find_nearest_square,
    get_distance,
    get_radius_mask,
)
from engine.grid.pathfinding import flood_fill_from_goal
from engine.model.abilities import Ability
from engine.model.entities import EntityId
from engine.places import get_anchors_in_melee_reach
from engine.roc import auto_move, dust
from engine.roc.attack import get_semblance_use_error
from engine.roc.equipment import ReloadAction, list_dust_combinations
from engine.roc.grapple import DragAction, GrappleAction, build_grapple_state, get_drag_or_throw_error
from engine.roc.movement import VaultAction, get_vault_squares
from engine.roc.reachability import get_move_destination_squares
from engine.roc.semblance import SemblanceAction, does_dust_effect_require_foe, get_semblance_ability
from engine.roc.state import RocFightState
from engine.roc.stats import DUST_FORMS, Element
from engine.systems import scenery
from engine.systems.targeting import (
    find_closest_entity,
    find_square_reaching_entity,
    get_target_eligibility_error,
    is_hostile_ability,
    list_affected_entities,
)

CONTROL_DECAY_START_ROUND = 6
# The shared estimates assume that foes hit as at Cool 0 and that a defense yields no counterattack. Both
# overrate a Semblance, and more so with each Cool.
SEMBLANCE_WEIGHT, SEMBLANCE_WEIGHT_PER_COOL = 0.25, 0.55
RELOAD = Motive("the Capacity is worth more than one attack")
PIN = Motive("to pin {target} down and open it to the others", "control")
DRAG = Motive("to haul {target} away from its prey", "control")
VERTICAL_COOL = Motive("a hit after a jump or a climb would earn Cool", "attack")
CROSS_OBSTACLE = Motive("there is no way round")
LATERAL_COOL = Motive("using the scenery would earn Cool", "control")


def _estimate_semblance_utility(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, ability: Ability, victims: list[EntityId]
) -> float:
    if not is_hostile_ability(ability) or ability.damage:
        return estimate_ability_utility(evaluator, entity_id, ability, victims=victims)
    value = 0.0
    for effect in ability.effects:
        for target in (entity_id,) if effect.on == "user" else victims:
            if effect.verb == "status" and effect.status != "jinxed" and target in evaluator.enemies:
                value += resource_utility.estimate_debuff_utility(
                    fight, evaluator, entity_id, foe=target, status=effect.status or ""
                )
            else:
                value += estimate_effect_utility(
                    evaluator, entity_id, effect, target=target, is_area=ability.radius > 0
                )
    if not value:
        return 0
    return value + resource_utility.estimate_tandem_setup_utility(fight, evaluator, entity_id, foe=victims[0])


def _list_infusion_ideas(
    fight: RocFightState, evaluator: Evaluator, idea: Idea, ability: Ability
) -> list[Idea]:
    action = idea.action
    assert isinstance(action, SemblanceAction)
    entity_id, origin, ideas = action.actor, action.get_origin(fight), []
    if fight.capacity[entity_id] < fight.config.infusion or not evaluator.may_spend_dust(entity_id):
        return []
    cost = (
        fight.config.infusion
        * resource_utility.estimate_capacity_cost(fight, evaluator, entity_id)
        * evaluator.get_resource_cost_multiplier(entity_id)
    )
    foe = find_closest_entity(fight, origin, evaluator.enemies)
    is_foe_affected = foe in list_affected_entities(
        fight, entity_id, origin, ability=ability, target=action.target
    )
    applied_statuses = {
        ability_effect.status
        for ability_effect in ability.effects
        if ability_effect.status and is_foe_affected
    }
    for element in fight.loaded[entity_id]:
        for form in DUST_FORMS:
            effect = dust.get_dust_effect(fight, element, form)
            assert effect
            if resource_utility.get_dust_effect_status(effect) in applied_statuses:
                continue
            gain = 4.5 * effect.per_die + sum(
                resource_utility.estimate_dust_utility(fight, evaluator, entity_id, effect=effect, foe=foe)
            )
            if gain > cost:
                infused_action = evolve(
                    action,
                    element=element,
                    form=form,
                    infusion_target=foe if does_dust_effect_require_foe(effect) else None,
                )
                if not infused_action.get_validation_error(fight):
                    score = idea.score + gain * infused_action.get_dust_infusion_chance(fight) - cost
                    ideas.append(Idea(infused_action, score, idea.motive, target_id=idea.target_id))
    return ideas


def list_semblance_ideas(
    fight: RocFightState,
    evaluator: Evaluator,
    entity_id: EntityId,
    min_score: float,
    avoided_squares: SquareMask,
) -> list[Idea]:
    """Return Semblance uses that score above `min_score`. Odds include a bonus for empowering."""
    ideas: list[Idea] = []
    for strong in () if get_semblance_use_error(fight, entity_id) else (False, True):
        ability = get_semblance_ability(fight, entity_id, strong=strong)
        assert ability
        if not stall_prevention.may_use_ability_without_stalling(fight, entity_id, ability):
            continue
        roll = SemblanceAction(entity_id, strong=strong, target=entity_id).build_roll(fight)
        odds = min(1.0, roll.chance + (0.15 if fight.aura[entity_id] > 3 else 0))
        # The weight decays in long fights, because repeated control effects would stall them.
        utility_weight = odds * 0.75 ** max(0, fight.round - CONTROL_DECAY_START_ROUND)
        utility_weight *= SEMBLANCE_WEIGHT * SEMBLANCE_WEIGHT_PER_COOL**fight.cool
        best_utility, best_target = min_score / utility_weight, None
        for target in evaluator.list_ability_targets(entity_id, ability) if odds > 0.4 else ():
            if not get_target_eligibility_error(fight, entity_id, ability, target=target):
                victims = list_affected_entities(
                    fight, entity_id, fight.at[entity_id], ability=ability, target=target
                )
                if not victims:
                    continue
                utility = _estimate_semblance_utility(
                    fight, evaluator, entity_id, ability=ability, victims=victims
                )
                if utility > best_utility:
                    best_utility, best_target = utility, target
        if (
            best_target is not None
            and not (
                action := auto_move.add_approach_move_to_semblance(
                    fight, SemblanceAction(entity_id, strong=strong, target=best_target), avoided_squares
                )
            ).get_validation_error(fight)
            and not endangers_ward(fight, action, ability)
        ):
            idea = Idea(
                action,
                best_utility * utility_weight,
                motives.HINDER if is_hostile_ability(ability) else motives.SUPPORT,
                target_id=best_target,
            )
            ideas += [idea, *_list_infusion_ideas(fight, evaluator, idea, ability=ability)]
    return ideas


def _estimate_dust_loadout_utility(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, elements: tuple[Element, ...]
) -> float:
    """Estimate the utility that loading `elements` adds to the next attacks."""
    foe, utilities = max(evaluator.enemies, key=evaluator.estimate_enemy_turn_value), [0.0]
    for element in elements:
        for effect in (fight.config.dust[element].crystal, fight.config.dust[element].round):
            utilities.append(
                effect.per_die * (2 + fight.cool)
                + (3 if effect.further == 1 else 0)
                + sum(
                    resource_utility.estimate_dust_utility(
                        fight, evaluator, entity_id, effect=effect, foe=foe
                    )
                )
            )
    return max(utilities)


def propose_reload(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, min_score: float
) -> Idea | None:
    """Return a reload with the most useful elements, or None if it scores far below `min_score`."""
    elements = fight.loaded[entity_id]
    capacity_cost = resource_utility.estimate_capacity_cost(fight, evaluator, entity_id)
    score = (
        ReloadAction(entity_id, elements).get_reload_capacity_gain(fight)
        * capacity_cost
        * (0.6 if fight.capacity[entity_id] else 1.3)
    )
    if not score or score * 2 < min_score:
        return None
    if len(combinations := list_dust_combinations(fight, entity_id)) > 1 and evaluator.may_spend_dust(
        entity_id
    ):
        utilities = {
            combination: _estimate_dust_loadout_utility(fight, evaluator, entity_id, elements=combination)
            for combination in combinations
        }
        elements = max(utilities, key=utilities.__getitem__)
        score += 0.5 * (utilities[elements] - utilities[combinations[0]])
    return Idea(ReloadAction(entity_id, elements), score, RELOAD)


def propose_grapple(fight: RocFightState, evaluator: Evaluator, entity_id: EntityId) -> Idea | None:
    """Return the best grapple for a spare minor action, or None if `entity_id` has an order."""
    best_idea = None
    for foe in () if entity_id in fight.orders else evaluator.enemies:
        if fight.get_entity_distance(entity_id, foe) == 1 and not (
            action := GrappleAction(entity_id, foe)
        ).get_validation_error(fight):
            hold = build_grapple_state(fight, entity_id, foe).hold
            utility = resource_utility.estimate_tandem_setup_utility(fight, evaluator, entity_id, foe=foe)
            if (
                hold != "ride"
                and entity_id not in fight.grapples
                and evaluator.get_basic_attack_reach(foe) > 2
            ):
                utility += resource_utility.estimate_debuff_utility(
                    fight, evaluator, entity_id, foe=foe, status="held"
                )
            intent = fight.intents.get(foe)
            if hold == "ride" and intent and intent.target != entity_id and intent.target in fight.at:
                target_distance = fight.get_entity_distance(foe, intent.target)
                if target_distance > evaluator.get_basic_attack_reach(foe):  # riding avoids a pursuit
                    utility += evaluator.estimates.damage_per_round[entity_id] * 0.25
            if hold == "master" and len(evaluator.enemies) > 1 and fight.count_major_actions_left(entity_id):
                utility += 0 if "steady" in fight.statuses[foe] else 4
            if (score := utility * action.build_roll(fight).chance) > (best_idea.score if best_idea else 0.5):
                best_idea = Idea(action, score, PIN, target_id=foe)
    return best_idea


def propose_dragging_grappled_foe(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, avoided_squares: SquareMask
) -> Idea | None:
    """Return a drag that takes the grappled foe out of reach of the ally that it intends to attack."""
    foe = fight.grapples[entity_id].target
    intent, own_square = fight.intents.get(foe), fight.at[entity_id]
    if (
        get_drag_or_throw_error(fight, entity_id, foe)
        or not intent
        or intent.target == entity_id
        or intent.target not in evaluator.allies
    ):
        return None
    reach = evaluator.get_basic_attack_reach(foe)
    victim_square = fight.at[intent.target]
    if fight.get_entity_distance(foe, intent.target) > reach:
        return None
    destination = find_nearest_square(
        get_move_destination_squares(fight, entity_id)
        & ~avoided_squares
        & ~get_radius_mask(victim_square, reach + 1),
        own_square,
    )
    if destination is None or (action := DragAction(entity_id, foe, destination)).get_validation_error(fight):
        return None
    value_difference = (
        max(
            0.0,
            evaluator.get_ally_aura_point_value(entity_id, intent.target)
            - evaluator.get_ally_aura_point_value(entity_id, entity_id),
        )
        / evaluator.exchange_rate
    )
    return Idea(
        action,
        evaluator.estimate_enemy_turn_value(foe) * (value_difference + (0.4 if intent.ability else 0)),
        DRAG,
        target_id=foe,
    )


def list_interaction_ideas(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, avoided_squares: SquareMask
) -> list[Idea]:
    ideas = []
    own_square, move_squares = fight.at[entity_id], fight.config.path // FEET_PER_SQUARE
    for interactable in scenery.list_interactables(fight, entity_id):
        square, reach = scenery.get_interaction_square_and_reach(fight, interactable)
        if get_distance(own_square, square) > move_squares + reach // FEET_PER_SQUARE:
            continue
        ability = scenery.get_scenery_ability(fight, interactable)
        victims = scenery.list_interaction_targets(fight, entity_id, interactable)
        if ability and (not victims or any(victim in evaluator.allies for victim in victims)):
            continue
        interaction = auto_move.plan_interaction(
            fight,
            entity_id,
            interactable,
            excluded_squares=avoided_squares
            | (get_radius_mask(square, ability.radius // FEET_PER_SQUARE) if ability and ability.wild else 0),
        )
        if not interaction.get_validation_error(fight):
            utility = (
                estimate_ability_utility(evaluator, entity_id, ability, victims=victims) if ability else 60
            )
            earns_cool = interaction.earns_cool(fight)
            if earns_cool:
                utility += resource_utility.estimate_cool_utility(fight, evaluator) * 0.7
            motive = motives.OBJECTIVE if not ability else LATERAL_COOL if earns_cool else motives.SCENERY
            ideas.append(
                Idea(
                    interaction,
                    utility * interaction.build_roll(fight).chance / sum(interaction.get_action_cost()),
                    motive,
                )
            )
    return ideas


def propose_vault_into_range(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, avoided_squares: SquareMask
) -> Idea | None:
    """Return a jump or climb that ends with an enemy in reach."""
    squares = get_vault_squares(fight, entity_id) & ~avoided_squares
    for foe in evaluator.targets if squares else ():
        for attack_type in ("melee", "ranged"):
            attack = build_legal_attack(fight, entity_id, foe, attack_type=attack_type, squares=squares)
            destination = (
                find_square_reaching_entity(
                    fight, entity_id, squares, target=foe, reach=attack.get_reach(fight)
                )
                if attack
                else None
            )
            if destination is not None:
                vault = VaultAction(entity_id, destination)
                return Idea(
                    vault,
                    resource_utility.estimate_cool_utility(fight, evaluator)
                    * 0.7
                    * vault.build_roll(fight).chance,
                    VERTICAL_COOL,
                )
    return None


def propose_obstacle_crossing(
    fight: RocFightState, evaluator: Evaluator, entity_id: EntityId, goal_squares: SquareMask = 0
) -> Idea | None:
    """Return a vault toward `goal_squares` (by default the enemies), or a move that enables one."""
    terrain, own_square = fight.terrain, fight.at[entity_id]
    if not terrain.gaps and len(terrain.masks_by_height) == 1:
        return None
    for foe in () if goal_squares else evaluator.enemies:
        goal_squares |= get_anchors_in_melee_reach(fight, entity_id, foe)
    vault_squares, walk_squares = (
        get_vault_squares(fight, entity_id),
        get_move_destination_squares(fight, entity_id),
    )
    for ring in flood_fill_from_goal(terrain, goal_squares, len(fight.config.vaults) * FEET_PER_SQUARE):
        if contains_square(ring, own_square):
            break
        if (
            destination := find_nearest_square(ring & walk_squares or ring & vault_squares, own_square)
        ) is not None:
            return Idea(
                fight.rules.move(entity_id, destination)
                if contains_square(walk_squares, destination)
                else VaultAction(entity_id, destination),
                0.5,
                CROSS_OBSTACLE,
            )
    return None
