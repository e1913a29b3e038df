"""The protocols that policies and their factories implement."""

from random import Random
from typing import Protocol

from ai.ideas import Idea
from ai.tactics.base import Tactics
from engine.model.actions import Question
from engine.model.state import FightState


class Policy(Protocol):
    def choose(self, fight: FightState, question: Question) -> Idea:
        """Return an answer for one of `question.actors`. Do not mutate `fight`; simulate on a clone."""


class PolicyFactory(Protocol):
    def __call__(self, tactics: Tactics, rng: Random) -> Policy:
        """Create the policy for one fight. `rng` is independent of the fight's dice."""
