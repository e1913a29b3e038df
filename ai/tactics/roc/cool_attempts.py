"""Each character's likeliest way to earn this round's Cool, which adds to every later roll of the team."""

from attrs import evolve

from ai.ideas import Idea
from ai.tactics import positioning
from ai.tactics.evaluation import Evaluator
from ai.tactics.roc import attacks, support
from ai.tactics.roc.resource_utility import estimate_capacity_cost
from engine.grid.bitboard import SquareMask, contains_square
from engine.model.actions import Action
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.roc import cool
from engine.roc.attack import AttackAction
from engine.roc.equipment import InteractAction
from engine.roc.grapple import GrappleAction
from engine.roc.movement import VaultAction
from engine.roc.reachability import get_move_destination_squares
from engine.roc.state import RocFightState

GOOD_ENOUGH_CHANCE = 0.65  # other characters are not asked if an idea is already this likely to earn Cool
FOLLOW_UP_CHANCE = 0.6  # of the hit that must follow a vault or a grapple
MAX_TARGETS_TRIED = 3


def estimate_cool_chance(fight: RocFightState, action: Action) -> float:
    """Return the chance that `action`, or the hit that it prepares, earns Cool."""
    actor = action.actor
    if fight.last_cool_round == fight.round:
        return 0.0
    if isinstance(action, AttackAction):
        source = cool.find_cool_source_earned_by_hit(
            fight,
            actor,
            action.target,
            takes_complication=action.takes_complication,
            is_crossfire=action.collision_target is not None,
        )
        return action.build_roll(fight).chance if source else 0.0
    if isinstance(action, InteractAction) and action.earns_cool(fight):
        return action.build_roll(fight).chance
    if isinstance(action, VaultAction) and cool.can_earn_cool(fight, actor, "vertical"):
        return FOLLOW_UP_CHANCE * action.build_roll(fight).chance
    if (
        isinstance(action, GrappleAction)
        and not fight.tandem_setups
        and cool.can_earn_cool(fight, actor, "tandem")
    ):
        return FOLLOW_UP_CHANCE * action.build_roll(fight).chance
    return float(isinstance(action, cool.PunAction))


def _propose_likeliest_cool_attack(
    fight: RocFightState, evaluator: Evaluator, actor: EntityId, avoided_squares: SquareMask
) -> Idea | None:
    """Return the attack on the easiest target in reach whose hit would earn Cool, boosted if possible."""
    targets = [
        target
        for target in evaluator.targets
        if cool.find_cool_source_earned_by_hit(
            fight, actor, target, takes_complication=False, is_crossfire=False
        )
    ]
    takes_complication = not targets
    if takes_complication and not (
        cool.can_earn_cool(fight, actor, "desire") and cool.find_complication(fight, actor)
    ):
        return None
    squares = (
        get_move_destination_squares(fight, actor) & ~avoided_squares
        if fight.count_actions_left(actor) > 1
        else 0
    )
    may_boost = evaluator.may_spend_dust(actor) and evaluator.get_resource_cost_multiplier(actor) < 2
    targets = sorted(targets or evaluator.targets, key=lambda target: fight.stat_blocks[target].defense)
    for target in targets[:MAX_TARGETS_TRIED]:
        options = attacks.list_basic_attacks(fight, actor, target, squares=squares)
        if not options:
            continue
        attack = max(options, key=lambda option: option.build_roll(fight).chance)
        boost = may_boost and fight.capacity[actor] > attack.get_capacity_cost(fight)
        attack = evolve(attack, takes_complication=takes_complication, boost=boost)
        if not attack.get_validation_error(fight):
            return attacks.score_attack(
                fight, evaluator, attack, estimate_capacity_cost(fight, evaluator, actor)
            )
    return None


def _list_actor_cool_attempts(
    fight: RocFightState, evaluator: Evaluator, actor: EntityId, *, is_listed: bool
) -> list[Idea | None]:
    """`is_listed` means that the tactics have already proposed the scenery and vaults of `actor`."""
    avoided_squares = positioning.get_unsafe_squares(evaluator, actor)
    must_move = contains_square(avoided_squares, fight.at[actor]) or positioning.get_objective_squares(
        evaluator, actor
    )
    if attacks.must_hold_position(fight, evaluator, actor) or (
        must_move and fight.count_actions_left(actor) < 3
    ):
        return []
    ideas = [_propose_likeliest_cool_attack(fight, evaluator, actor, avoided_squares)]
    if is_listed:
        return ideas
    if fight.props and cool.can_earn_cool(fight, actor, "lateral"):
        interactions = support.list_interaction_ideas(
            fight, evaluator, actor, avoided_squares=avoided_squares
        )
        ideas += [idea for idea in interactions if idea.motive is support.LATERAL_COOL]
    has_spare_action = fight.count_actions_left(actor) > fight.count_major_actions_left(actor)
    if has_spare_action and not fight.vaulted_entities and cool.can_earn_cool(fight, actor, "vertical"):
        ideas.append(
            support.propose_vault_into_range(fight, evaluator, actor, avoided_squares=avoided_squares)
        )
    return ideas


def list_cool_earning_ideas(
    fight: RocFightState, evaluator: Evaluator, actors: tuple[EntityId, ...], ideas: list[Idea]
) -> list[Idea]:
    """Return the attempts of `actors` that are likelier to earn Cool than any of `ideas`."""
    if fight.last_cool_round == fight.round or fight.get_faction(actors[0]) != PLAYER_FACTION:
        return []
    attempts, best_chance = [], max([estimate_cool_chance(fight, idea.action) for idea in ideas])
    for actor in actors:
        if best_chance >= GOOD_ENOUGH_CHANCE:
            break
        if (
            not fight.is_character(actor)
            or actor in fight.orders
            or fight.count_major_actions_left(actor) <= 0
            or cool.is_cool_reserved_for_hero(fight, actor)
        ):
            continue
        for idea in _list_actor_cool_attempts(
            fight, evaluator, actor, is_listed=actor == ideas[0].action.actor
        ):
            if idea and (chance := estimate_cool_chance(fight, idea.action)) > best_chance:
                attempts.append(idea)
                best_chance = chance
    return attempts
