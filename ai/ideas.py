"""The answer type of policies: an action, its score and its reason."""

from attrs import define, frozen

from engine.model.actions import Action
from engine.model.components import RemarkTrigger
from engine.model.entities import EntityId
from engine.model.state import FightState


@frozen
class Motive:
    """`text` may contain `{target}`. `occasion` selects the remarks that a character may make."""

    text: str
    occasion: RemarkTrigger | None = None


NO_MOTIVE = Motive("")


@define
class Idea:
    """`score` is utility per action spent, in points of damage to the enemy.

    `defeat_chance` is the probability that an attack defeats `target_id`.
    """

    action: Action
    score: float = 0
    motive: Motive = NO_MOTIVE
    target_id: EntityId | None = None
    defeat_chance: float = 0

    def format_reason(self, fight: FightState) -> str:
        return self.motive.text.format(
            target="" if self.target_id is None else fight.get_name(self.target_id)
        )


def best(ideas: list[Idea]) -> Idea:
    """Return the idea with the highest score. The first wins a tie, so the choice is deterministic."""
    best_idea = ideas[0]
    for idea in ideas:
        if idea.score > best_idea.score:
            best_idea = idea
    return best_idea
