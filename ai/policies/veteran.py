"""The `veteran` policy: the ranker of `tactician` under a Monte Carlo search."""

from math import log
from random import Random

from attrs import define, field

from ai.ideas import Idea
from ai.policies.search import (
    STEP_BUDGET,
    Arm,
    evaluate_state,
    find_scoring_character,
    select_best_bandit_arm,
)
from ai.ranking.ranker import Ranker, select_top_idea
from ai.tactics.base import Tactics
from ai.tactics.veteran_monster_ideas import list_veteran_monster_ideas
from engine.dice.rolls import format_percent
from engine.model.actions import TURN_QUESTION, Question
from engine.model.state import FightState
from engine.systems.common_actions import EndTurnAction

MAX_ARMS = 7
# How far below the best logit a candidate is still searched. A prompt rarely changes a fight.
MAX_TURN_LOGIT_GAP, MAX_PROMPT_LOGIT_GAP = 7.0, 0.7
EXTRA_CANDIDATE_LOGIT_GAP = 1.5  # the ranker was not trained on the candidates that only the search lists
MONSTER_LOGIT_PER_LOG_UTILITY = 4.0
MINOR_DECISION_BUDGET_SHARE = 0.4  # for prompts and for moves at the end of a turn, where a search gains less
MONSTER_BUDGET_SHARE = 0.7  # a rollout of an intent includes a whole turn of each side
DECIDED_WIN_CHANCE = 0.985


@define
class SearchedIdea(Idea):
    """An idea that the search preferred to that of `tactician`. `evidence` compares their rollouts."""

    evidence: str = field(kw_only=True)

    def format_reason(self, fight: FightState) -> str:
        return f"{Idea.format_reason(self, fight)}: {self.evidence}"


def _format_rollout_comparison(winner: Arm, default: Arm) -> str:
    """Compare the arms on the seeds that both played."""
    count = min(len(winner.values), len(default.values))
    chance, default_chance = [
        format_percent(sum(arm.win_chances[:count]) / count) for arm in (winner, default)
    ]
    if chance != default_chance and sum(winner.win_chances[:count]) > sum(default.win_chances[:count]):
        return f"looking ahead, {chance} to win, not {default_chance}"
    return f"looking ahead, {format_percent(sum(winner.win_chances) / len(winner.values))} to win"


class VeteranPolicy:
    """Searches the candidates of a character or a monster. A choice depends on the state and one seed."""

    def __init__(self, tactics: Tactics, rng: Random, step_budget: int = STEP_BUDGET) -> None:
        self.ranker = Ranker(tactics)
        self._seed, self._step_budget = int(rng.random() * 2**30), step_budget

    def choose(self, fight: FightState, question: Question) -> Idea:
        if fight.due:
            return self.ranker.choose_idea(fight, question)
        is_monster = fight.is_monster(question.actors[0])
        arms = (
            self._list_monster_bandit_arms(fight, question)
            if is_monster
            else self._list_bandit_arms(fight, question)
        )
        default = arms[0]
        viewpoint = find_scoring_character(fight, default.idea.action.actor) if len(arms) > 1 else None
        if viewpoint is None or evaluate_state(self.ranker, fight, viewpoint)[0] > DECIDED_WIN_CHANCE:
            return default.idea
        seed = self._seed + 1000 * (100 * fight.turn + sum(fight.actions_used.values()) + len(fight.intents))
        is_major = is_monster or (
            question.kind == TURN_QUESTION
            and not any(isinstance(arm.idea.action, EndTurnAction) for arm in arms)
        )
        step_budget = self._step_budget * (1 if is_major else MINOR_DECISION_BUDGET_SHARE)
        step_budget *= MONSTER_BUDGET_SHARE if is_monster else 1
        winner = select_best_bandit_arm(self.ranker, fight, arms, viewpoint, seed, step_budget)
        if winner is default:
            return default.idea
        idea, evidence = winner.idea, _format_rollout_comparison(winner, default)
        return SearchedIdea(idea.action, idea.score, idea.motive, idea.target_id, evidence=evidence)

    def _list_monster_bandit_arms(self, fight: FightState, question: Question) -> list[Arm]:
        """Return the monster's ideas. Its temperament sets their utilities, and thus their priors."""
        ideas = list_veteran_monster_ideas(self.ranker.tactics, fight, question)
        return [
            Arm(idea, MONSTER_LOGIT_PER_LOG_UTILITY * log(1 + max(0, idea.score)))
            for idea in ideas[:MAX_ARMS]
        ]

    def _list_bandit_arms(self, fight: FightState, question: Question) -> list[Arm]:
        """Return the choice of `tactician`, followed by the alternatives in descending order of logit."""
        ranking = self.ranker.rank_candidates(fight, question)
        top_logit, is_turn = ranking.candidates[0].score, question.kind == TURN_QUESTION
        default = Arm(select_top_idea(ranking), top_logit)
        arms = [Arm(candidate.idea, candidate.score) for candidate in ranking.candidates[1:]]
        if is_turn and not ranking.is_forced:
            known_actions = [arm.idea.action for arm in (default, *arms)]
            extended = self.ranker.rank_candidates(fight, question, is_exhaustive=True).candidates
            offset = top_logit - next(
                (candidate.score for candidate in extended if candidate.idea.action == known_actions[0]),
                extended[0].score,
            )
            arms += [
                Arm(candidate.idea, min(top_logit - EXTRA_CANDIDATE_LOGIT_GAP, candidate.score + offset))
                for candidate in extended
                if candidate.idea.action not in known_actions
            ]
        min_logit = top_logit - (MAX_TURN_LOGIT_GAP if is_turn else MAX_PROMPT_LOGIT_GAP)
        arms = sorted([arm for arm in arms if arm.logit > min_logit], key=lambda arm: -arm.logit)
        return [default, *arms[: MAX_ARMS - 1]]
