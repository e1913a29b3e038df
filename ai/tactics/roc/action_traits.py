"""Describes Rule of Cool's actions to the ranker."""

from ai.tactics.action_traits import ActionTraits
from ai.tactics.roc.cool_attempts import estimate_cool_chance
from engine.model.actions import Action
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.character_action import CharacterAction
from engine.roc.defense import AbsorbDamageAction, DefendAction
from engine.roc.defense_reaction import ReactAction
from engine.roc.empower import EmpowerAction
from engine.roc.movement import MoveAction
from engine.roc.semblance import SemblanceAction, get_semblance_ability
from engine.roc.state import RocFightState


def _add_attack_traits(fight: RocFightState, attack: AttackAction, traits: ActionTraits) -> None:
    traits.deals_damage = True
    traits.dust_cost = attack.get_capacity_cost(fight)
    traits.labels.append(f"attack.{attack.attack_type}")
    for label, is_present in (
        ("attack.dust", attack.element is not None),
        ("attack.boost", attack.boost),
        ("attack.charge", attack.charge > 0),
        ("attack.complication", attack.takes_complication),
    ):
        if is_present:
            traits.labels.append(label)


def _add_character_action_traits(fight: RocFightState, action: CharacterAction, traits: ActionTraits) -> None:
    traits.momentum_chance = estimate_cool_chance(fight, action)
    if action.approach_square is not None:
        traits.moves.append((action.actor, action.approach_square))
    if isinstance(action, AttackAction):
        _add_attack_traits(fight, action, traits)
    elif isinstance(action, MoveAction):
        traits.moves.append((action.actor, action.to))
        traits.is_plain_move = True
    elif isinstance(action, SemblanceAction):
        traits.dust_cost = fight.config.infusion if action.element else 0
        if action.strong:
            traits.labels.append("semblance.strong")
        if ability := get_semblance_ability(fight, action.actor, strong=action.strong):
            traits.add_ability_labels(ability)


def describe_action(fight: RocFightState, action: Action) -> ActionTraits:
    traits = ActionTraits()
    if isinstance(action, DefendAction):
        traits.labels.append(f"defense.{action.defense_type}")
        if action.defense_type == "dust":
            traits.dust_cost = 1 + action.is_enhanced
        else:
            traits.aura_cost = int(action.is_enhanced)
    elif isinstance(action, PickTierAction):
        traits.labels.append(f"tier.{action.pick}")
    elif isinstance(action, AbsorbDamageAction) and action.costs_health:
        traits.labels.append("brace.health")
    elif isinstance(action, EmpowerAction):
        traits.aura_cost = int(action.spends_aura)
    elif isinstance(action, ReactAction) and action.action:
        _add_character_action_traits(fight, action.action, traits)
    elif isinstance(action, CharacterAction):
        _add_character_action_traits(fight, action, traits)
    else:
        traits.momentum_chance = estimate_cool_chance(fight, action)
    return traits
