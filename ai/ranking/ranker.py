"""Ranks a character's candidate actions with learned weights."""

from attrs import define, field

from ai.ideas import Idea, best
from ai.ranking.candidates import Candidate, Ranking
from ai.ranking.choice_explanations import format_deciding_feature
from ai.ranking.decision_context import Situation
from ai.ranking.features import extract_action_features, extract_outcome_features
from ai.ranking.model import Model, load_ranking_model
from ai.ranking.safe_moves import list_retreat_ideas, propose_cautious_approach
from ai.ranking.threats import ThreatCache
from ai.tactics import motives
from ai.tactics.action_traits import ActionTraits
from ai.tactics.base import Tactics
from ai.tactics.evaluation import Evaluator
from engine.model.actions import TURN_QUESTION, Action, Question
from engine.model.state import FightState
from engine.systems.common_actions import EndTurnAction

MIN_SCORE_RATIO, MIN_PROMPT_SCORE_RATIO = 0.5, 0.9
EXHAUSTIVE_MIN_SCORE_RATIO, EXHAUSTIVE_TARGET_COUNT = 0.1, 4
URGENT_SCORE = 50  # moves that an order or a deadline forces score at least this


@define
class RankedIdea(Idea):
    """The first idea of `ranking`. Its reason is formatted on demand, because simulations never read it."""

    ranking: Ranking = field(kw_only=True, eq=False, repr=False)

    def format_reason(self, fight: FightState) -> str:
        reason = Idea.format_reason(self, fight)
        detail = format_deciding_feature(self.ranking)
        return f"{reason}: {detail}" if detail else reason


def select_top_idea(ranking: Ranking) -> Idea:
    idea = ranking.candidates[0].idea
    if len(ranking.candidates) == 1:
        return idea
    return RankedIdea(
        idea.action, idea.score, idea.motive, idea.target_id, idea.defeat_chance, ranking=ranking
    )


def _is_mandatory_idea(fight: FightState, idea: Idea) -> bool:
    """Return whether `idea`, which has the highest utility, is a promise that no weight may override."""
    return (
        idea.action.actor in fight.orders
        or idea.motive is motives.RESCUE
        or (idea.motive is motives.OBJECTIVE and idea.score >= URGENT_SCORE)
    )


def _is_wasteful_idea(fight: FightState, idea: Idea, traits: ActionTraits) -> bool:
    """Return whether `idea` spends the last Aura point, or a resource on an action without utility."""
    if traits.aura_cost and traits.aura_cost >= fight.aura[idea.action.actor]:
        return True
    return (
        idea.score <= 0
        and not traits.is_plain_move
        and bool(traits.dust_cost or traits.aura_cost or "brace.health" in traits.labels)
    )


def _must_evade_marked_area(situation: Situation, favourite: Idea) -> bool:
    """Return whether `favourite` leaves a marked area, and staying would deny the foe nothing."""
    if favourite.motive is not motives.EVADE:
        return False
    actor = favourite.action.actor
    bit = 1 << situation.fight.at[actor]
    return situation.get_danger_fraction_of_health(actor) >= 1 or not any(
        threat.gains_if_empty and threat.intent_squares & bit for threat in situation.threats
    )


def _increases_danger(situation: Situation, move: Idea) -> bool:
    """Return whether `move` ends on a square on which its mover expects more damage."""
    return any(
        situation.get_danger_on_square(mover, square).total > situation.get_danger_on_square(mover).total
        for mover, square in situation.tactics.describe_action(situation.fight, move.action).moves
    )


class Ranker:
    """The choices of `tactician` in one fight. They depend only on the state and on `model`.

    Monsters are not ranked: they take the idea with the highest utility, which their temperament sets.
    """

    def __init__(self, tactics: Tactics, model: Model | None = None) -> None:
        self.tactics = tactics
        self.model = model or load_ranking_model(tactics.ruleset_id)
        self.threat_cache = ThreatCache(tactics)

    def __deepcopy__(self, memo: dict[int, object]) -> Ranker:
        """Return this ranker, which copies of a policy can share: its cache never changes a choice."""
        return self

    def choose_idea(self, fight: FightState, question: Question) -> Idea:
        if fight.due or question.actors[0] in fight.monsters:
            return best(self.tactics.ideas(fight, question))
        return select_top_idea(self.rank_candidates(fight, question))

    def rank_candidates(
        self, fight: FightState, question: Question, *, is_exhaustive: bool = False
    ) -> Ranking:
        """Rank the answers of characters to `question`. `is_exhaustive` adds unlikely ones, for a search."""
        tactics = self.tactics
        evaluator = Evaluator(fight, question.actors[0], tactics.estimates)
        if not fight.orders:
            evaluator.min_score_ratio = EXHAUSTIVE_MIN_SCORE_RATIO if is_exhaustive else MIN_SCORE_RATIO
        if is_exhaustive:
            evaluator.max_target_count = EXHAUSTIVE_TARGET_COUNT
        ideas = tactics.list_ideas(fight, question, evaluator)
        favourite, is_turn = best(ideas), question.kind == TURN_QUESTION
        if not is_turn and len(ideas) > 2 and favourite.score > 0:
            ideas = [idea for idea in ideas if idea.score >= MIN_PROMPT_SCORE_RATIO * favourite.score]
        if not evaluator.enemies or _is_mandatory_idea(fight, favourite) or (len(ideas) == 1 and not is_turn):
            return Ranking([Candidate(favourite)], self.model, is_forced=True)
        has_threats = is_turn or fight.active_side == fight.entity_sides[favourite.action.actor]
        threats = self.threat_cache.list_enemy_threats(fight, favourite.action.actor) if has_threats else []
        situation = Situation(tactics, evaluator, threats)
        if is_turn:
            ideas = self._add_variant_and_retreat_ideas(
                situation, question, ideas, favourite, is_exhaustive=is_exhaustive
            )
        if len(ideas) == 1:
            return Ranking([Candidate(ideas[0])], self.model)
        candidates = []
        for idea in ideas:
            traits = tactics.describe_action(fight, idea.action)
            if idea is favourite or not (
                idea.action.actor in fight.orders or _is_wasteful_idea(fight, idea, traits)
            ):
                candidates.append(self._score_idea(situation, idea, traits))
        candidates.sort(key=lambda candidate: -candidate.score)
        return Ranking(candidates, self.model, situation)

    def _score_idea(self, situation: Situation, idea: Idea, traits: ActionTraits) -> Candidate:
        actor, features = idea.action.actor, extract_action_features(situation, idea, traits)
        for action, outcome in situation.evaluator.simulated_outcomes:
            if action is idea.action:
                threats = self.threat_cache.list_enemy_threats(outcome, actor)
                features += extract_outcome_features(situation, outcome, threats)
        context = situation.get_context_features(actor)
        return Candidate(idea, self.model.score_features(features, context), features, context, traits)

    def _add_variant_and_retreat_ideas(
        self,
        situation: Situation,
        question: Question,
        ideas: list[Idea],
        favourite: Idea,
        *,
        is_exhaustive: bool,
    ) -> list[Idea]:
        """Return `ideas` with variants and safer moves, and without staying in a marked area."""
        tactics, fight, actor = self.tactics, situation.fight, favourite.action.actor
        is_turn_end = isinstance(ideas[-1].action, EndTurnAction)
        moves: list[Idea] = []
        if is_turn_end or (not tactics.has_free_movement and fight.actions_used.get(actor)) or is_exhaustive:
            moves += list_retreat_ideas(situation, favourite, is_exhaustive=is_exhaustive)
        if favourite.motive is motives.CLOSE_IN and (move := propose_cautious_approach(situation, favourite)):
            moves.append(move)
        if _must_evade_marked_area(situation, favourite):
            ideas = [idea for idea in ideas if not isinstance(idea.action, EndTurnAction)]
        if is_turn_end and favourite.motive is motives.SPREAD and _increases_danger(situation, favourite):
            ideas = [idea for idea in ideas if idea is not favourite]  # a retreat would only undo it
        if moves:
            known_actions: list[Action] = [idea.action for idea in ideas]
            ideas = ideas + [move for move in moves if move.action not in known_actions]
        return (
            ideas
            if is_turn_end
            else ideas + tactics.list_variant_ideas(fight, situation.evaluator, question.actors, ideas)
        )
