"""Scores the properties of weapon families, and finds the squares from which they work best."""

from ai.tactics.effect_utility import (
    estimate_ability_utility,
    estimate_damage_utility,
    estimate_effect_utility,
)
from ai.tactics.evaluation import Evaluator
from engine.dice.amount import Amount
from engine.grid.bitboard import Square, SquareMask, contains_square
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.weapons import WeaponFamily
from engine.systems.armed_reactions import count_reaction_uses_this_round
from engine.systems.targeting import find_square_reaching_entity, list_affected_entities
from engine.systems.weapon_properties import (
    is_weapon_property_active,
    list_splash_victims,
    list_weapon_favoured_squares,
)

# A family's effects are scored at this fraction, because most of them do not stack over a turn's attacks.
EFFECT_UTILITY_FRACTION = 0.5


def _estimate_hit_reaction_utility(evaluator: Evaluator, user: EntityId, target: EntityId) -> float:
    """Return the utility of the reactions of `user`, such as perks, that a hit on `target` would fire."""
    fight, utility = evaluator.fight, 0.0
    for armed in fight.reactions[user]:
        reaction = armed.reaction
        if reaction.trigger == "hit" and count_reaction_uses_this_round(fight, armed) < reaction.per_round:
            ability, centre = (
                reaction.build_ability(),
                fight.get_body_entity_id(target) if reaction.target == "foe" else user,
            )
            victims = list_affected_entities(fight, user, fight.at[user], ability=ability, target=centre)
            utility += estimate_ability_utility(evaluator, user, ability, victims=victims)
    return EFFECT_UTILITY_FRACTION * utility


def estimate_weapon_property_utility(
    evaluator: Evaluator, family: WeaponFamily | None, user: EntityId, target: EntityId, origin: Square | None
) -> float:
    """Return the utility of a hit's splash, effects and reactions. The forecast includes `family.damage`."""
    fight = evaluator.fight
    utility = _estimate_hit_reaction_utility(evaluator, user, target) if user in fight.reactions else 0.0
    if family is None or not (family.splash or family.effects):
        return utility
    if not is_weapon_property_active(fight, family, user, target, origin):
        return utility
    if family.splash:
        amount = Amount(0, family.splash.damage)
        for victim in list_splash_victims(fight, family, user, target, origin):
            utility += estimate_damage_utility(evaluator, user, victim, amount=amount, is_area=True)
    for effect in family.effects:
        recipient = user if effect.on == "user" else fight.get_body_entity_id(target)
        effect_utility = estimate_effect_utility(evaluator, user, effect, target=recipient, is_area=False)
        utility += EFFECT_UTILITY_FRACTION * effect_utility
    return utility


def find_weapon_favoured_square(
    fight: FightState,
    family: WeaponFamily,
    user: EntityId,
    target: EntityId,
    *,
    origin: Square,
    squares: SquareMask,
    reach: int,
) -> Square | None:
    """Return the nearest of `squares` that suits `family` better than `origin` does, or None."""
    for favoured_squares in list_weapon_favoured_squares(fight, family, user, target):
        if contains_square(favoured_squares, origin):
            break
        if candidates := squares & favoured_squares:
            square = find_square_reaching_entity(fight, user, candidates, target=target, reach=reach)
            if square is not None:
                return square
    return None
