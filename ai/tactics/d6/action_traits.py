"""Describes Test Chamber's actions to the ranker."""

from ai.tactics.action_traits import ActionTraits
from engine.d6.attack import AttackAction
from engine.d6.character_action import CharacterAction
from engine.d6.combo import ComboAction, JoinComboAction
from engine.d6.movement import MoveAction, find_cheapest_move_route
from engine.d6.semblance import SemblanceAction, get_semblance_ability, get_semblance_cost
from engine.d6.state import D6FightState
from engine.model.actions import Action


def describe_action(fight: D6FightState, action: Action) -> ActionTraits:
    traits = ActionTraits()
    if isinstance(action, MoveAction):
        traits.moves.append((action.actor, action.to))
        traits.is_plain_move = True
        route = find_cheapest_move_route(fight, action.actor, action.to)
        traits.aura_cost = route.cost if route else 0
        return traits
    if isinstance(action, CharacterAction) and action.approach_square is not None:
        traits.moves.append((action.actor, action.approach_square))
    if isinstance(action, (CharacterAction, JoinComboAction)) and action.dust:
        traits.dust_cost = len(action.dust)
        for kind in dict.fromkeys([cartridge.kind for cartridge in action.dust]):
            traits.labels.append("dust.custom" if kind in fight.config.dust else f"dust.{kind}")
    traits.deals_damage = isinstance(action, (AttackAction, JoinComboAction))
    if isinstance(action, ComboAction):
        traits.partner_count = len(action.partners)
        for partner in action.partners:
            if partner.approach_square is not None:
                traits.moves.append((partner.entity_id, partner.approach_square))
    elif isinstance(action, SemblanceAction):
        traits.aura_cost = get_semblance_cost(fight, strong=action.strong)
        if action.strong:
            traits.labels.append("semblance.strong")
        if ability := get_semblance_ability(fight, action.actor, strong=action.strong):
            traits.add_ability_labels(ability)
    return traits
