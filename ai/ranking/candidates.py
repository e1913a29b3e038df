"""The result of ranking one decision."""

from attrs import Factory, define

from ai.ideas import Idea
from ai.ranking.decision_context import Situation
from ai.ranking.features import Features
from ai.ranking.model import Model
from ai.tactics.action_traits import ActionTraits


@define
class Candidate:
    """`score` is a logit: training explores each candidate in proportion to its exponential."""

    idea: Idea
    score: float = 0.0
    features: Features = Factory(list)
    context: tuple[float, ...] = ()
    traits: ActionTraits = Factory(ActionTraits)


@define
class Ranking:
    """The candidates of one decision, best first. `situation` is None if there is no choice.

    `is_forced` is set if a wider list of candidates could not change the choice.
    """

    candidates: list[Candidate]
    model: Model
    situation: Situation | None = None
    is_forced: bool = False
