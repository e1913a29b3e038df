"""Defenses combined with their follow-ups, and the defensive answers that need no question."""

from attrs import evolve, frozen

from engine.dice.rolls import format_percent
from engine.model.actions import Action
from engine.offers import build_action_menu_item
from engine.presentation.combined_answer import CombinedAnswer
from engine.presentation.menus import MenuItem
from engine.presentation.protective_moves import find_escape_move
from engine.roc.attack import AttackAction
from engine.roc.defense import AbsorbDamageAction, DefendAction, DefensePrompt, ResistPrompt
from engine.roc.defense_reaction import ReactAction, ReactionPrompt
from engine.roc.movement import MoveAction
from engine.roc.reachability import get_move_destination_squares
from engine.roc.state import RocFightState


@frozen
class _FollowUp:
    """`summary` is the row's outcome. Each prompt takes the first legal one of `actions`."""

    summary: str
    description: str
    actions: tuple[Action, ...]


_ASK_AFTERWARDS = _FollowUp("then ask", "You choose the follow-up after the roll.", ())


def list_ranked_counterattacks(fight: RocFightState, prompt: ReactionPrompt) -> list[AttackAction]:
    """Return the legal counters on the attacker, by descending mean damage."""
    return sorted(
        prompt.list_counterattacks(fight, prompt.foe),
        key=lambda attack: -attack.forecast_damage(fight, attack.build_roll(fight)).mean,
    )


def _find_protective_reaction(fight: RocFightState, prompt: ReactionPrompt) -> ReactAction | None:
    move = find_escape_move(fight, prompt.actor, get_move_destination_squares(fight, prompt.actor))
    return ReactAction(prompt.actor, MoveAction(prompt.actor, move.destination)) if move else None


def _list_reaction_follow_ups(fight: RocFightState, defense: DefendAction) -> list[_FollowUp]:
    """Return each counter, then no counter. A Dodge also takes its free move if that avoids damage."""
    entity_id, defense_type = defense.actor, defense.defense_type
    prompt = ReactionPrompt(
        entity_id, fight.get_prompt(DefensePrompt).attack.foe, defense_type, can_counter=True
    )
    perk_summary = f"deals {fight.config.parry}" if defense_type == "parry" else "no counter"
    perk = _FollowUp(perk_summary, "Makes no counter.", (ReactAction(entity_id),))
    fallback_text, perks = "", [perk]
    if defense_type == "dodge" and (move := _find_protective_reaction(fight, prompt)):
        perks.insert(0, _FollowUp("then step clear", "Moves out of danger.", (move, *perk.actions)))
        fallback_text = " Otherwise steps clear."
    after_defense = fight.clone_state()
    after_defense.capacity[entity_id] -= defense.get_capacity_cost()
    counters = []
    for attack in list_ranked_counterattacks(after_defense, prompt):
        preview = attack.build_base_action_preview(fight)
        facts = [format_percent(preview.odds or 0), preview.outcome]
        facts += attack.list_resource_costs(fight, preview)
        counters.append(
            _FollowUp(
                f"counter: {attack.attack_type}",
                f"{preview.label}: {', '.join(facts)}.{fallback_text}",
                (ReactAction(entity_id, attack), *perks[0].actions),
            )
        )
    return counters + perks


def _add_damage_absorption_choices(fight: RocFightState, follow_ups: list[_FollowUp]) -> list[_FollowUp]:
    """Return each of `follow_ups` twice: a failed Resist costs Aura, or else 1 Health."""
    prompt = fight.get_prompt(DefensePrompt)
    if not ResistPrompt(prompt.actor, prompt.attack).requires_answer(fight):
        return follow_ups
    losses = {False: f"{prompt.attack.get_damage(fight)} Aura", True: "1 Health"}
    return [
        _FollowUp(
            f"or lose {loss}",
            f"{follow_up.description} A failure costs {loss}.",
            (*follow_up.actions, AbsorbDamageAction(prompt.actor, costs_health=costs_health)),
        )
        for follow_up in follow_ups
        for costs_health, loss in losses.items()
    ]


def list_defense_follow_up_menu_items(fight: RocFightState, defense: DefendAction) -> list[MenuItem]:
    """Return a row for each follow-up of the legal `defense`, starting with the default one."""
    item, follow_ups = build_action_menu_item(fight, defense), _list_reaction_follow_ups(fight, defense)
    if defense.defense_type == "resist":
        follow_ups = _add_damage_absorption_choices(fight, follow_ups)
    return [
        evolve(
            item,
            outcome=follow_up.summary,
            detail=f"{item.detail}. {follow_up.description}",
            action=CombinedAnswer(defense.actor, defense, follow_up.actions),
        )
        for follow_up in (*follow_ups, _ASK_AFTERWARDS)
    ]


def find_obvious_defense(fight: RocFightState, prompt: DefensePrompt) -> Action | None:
    """Return the likeliest free defense, unless the hit would break Aura and a paid one has better odds."""
    defense, attack = prompt.get_default_action(fight), prompt.attack
    assert isinstance(defense, DefendAction)
    if attack.get_damage(fight) < fight.aura[prompt.actor]:
        return defense
    alternatives = (
        DefendAction(prompt.actor, defense_type, is_enhanced=is_enhanced)
        for defense_type in attack.list_legal_defenses(fight)
        for is_enhanced in (False, True)
    )
    chance = defense.build_roll(fight, attack).chance
    has_better_odds = any(
        not alternative.get_validation_error(fight) and alternative.build_roll(fight, attack).chance > chance
        for alternative in alternatives
    )
    return None if has_better_odds else defense


def find_obvious_reaction(fight: RocFightState, prompt: ReactionPrompt) -> Action | None:
    """Return the strongest counter if it is free, or no reaction if neither a counter nor a move helps."""
    if _find_protective_reaction(fight, prompt):
        return None
    if not (attacks := list_ranked_counterattacks(fight, prompt)):
        return ReactAction(prompt.actor)
    return None if attacks[0].get_capacity_cost(fight) else ReactAction(prompt.actor, attacks[0])
