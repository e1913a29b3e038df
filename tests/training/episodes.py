"""Plays training fights with an exploring ranker, and records what the learner needs."""

from math import exp
from random import Random

from attrs import Factory, define

from ai.policy_dispatcher import TACTICS_TYPES
from ai.ranking.ranker import Ranker
from ai.ranking.state_features import compute_fight_cost_so_far, extract_state_features
from content.library import load_builtin_library
from engine import flow
from engine.dice.sources import SeededDice
from engine.model.action_context import ActionContext
from engine.model.entities import PLAYER_FACTION
from tests.training.scenarios import build_training_scenario

MAX_ROUNDS = 16  # a longer fight counts as lost
LUCK_TERM_COUNT = 4


@define
class Segment:
    """The play from one state with no partly resolved action to the next that is recorded.

    Each of `decisions` is the `(features, context)` of its candidates, their probabilities and the index
    taken. `luck` holds sums of dice deviations. They have a mean of 0 whatever the policy does, so the
    learner subtracts their effect without bias.
    """

    features: dict
    cost: float
    decisions: list = Factory(list)
    luck: list = Factory(lambda: [0.0] * LUCK_TERM_COUNT)


@define
class Episode:
    segments: list
    is_won: bool
    final_cost: float
    round_count: int


class _LuckContext(ActionContext):
    """Adds each roll's deviation to `luck`: successes and damage, in the team's turn or another."""

    def __init__(self, seed):
        super().__init__(SeededDice(seed))
        self.luck, self.offset = [0.0] * LUCK_TERM_COUNT, 0

    def resolve_roll(self, roll, actor):
        result = super().resolve_roll(roll, actor)
        self.luck[self.offset] += result.success - roll.chance
        return result

    def roll_d6s(self, count):
        faces = super().roll_d6s(count)
        self.luck[self.offset + 1] += (sum(faces) - 3.5 * count) / 5
        return faces


def play_episode(rules_id, model, index):
    scenario, rng = build_training_scenario(rules_id, index), Random(f"exploration {index}")
    context = _LuckContext(index)
    fight = flow.start_fight(load_builtin_library().rules[rules_id], scenario, context)
    tactics = TACTICS_TYPES[rules_id](fight)
    ranker, segments, recorded_turn = Ranker(tactics, model), [], None
    while (question := fight.question) and fight.round <= MAX_ROUNDS:
        actor, is_team_turn = question.actors[0], fight.sides[fight.active_side].faction == PLAYER_FACTION
        is_explored = (
            not fight.due and fight.is_character(actor) and fight.get_faction(actor) == PLAYER_FACTION
        )
        candidates = ranker.rank_candidates(fight, question).candidates if is_explored else []
        if (is_team_turn and fight.turn != recorded_turn) or (
            not fight.stack and (len(candidates) > 1 or not segments or segments[-1].decisions)
        ):
            features = extract_state_features(tactics, ranker.threat_cache, fight, 0)
            segments.append(Segment(features, compute_fight_cost_so_far(tactics, fight, PLAYER_FACTION)))
            context.luck, recorded_turn = segments[-1].luck, fight.turn
        idea = candidates[0].idea if candidates else ranker.choose_idea(fight, question)
        if len(candidates) > 1 and segments:
            weights = [exp(candidate.score - candidates[0].score) for candidate in candidates]
            choice = rng.choices(range(len(candidates)), weights)[0]
            rows = [(candidate.features, candidate.context) for candidate in candidates]
            segments[-1].decisions.append((rows, [weight / sum(weights) for weight in weights], choice))
            idea = candidates[choice].idea
        context.offset = 0 if is_team_turn else 2
        flow.apply_action(fight, idea.action, context)
        context.events.clear()
    is_won = fight.outcome is not None and fight.outcome.winner == PLAYER_FACTION
    return Episode(segments, is_won, compute_fight_cost_so_far(tactics, fight, PLAYER_FACTION), fight.round)
