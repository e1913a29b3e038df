"""The policies that do not search."""

from random import Random

from attrs import frozen

from ai.ideas import Idea, Motive
from ai.ranking.ranker import Ranker
from ai.tactics.base import Tactics
from engine.model.actions import TURN_QUESTION, Question
from engine.model.state import FightState
from engine.systems.common_actions import EndTurnAction

IDLE_MOTIVE = Motive("leaves the fight to the others")
RANDOM_MOTIVE = Motive("on a whim")
BASIC_ATTACK_MOTIVE = Motive("the plainest way to hit the weakest")


@frozen
class IdlePolicy:
    """Ends each turn at once, declines combos and picks its best defense."""

    tactics: Tactics
    rng: Random

    def choose(self, fight: FightState, question: Question) -> Idea:
        if fight.due:
            return Idea(fight.due, 0, IDLE_MOTIVE)
        if question.kind == TURN_QUESTION:
            return Idea(EndTurnAction(question.actors[0]), 0, IDLE_MOTIVE)
        return Idea(self.tactics.choose_idle_response(fight), 0, IDLE_MOTIVE)


@frozen
class RandomPolicy:
    """Chooses a random legal action."""

    tactics: Tactics
    rng: Random

    def choose(self, fight: FightState, question: Question) -> Idea:
        return Idea(self.tactics.whim(fight, question, self.rng), 0, RANDOM_MOTIVE)


@frozen
class BrawlerPolicy:
    """Approaches and makes its best basic attack on the weakest enemy in reach."""

    tactics: Tactics
    rng: Random

    def choose(self, fight: FightState, question: Question) -> Idea:
        return Idea(self.tactics.plain(fight, question), 0, BASIC_ATTACK_MOTIVE)


class TacticianPolicy:
    """Chooses the candidate action that the learned weights rank highest."""

    def __init__(self, tactics: Tactics, rng: Random) -> None:
        self._ranker = Ranker(tactics)

    def choose(self, fight: FightState, question: Question) -> Idea:
        return self._ranker.choose_idea(fight, question)
