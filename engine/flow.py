"""The fight loop: starting a fight, validating and applying actions, and advancing to the next question."""

from functools import lru_cache

from attrs import evolve

from engine.model.action_context import ActionContext
from engine.model.actions import TURN_QUESTION, Action, IllegalActionError, Prompt, Question
from engine.model.body_parts import PartLink
from engine.model.components import ArmedReaction, MaxVitals, PendingArrival
from engine.model.entities import EntityId
from engine.model.events import FightEndedEvent, MessageEvent, RoundStartedEvent, TurnStartedEvent
from engine.model.ruleset import CombatRules
from engine.model.scenario import Participant, Scenario
from engine.model.state import FightOutcome, FightState
from engine.model.statuses import NEVER_EXPIRES
from engine.systems.armed_reactions import expire_reactions
from engine.systems.body_parts import build_part_combatant
from engine.systems.bonus_goals import update_bonus_goal_status
from engine.systems.construct_effects import activate_glyphs_and_spirits
from engine.systems.damage_escalation import escalate_monster_damage
from engine.systems.intents import find_due_intent_action, matches_due_intent_action, push_intent_prompts
from engine.systems.map_events import announce_map_events, apply_map_events
from engine.systems.monster_abilities import advance_monster_phases
from engine.systems.movement import add_props_to_board, expire_props
from engine.systems.objectives import evaluate_outcome, evaluate_round_end_outcome
from engine.systems.pair_techniques import queue_pair_techniques
from engine.systems.part_breaks import resolve_part_breaks
from engine.systems.placement import fit_giants_on_board
from engine.systems.reactions import queue_reactions
from engine.systems.reinforcements import (
    skip_rounds_without_enemies,
    spawn_due_reinforcements,
    update_pending_reinforcements,
)
from engine.systems.semblance_constructs import expire_constructs
from engine.systems.status_effects import expire_statuses, set_status
from engine.systems.terrain_changes import apply_hazard_damage
from engine.systems.triggered_abilities import (
    fire_due_round_triggers,
    fire_pending_death_triggers,
    remove_escaped_thieves,
)

# A cache lookup is faster than constructing a frozen instance.
_get_cached_question = lru_cache(maxsize=1024)(Question)


def start_fight[StateT: FightState](
    rules: CombatRules[StateT], scenario: Scenario, context: ActionContext
) -> StateT:
    fight = rules.create_fight_state(
        scenario,
        title=scenario.title,
        board=scenario.board,
        objective=scenario.objective,
        sides=scenario.sides,
        fights_ahead=scenario.fights_ahead,
        conserves_dust=scenario.conserves_dust,
        pairs=scenario.pairs,
        next_entity=len(scenario.participants),
    )
    for entity_id, participant in enumerate(scenario.participants):
        _add_entity(rules, fight, entity_id, participant=participant)
    for entity_id, participant in enumerate(scenario.participants):
        _add_body_part_entities(rules, fight, entity_id, body=participant)
    if scenario.objective.kind == "rescue" and scenario.objective.protected_entity is not None:
        set_status(fight, scenario.objective.protected_entity, "bound", until=NEVER_EXPIRES)
    for entity_id in scenario.objective.targets:
        set_status(fight, entity_id, "inert", until=NEVER_EXPIRES)
        set_status(fight, entity_id, "steady", until=NEVER_EXPIRES)
    add_props_to_board(fight, *scenario.props)
    fight.attach_ruleset(rules)
    if fight.sizes:
        fit_giants_on_board(fight)
    if scenario.ambush_side is None:
        fight.turn_order = rules.roll_turn_order(fight, context, scenario)
    else:
        fight.turn_order = tuple(
            sorted(range(len(fight.sides)), key=lambda side: side != scenario.ambush_side)
        )
        text, side_name = (
            "Ambush: {detail} first, with no initiative roll.",
            fight.sides[scenario.ambush_side].name,
        )
        context.emit_event(MessageEvent(f"{rules.id}.initiative", text, detail=side_name))
    _begin_turn(fight, context)
    _advance_to_next_question(fight, context)
    return fight


def _add_entity[StateT: FightState](
    rules: CombatRules[StateT], fight: StateT, entity_id: EntityId, participant: Participant
) -> None:
    combatant = participant.combatant
    fight.profiles[entity_id] = combatant.profile
    fight.entity_sides[entity_id] = participant.side
    fight.statuses[entity_id] = {}
    if participant.round or participant.summoner is not None or participant.arrival_rules.trigger:
        fight.arrivals[entity_id] = PendingArrival(
            participant.square, participant.round, participant.summoner, rules=participant.arrival_rules
        )
    else:
        fight.at[entity_id] = participant.square
    if combatant.loadout:
        fight.loadouts[entity_id] = combatant.loadout
        if reactions := combatant.loadout.reactions:
            fight.reactions[entity_id] = tuple([ArmedReaction(reaction) for reaction in reactions])
    if monster := combatant.monster:
        fight.monsters[entity_id], fight.phases[entity_id] = monster, 0
        fight.cooldowns[entity_id] = (0,) * len(monster.abilities)
        for trait, amount in monster.traits.items():
            set_status(fight, entity_id, trait, until=NEVER_EXPIRES, amount=amount)
    limits = fight.limits[entity_id] = rules.add_entity_components(fight, entity_id, combatant.stats)
    fight.aura[entity_id] = limits.aura if participant.aura is None else min(participant.aura, limits.aura)
    fight.health[entity_id] = (
        limits.health if participant.health is None else min(participant.health, limits.health)
    )


def _add_body_part_entities[StateT: FightState](
    rules: CombatRules[StateT], fight: StateT, body_id: EntityId, body: Participant
) -> None:
    for index, part in enumerate(body.combatant.monster.parts if body.combatant.monster else ()):
        part_id, combatant = fight.next_entity, build_part_combatant(fight, body.combatant, part)
        fight.next_entity += 1
        combatant = evolve(combatant, stats=rules.build_body_part_stats(combatant.stats, part.guard))
        _add_entity(rules, fight, part_id, participant=Participant(combatant, body.side, body.square))
        fight.parts[part_id] = PartLink(body_id, index)
        fight.health[part_id] = max(1, round(fight.limits[body_id].health * part.health_percent / 100))
        fight.limits[part_id] = MaxVitals(0, fight.health[part_id])


@lru_cache(maxsize=256)
def _is_tag_valid_for_ruleset(tag: str | None, ruleset_id: str) -> bool:
    """Whether `tag` has the prefix `ruleset_id`, or no prefix, as the tags of shared actions do."""
    return tag is not None and tag.rpartition(".")[0] in ("", ruleset_id)


def check(fight: FightState, action: Action) -> str | None:
    """Return the error that makes `action` illegal now, or None. This is the only legality check."""
    question = fight.question
    if question is None:
        return "the fight is over"
    if not _is_tag_valid_for_ruleset(getattr(action, "tag", None), fight.rules.id):
        return f"not an action of {fight.rules.name}"
    if action.question_kind != question.kind:
        return f"that does not answer the {question.kind} question"
    if action.actor not in question.actors:
        return "not theirs to decide now"
    if fight.due is not None and not matches_due_intent_action(fight.due, action):
        return "it must hold to its intent"
    return action.get_validation_error(fight)


def apply_action(fight: FightState, action: Action, context: ActionContext) -> None:
    if error_message := check(fight, action):
        raise IllegalActionError(error_message)
    fight.due = None
    event_count = context.scanned_event_count = len(context.events)
    action.execute_action(fight, context)
    if fight.pairs:
        run_pending_steps(fight, context)
        queue_pair_techniques(fight, context.events[event_count:])
    _advance_to_next_question(fight, context)
    if (bonus_event := update_bonus_goal_status(fight, context.events[event_count:])) and not fight.outcome:
        context.emit_event(bonus_event)


def run_pending_steps(fight: FightState, context: ActionContext) -> Prompt | None:
    """Execute steps from `fight.stack` until a prompt requires an answer, and return that prompt, if any."""
    while fight.stack:
        step = fight.stack[-1]
        if isinstance(step, Prompt) and step.requires_answer(fight):
            return step
        fight.pop_step().execute_step(fight, context)
    return None


def discard_pending_steps(fight: FightState, context: ActionContext) -> None:
    """Drop the partly resolved action and compute the next question. Only for forecasts, on a clone."""
    fight.stack, fight.due = (), None
    context.scanned_event_count = len(context.events)
    _advance_to_next_question(fight, context)


def _advance_to_next_question(fight: FightState, context: ActionContext) -> None:
    while True:
        if fight.stack and (prompt := run_pending_steps(fight, context)):
            fight.question = _get_cached_question(prompt.question_kind, (prompt.actor,))
            if fight.reactions:
                queue_reactions(fight, context)
            return
        _resolve_monster_reactions(fight, context)
        if fight.reactions and queue_reactions(fight, context):
            continue
        if fight.arrivals:
            update_pending_reinforcements(fight, context)
        if outcome := evaluate_outcome(fight):
            _end_fight(fight, context, outcome)
            return
        is_turn_finished, defeat_states = fight.rules.is_turn_finished, fight.defeat_states
        fight.ready_entities = tuple(
            [
                entity_id
                for entity_id in fight.ready_entities
                if entity_id not in defeat_states and not is_turn_finished(fight, entity_id)
            ]
        )
        if fight.intents and (due := find_due_intent_action(fight, context)):
            fight.due, fight.question = due, _get_cached_question(TURN_QUESTION, (due.actor,))
            return
        if fight.ready_entities:
            fight.question = _get_cached_question(TURN_QUESTION, fight.ready_entities)
            return
        _end_turn(fight, context)
        _resolve_monster_reactions(fight, context)
        is_round_end = (fight.turn + 1) % len(fight.turn_order) == 0
        if outcome := evaluate_outcome(fight) or (
            evaluate_round_end_outcome(fight) if is_round_end else None
        ):
            _end_fight(fight, context, outcome)
            return
        _begin_turn(fight, context)


def _resolve_monster_reactions(fight: FightState, context: ActionContext) -> None:
    """Resolve part breaks, phases and death triggers, each of which can cause the others."""
    while True:
        if fight.pending_part_breaks:
            resolve_part_breaks(fight, context)
        advance_monster_phases(fight, context)
        if not fight.pending_deaths and not fight.pending_part_breaks:
            return
        fire_pending_death_triggers(fight, context)


def _end_turn(fight: FightState, context: ActionContext) -> None:
    if fight.stolen_dust:
        remove_escaped_thieves(fight, context)
    fight.rules.end_turn(fight, context)
    if fight.props:
        apply_hazard_damage(fight, context)
    expire_statuses(fight)
    if fight.reactions:
        expire_reactions(fight)
    if fight.constructs:
        expire_constructs(fight)
    expire_props(fight, context)
    if fight.objective.events and (fight.turn + 1) % len(fight.turn_order) == 0:
        apply_map_events(fight, context)
    if fight.arrivals:
        update_pending_reinforcements(fight, context, is_turn_end=True)


def _begin_turn(fight: FightState, context: ActionContext) -> None:
    fight.turn += 1
    if fight.turn % len(fight.turn_order) == 0:
        skip_rounds_without_enemies(fight, context)
        context.emit_event(RoundStartedEvent("house.turns", fight.round))
        spawn_due_reinforcements(fight, context)
        announce_map_events(fight, context)
        fire_due_round_triggers(fight, context)
        escalate_monster_damage(fight, context)
    side = fight.active_side
    fight.ready_entities = tuple(
        [
            entity_id
            for entity_id in fight.at
            if fight.entity_sides[entity_id] == side
            and entity_id not in fight.defeat_states
            and entity_id not in fight.parts
            and "bound" not in fight.statuses[entity_id]
            and entity_id not in fight.objective.targets
        ]
    )
    if fight.ready_entities:
        context.emit_event(TurnStartedEvent(fight.rules.actions_rule, side))
    fight.rules.begin_turn(fight, context)
    if fight.constructs:
        activate_glyphs_and_spirits(fight, context)
    push_intent_prompts(fight)


def _end_fight(fight: FightState, context: ActionContext, outcome: FightOutcome) -> None:
    fight.outcome, fight.question, fight.ready_entities = outcome, None, ()
    context.emit_event(FightEndedEvent("house.objectives", outcome.result, outcome.reason))
