"""Compares candidate actions by rollouts on shared dice, within a budget of steps."""

from math import sqrt

from attrs import Factory, define

from ai.ideas import Idea
from ai.policies.rollouts import simulate_until_turn
from ai.ranking.ranker import Ranker
from ai.ranking.state_features import compute_fight_cost_so_far, extract_state_features
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.model.state import FightState

STEP_BUDGET = 1000  # for one decision; a time budget would not be deterministic
MIN_ROLLOUTS = 2
LEAF_STEPS, TYPICAL_COMBATANT_COUNT = 2, 9  # in a larger fight each step counts for more
# The prior of a candidate's value, in wins: its mean for each logit of the ranker, and its spread.
VALUE_PER_LOGIT, PRIOR_DEVIATION = 0.005, 0.03
# The noise of one rollout that is assumed before any is measured, and its weight in degrees of freedom.
ASSUMED_NOISE, ASSUMED_NOISE_WEIGHT = 0.04, 2
ELIMINATION_DEVIATIONS = 1.2


@define
class Arm:
    """A candidate under search. `values` holds each rollout's win chance less its costs."""

    idea: Idea
    logit: float
    values: list[float] = Factory(list)
    win_chances: list[float] = Factory(list)
    estimate: float = 0.0


def find_scoring_character(fight: FightState, actor: EntityId) -> EntityId | None:
    """Return the character whose side's value scores `actor`: itself, or an enemy if it is a monster."""
    return next(filter(fight.is_character, (actor, *fight.get_enemies(actor))), None)


def evaluate_state(ranker: Ranker, fight: FightState, viewpoint: EntityId) -> tuple[float, float]:
    """Return the win chance of the side of the character `viewpoint`, and its total expected cost."""
    faction = fight.get_faction(viewpoint)
    accrued_cost = compute_fight_cost_so_far(ranker.tactics, fight, faction)
    if fight.outcome:
        return float(fight.outcome.winner == faction), accrued_cost
    features = extract_state_features(ranker.tactics, ranker.threat_cache, fight, viewpoint)
    win_chance, remaining_cost = ranker.model.value.predict_win_chance_and_cost(features)
    return win_chance, accrued_cost + remaining_cost


def evaluate_action_by_rollout(
    ranker: Ranker, fight: FightState, action: Action, viewpoint: EntityId, seed: int
) -> tuple[float, float, float]:
    """Return the value and win chance of `action` for its actor's side in one rollout, and the steps used.

    The rollout ends when the actor's side acts again or, for a monster, when its coming turn is over.
    """
    actor = action.actor
    end_turn = (
        fight.get_current_or_next_turn(actor) + 1 if fight.is_monster(actor) else fight.get_next_turn(actor)
    )
    simulated, _, weighted_steps = simulate_until_turn(ranker, fight, action, end_turn, seed, {})
    win_chance, cost = evaluate_state(ranker, simulated, viewpoint)
    steps = (weighted_steps + LEAF_STEPS) * max(1.0, len(fight.at) / TYPICAL_COMBATANT_COUNT)
    if fight.get_faction(actor) == fight.get_faction(viewpoint):
        return win_chance - cost, win_chance, steps
    return cost - win_chance, 1 - win_chance, steps


def _update_posterior_means(arms: list[Arm], prior_deviation: float) -> float:
    """Set each arm's posterior mean, and return the standard deviation of a difference between two."""
    count = len(arms[0].values)
    means = [sum(arm.values) / count for arm in arms]
    overall_mean = sum(means) / len(arms)
    squares = ASSUMED_NOISE_WEIGHT * (ASSUMED_NOISE * prior_deviation / PRIOR_DEVIATION) ** 2
    for index in range(count):
        seed_effect = sum([arm.values[index] for arm in arms]) / len(arms) - overall_mean
        for arm, mean in zip(arms, means, strict=True):
            squares += (arm.values[index] - mean - seed_effect) ** 2
    noise_variance = squares / (ASSUMED_NOISE_WEIGHT + (count - 1) * (len(arms) - 1))
    prior_precision, precision = 1 / prior_deviation**2, count / noise_variance
    value_per_logit = VALUE_PER_LOGIT * prior_deviation / PRIOR_DEVIATION
    for arm, mean in zip(arms, means, strict=True):
        evidence = prior_precision * value_per_logit * arm.logit + precision * mean
        arm.estimate = evidence / (prior_precision + precision)
    return sqrt(2 / (prior_precision + precision))


def _estimate_rollout_steps(fight: FightState) -> float:
    """Return a rough cost of one rollout, which only decides how many arms the first pass can afford."""
    return (2.0 * len(fight.at) + 6 * len(fight.ready_entities)) * max(
        1.0, len(fight.at) / TYPICAL_COMBATANT_COUNT
    )


def select_best_bandit_arm(
    ranker: Ranker, fight: FightState, arms: list[Arm], viewpoint: EntityId, seed: int, step_budget: float
) -> Arm:
    """Race `arms`, which are in descending order of logit, and return the best.

    Each pass plays every remaining arm on one seed, and then drops those that are unlikely to be the best or
    that the rest of `step_budget` cannot pay for. A larger budget also demands more evidence for a drop.
    """
    steps_left, rollout_steps = step_budget, _estimate_rollout_steps(fight)
    threshold = ELIMINATION_DEVIATIONS * (step_budget / STEP_BUDGET) ** 0.33
    arms = arms[: max(1, int(steps_left / rollout_steps / MIN_ROLLOUTS))]
    while len(arms) > 1:
        seed, previous_steps_left = seed + 1, steps_left
        for index, arm in enumerate(arms):
            if index and steps_left < (previous_steps_left - steps_left) / index:
                arms = arms[:index]
                break
            value, win_chance, steps = evaluate_action_by_rollout(
                ranker, fight, arm.idea.action, viewpoint, seed
            )
            arm.values.append(value)
            arm.win_chances.append(win_chance)
            steps_left -= steps
        rollout_steps = (previous_steps_left - steps_left) / len(arms)
        mean_chance = sum([sum(arm.win_chances) for arm in arms]) / len(arms) / len(arms[0].values)
        # Choices matter less in a fight that is nearly decided.
        deviation = _update_posterior_means(
            arms, PRIOR_DEVIATION * (0.3 + 2.8 * mean_chance * (1 - mean_chance))
        )
        arms = sorted(arms, key=lambda arm: -arm.estimate)[: max(1, int(steps_left / rollout_steps))]
        arms = [arm for arm in arms if arms[0].estimate - arm.estimate < threshold * deviation]
    return arms[0]
