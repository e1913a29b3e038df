"""Random legal actions and prompt responses."""

from random import Random

from attrs import evolve

from ai.tactics.random_actions import choose_random_move, choose_random_square
from engine.d6 import combo
from engine.d6.character_action import CharacterAction
from engine.d6.dust import SQUARE_TARGETED_KINDS, Cartridge, Cartridges, get_dust_use_error
from engine.d6.equipment import PickUpWeaponAction, TransformAction, build_full_dust_load_action
from engine.d6.healing import HealAction, StabilizeAction
from engine.d6.semblance import SemblanceAction, get_semblance_ability
from engine.d6.state import D6FightState
from engine.d6.transform_attack import plan_transform_attack
from engine.grid.bitboard import Square, get_radius_mask
from engine.model.actions import Action
from engine.model.entities import EntityId
from engine.setup.encounter_generator import choose_random
from engine.systems.targeting import list_ability_targets


def _choose_random_cartridge(
    fight: D6FightState, entity_id: EntityId, origin: Square, target: EntityId, rng: Random
) -> Cartridges:
    kind = choose_random(rng, fight.loaded[entity_id])
    if kind in SQUARE_TARGETED_KINDS:
        square = choose_random_square(get_radius_mask(origin, 3), rng)
        dust = (Cartridge(kind, square=square, is_vertical=rng.random() < 0.5),)
    else:
        dust = (Cartridge(kind, target),)
    return () if get_dust_use_error(fight, entity_id, origin, dust) else dust


def _choose_random_non_attack(
    fight: D6FightState, entity_id: EntityId, rng: Random
) -> CharacterAction | None:
    draw = rng.random()
    if "disarmed" in fight.statuses[entity_id]:
        return PickUpWeaponAction(entity_id)
    if draw < 0.15 and (enemies := fight.get_enemies(entity_id)):
        return plan_transform_attack(fight, entity_id, choose_random(rng, enemies))
    if draw < 0.3:
        return TransformAction(entity_id)
    if draw < 0.55:
        return HealAction(entity_id, choose_random(rng, fight.get_allies(entity_id)))
    if draw < 0.7:
        return (
            StabilizeAction(entity_id, choose_random(rng, list(fight.death_timers)))
            if fight.death_timers
            else build_full_dust_load_action(fight, entity_id)
        )
    strong = draw < 0.8
    ability = get_semblance_ability(fight, entity_id, strong=strong)
    targets = list_ability_targets(fight, entity_id, ability) if ability else ()
    return SemblanceAction(entity_id, strong=strong, target=choose_random(rng, targets)) if targets else None


def choose_random_turn_action(fight: D6FightState, entity_id: EntityId, rng: Random) -> Action:
    draw, enemies = rng.random(), fight.get_enemies_and_their_parts(entity_id)
    if draw < 0.8 and fight.count_actions_left(entity_id) > 0:
        if (
            draw < 0.6
            and enemies
            and (attack := combo.plan_attack(fight, entity_id, choose_random(rng, enemies)))
        ):
            if fight.loaded[entity_id] and rng.random() < 0.2:
                origin = attack.get_origin(fight)
                dust = _choose_random_cartridge(fight, entity_id, origin, target=attack.target, rng=rng)
                attack = evolve(attack, dust=dust)
            partner_attacks = combo.list_combo_partner_attacks(fight, attack) if draw < 0.15 else ()
            return combo.build_combo(attack, partner_attacks) if partner_attacks else attack
        action = _choose_random_non_attack(fight, entity_id, rng)
        if action and not action.get_validation_error(fight):
            return action
    return choose_random_move(fight, entity_id, rng)


def choose_random_prompt_response(fight: D6FightState, rng: Random) -> Action:
    entity_id = combo.get_join_combo_prompt(fight).actor
    return combo.JoinComboAction(entity_id) if rng.random() < 0.8 else combo.DeclineComboAction(entity_id)
