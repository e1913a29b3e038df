"""A ruleset-independent description of an action, from which the ranker derives its features."""

from attrs import Factory, define

from engine.grid.bitboard import Square
from engine.model.abilities import Ability
from engine.model.entities import EntityId


@define
class ActionTraits:
    """`labels` name rule-level properties such as a verb or a defense type, and never a content id.

    `moves` holds each entity that the action moves, with its destination. `dust_cost` counts cartridges or
    Capacity points. `momentum_chance` is the chance that it raises `Tactics.get_team_momentum_level`.
    """

    labels: list[str] = Factory(list)
    moves: list[tuple[EntityId, Square]] = Factory(list)
    is_plain_move: bool = False
    deals_damage: bool = False
    partner_count: int = 0
    dust_cost: int = 0
    aura_cost: int = 0
    momentum_chance: float = 0.0

    def add_ability_labels(self, ability: Ability) -> None:
        """Add the labels of the effects and the area of `ability`."""
        self.deals_damage = bool(ability.damage)
        for effect in ability.effects:
            self.labels.append(f"effect.{effect.status or effect.verb}")
            self.deals_damage |= effect.verb in ("deal", "strike", "puppet")
        if ability.radius:
            self.labels.append("effect.area")
