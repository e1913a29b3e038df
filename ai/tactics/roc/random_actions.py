"""Random legal actions for the Rule of Cool ruleset."""

from random import Random

from ai.tactics.random_actions import choose_random_move, choose_random_square
from engine.model.actions import Action, Prompt
from engine.model.entities import EntityId
from engine.roc import cool
from engine.roc.attack import DUST_FORM_BY_ATTACK_TYPE, AttackAction
from engine.roc.attack_resolution import AttackType, PickTierAction, TierPrompt
from engine.roc.character_action import CharacterAction
from engine.roc.defense import AbsorbDamageAction, DefendAction, DefensePrompt, ResistPrompt
from engine.roc.defense_reaction import ReactAction, ReactionPrompt
from engine.roc.empower import EmpowerAction, EmpowerPrompt
from engine.roc.equipment import RecoverWeaponAction, ReloadAction, list_dust_combinations
from engine.roc.grapple import DragAction, GrappleAction
from engine.roc.movement import MoveAction, VaultAction, get_vault_squares
from engine.roc.reachability import get_move_destination_squares
from engine.roc.semblance import SemblanceAction, get_semblance_ability
from engine.roc.state import RocFightState
from engine.roc.stats import DEFENSE_TYPES, DUST_FORMS, TIER_EFFECTS
from engine.roc.warp_dust import WarpPrompt
from engine.setup.encounter_generator import choose_random
from engine.systems.common_actions import EndTurnAction
from engine.systems.targeting import list_ability_targets

WEIGHTED_ATTACK_TYPES: tuple[AttackType, ...] = ("melee", "ranged") * 4 + (
    "thrown",
    "unarmed",
    "semblance",
    "phial",
)


def _choose_random_attack(
    fight: RocFightState, entity_id: EntityId, target: EntityId, rng: Random
) -> AttackAction:
    attack_type = choose_random(rng, WEIGHTED_ATTACK_TYPES)
    draw, loaded = rng.random(), fight.loaded[entity_id]
    if loaded and (attack_type == "phial" or draw < 0.25):
        return AttackAction(
            entity_id,
            target,
            attack_type,
            element=choose_random(rng, loaded),
            form=DUST_FORM_BY_ATTACK_TYPE.get(attack_type) or choose_random(rng, (None, *DUST_FORMS)),
        )
    return AttackAction(
        entity_id,
        target,
        attack_type,
        charge=int(draw > 0.95),
        takes_complication=0.9 < draw < 0.93,
        boost=0.8 < draw < 0.9,
    )


def _choose_random_non_attack(
    fight: RocFightState, entity_id: EntityId, foe: EntityId, rng: Random
) -> CharacterAction:
    draw = rng.random()
    if "disarmed" in fight.statuses[entity_id] and draw < 0.5:
        return RecoverWeaponAction(entity_id)
    if (grapple := fight.grapples.get(entity_id)) and draw < 0.6:
        squares = get_move_destination_squares(fight, entity_id) if draw < 0.3 else 0
        return (
            DragAction(entity_id, grapple.target, choose_random_square(squares, rng))
            if squares
            else AttackAction(entity_id, grapple.target, "throw")
        )
    if draw < 0.4:
        return ReloadAction(entity_id, choose_random(rng, list_dust_combinations(fight, entity_id)))
    if draw < 0.5 and (squares := get_vault_squares(fight, entity_id)):
        return VaultAction(entity_id, choose_random_square(squares, rng))
    if draw < 0.75 or (ability := get_semblance_ability(fight, entity_id, strong=draw > 0.9)) is None:
        return GrappleAction(entity_id, foe)
    element, form = (
        (choose_random(rng, fight.loaded[entity_id]), choose_random(rng, DUST_FORMS))
        if fight.loaded[entity_id] and draw < 0.8
        else (None, None)
    )
    return SemblanceAction(
        entity_id,
        strong=draw > 0.9,
        target=choose_random(rng, list_ability_targets(fight, entity_id, ability)),
        element=element,
        form=form,
        infusion_target=foe if element else None,
    )


def choose_random_turn_action(fight: RocFightState, entity_id: EntityId, rng: Random) -> Action:
    draw, enemies = rng.random(), fight.get_enemies_and_their_parts(entity_id)
    if (
        entity_id in fight.pun_eligible_entities
        and draw < 0.3
        and cool.can_earn_pun_cool(fight, entity_id)
        and (puns := cool.list_unused_puns(fight, entity_id))
    ):
        return cool.PunAction(entity_id, puns[0])
    if fight.count_actions_left(entity_id) <= 0:
        return EndTurnAction(entity_id)
    if enemies and draw < 0.85:
        foe = choose_random(rng, enemies)
        action = (
            _choose_random_attack(fight, entity_id, foe, rng=rng)
            if draw < 0.65
            else _choose_random_non_attack(fight, entity_id, foe, rng=rng)
        )
        if not action.get_validation_error(fight):
            return action
    return choose_random_move(fight, entity_id, rng)


def choose_random_prompt_response(fight: RocFightState, rng: Random) -> Action:
    prompt = fight.stack[-1]
    assert isinstance(prompt, Prompt)
    entity_id = prompt.actor
    action: Action | None = None
    match prompt:
        case DefensePrompt():
            defense = choose_random(rng, DEFENSE_TYPES)
            action = DefendAction(entity_id, defense, defense in ("semblance", "dust") and rng.random() < 0.3)
        case TierPrompt():
            action = PickTierAction(entity_id, choose_random(rng, TIER_EFFECTS))
        case EmpowerPrompt():
            action = EmpowerAction(entity_id, rng.random() < 0.5)
        case ResistPrompt():
            action = AbsorbDamageAction(entity_id, rng.random() < 0.5)
        case WarpPrompt():
            action = choose_random(rng, prompt.list_legal_actions(fight))
        case ReactionPrompt() if prompt.can_counter and rng.random() < 0.7:
            action = ReactAction(entity_id, _choose_random_attack(fight, entity_id, prompt.foe, rng=rng))
        case ReactionPrompt() if rng.random() < 0.5 and (
            squares := get_move_destination_squares(fight, entity_id)
        ):
            action = ReactAction(entity_id, MoveAction(entity_id, choose_random_square(squares, rng)))
    return (
        prompt.get_default_action(fight) if action is None or action.get_validation_error(fight) else action
    )
