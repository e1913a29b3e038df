"""Objectives and fight outcomes."""

from engine.grid.bitboard import SquareMask, contains_square, dilate_mask, get_radius_mask
from engine.grid.board import EXIT, TEAM_START
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.scenario import Objective
from engine.model.state import FightOutcome, FightState

MAX_ROUNDS = 30
CARRY_SQUARES = 10  # in an escape with a deadline, a hero who falls further from an exit is left behind
# The objectives that are won when round `Objective.rounds` ends, and the reason that is then given.
SURVIVAL_REASONS = frozendict(
    {"hold": "The line held.", "protect": "They are safe.", "ride": "The team rides it out."}
)


def get_objective_last_round(objective: Objective) -> int:
    """Return the round at whose end the fight is over at the latest."""
    if objective.kind in SURVIVAL_REASONS or objective.kind == "nest":
        return min(objective.rounds, MAX_ROUNDS)
    return objective.deadline or MAX_ROUNDS


def is_defeated_in_combat(fight: FightState, entity_id: EntityId) -> bool:
    """Whether `entity_id` is defeated other than by a retreat or an escape."""
    return fight.defeat_states.get(entity_id, "withdrawn") != "withdrawn"


def count_destroyed_objective_targets(fight: FightState) -> int:
    return sum(is_defeated_in_combat(fight, entity_id) for entity_id in fight.objective.targets)


def get_objective_goal_squares(fight: FightState) -> SquareMask:
    """Return the squares that the objective requires reaching, or 0 if it has none."""
    kind = fight.objective.kind
    if kind == "rescue":
        return dilate_mask(fight.board.get_map_symbol_mask(TEAM_START)) & fight.terrain.floor
    return fight.board.get_map_symbol_mask(EXIT) if kind in ("escort", "escape") else 0


def find_captive(fight: FightState) -> EntityId | None:
    protected_entity = fight.objective.protected_entity
    return (
        protected_entity
        if protected_entity is not None and "bound" in fight.statuses[protected_entity]
        else None
    )


def _format_next_onslaught(fight: FightState) -> str:
    for event in fight.objective.events:
        if event.kind == "onslaught" and event.round >= fight.round:
            return f" ({event.name} after round {event.round})"
    return ""


def format_objective(fight: FightState) -> str:
    objective = fight.objective
    protected_name = "" if objective.protected_entity is None else fight.get_name(objective.protected_entity)
    if find_captive(fight) is not None:
        return f"Free {protected_name} by round {objective.rounds}"
    opening_text = f" (opens round {objective.rounds})" if fight.round < objective.rounds else ""
    deadline_text = f" by round {objective.deadline}" if objective.deadline else ""
    if objective.deadline and opening_text:
        opening_text, deadline_text = f" in rounds {objective.rounds}-{objective.deadline}", ""
    target_count = len(objective.targets)
    required_count = target_count - objective.allowed_losses
    standing_count = target_count - count_destroyed_objective_targets(fight)
    nest_noun = "nest" if standing_count == 1 else "nests"
    held_name = fight.get_name(objective.targets[0]) if target_count == 1 else "out"
    return {
        "protect": f"Keep {required_count} of {standing_count} safe for {objective.rounds} rounds",
        "nest": f"Destroy {standing_count} {nest_noun} by round {objective.rounds}",
        "ride": f"All stay aboard for {objective.rounds} rounds",
        "defeat": f"Beat every foe{_format_next_onslaught(fight)}",
        "hold": f"Hold {held_name} for {objective.rounds} rounds",
        "escort": f"Get {protected_name} to the exit{opening_text}{deadline_text}",
        "rescue": f"Bring {protected_name} back to your start{deadline_text}",
        "escape": f"All to the exit{opening_text}{deadline_text}",
        "bout": "Break every rival's Aura",
    }[objective.kind]


def has_remaining_enemies(fight: FightState, entity_id: EntityId) -> bool:
    """Whether `entity_id` has an active enemy, or one that arrives in a later round."""
    return bool(fight.get_enemies(entity_id)) or any(
        arrival.round and fight.get_faction(arrival_id) != fight.get_faction(entity_id)
        for arrival_id, arrival in fight.arrivals.items()
    )


def evaluate_outcome(fight: FightState) -> FightOutcome | None:
    """Return the outcome, or None if the fight continues.

    Defeating every enemy wins under any objective. Entity 0 always belongs to `PLAYER_FACTION`.
    """
    allies, enemies = fight.get_allies(0), fight.get_enemies(0)
    protected_entity, targets = fight.objective.protected_entity, fight.objective.targets
    if fight.objective.kind != "defeat" and (outcome := _evaluate_objective_targets(fight)):
        return outcome
    if targets:
        allies = tuple(entity_id for entity_id in allies if entity_id not in targets)
    if protected_entity is not None:
        if is_defeated_in_combat(fight, protected_entity):
            return _build_defeat_outcome(fight, f"{fight.get_name(protected_entity)} has fallen.")
        allies = tuple(entity_id for entity_id in allies if entity_id != protected_entity)
    if not allies:
        if any(
            defeat_state == "withdrawn" and fight.get_faction(entity_id) == PLAYER_FACTION
            for entity_id, defeat_state in fight.defeat_states.items()
        ):
            return _build_defeat_outcome(fight, "The team retreats.")
        if enemies and set(fight.get_enemies(enemies[0])) - {protected_entity, *targets}:
            return None  # other factions are still fighting each other
        return _build_defeat_outcome(fight, "No one is left standing.")
    if not enemies and not has_remaining_enemies(fight, 0):
        return (
            None
            if fight.rules.should_delay_victory(fight, PLAYER_FACTION)
            else FightOutcome("Victory", "Every foe is beaten.", PLAYER_FACTION)
        )
    if (
        fight.objective.kind != "defeat"
        and (goal_squares := get_objective_goal_squares(fight))
        and _is_objective_unfinished(fight)
    ):
        goal_squares &= ~get_squares_near_enemies(fight)
        required_entities = allies if protected_entity is None else (protected_entity,)
        if all(contains_square(goal_squares, fight.at[entity_id]) for entity_id in required_entities):
            return FightOutcome(
                "Victory",
                "The team is clear."
                if protected_entity is None
                else f"{fight.get_name(protected_entity)} is safe.",
                PLAYER_FACTION,
            )
    return None


def get_squares_near_enemies(fight: FightState) -> SquareMask:
    """Return the squares within 10 ft of an enemy, on which a ward with a deadline is not yet safe."""
    if not fight.objective.deadline or fight.objective.protected_entity is None:
        return 0
    return dilate_mask(dilate_mask(fight.get_enemy_squares(0)) & fight.terrain.non_walls)


def _is_left_behind_on_ride(fight: FightState, entity_id: EntityId) -> bool:
    objective = fight.objective
    if objective.kind == "escape" and objective.deadline and entity_id in fight.at:
        return not get_radius_mask(fight.at[entity_id], CARRY_SQUARES) & get_objective_goal_squares(fight)
    return objective.kind == "ride" and fight.defeat_states[entity_id] == "out"


def _evaluate_objective_targets(fight: FightState) -> FightOutcome | None:
    """Return the outcome that lost structures, destroyed nests or a hero left behind cause, if any."""
    objective = fight.objective
    if objective.kind == "nest" and count_destroyed_objective_targets(fight) == len(objective.targets):
        return FightOutcome("Victory", "Every nest is destroyed.", PLAYER_FACTION)
    if objective.kind != "nest" and count_destroyed_objective_targets(fight) > objective.allowed_losses:
        return _build_defeat_outcome(fight, "Too much has been lost.")
    for entity_id in fight.defeat_states:
        if fight.get_faction(entity_id) == PLAYER_FACTION and _is_left_behind_on_ride(fight, entity_id):
            return _build_defeat_outcome(fight, f"{fight.get_name(entity_id)} is left behind.")
    return None


def _is_objective_unfinished(fight: FightState) -> bool:
    objective = fight.objective
    return find_captive(fight) is None if objective.kind == "rescue" else fight.round >= objective.rounds


def evaluate_round_end_outcome(fight: FightState) -> FightOutcome | None:
    """Return the outcome that a round limit causes at the end of a round, if any."""
    objective = fight.objective
    if fight.round >= objective.rounds and has_remaining_enemies(fight, 0):
        if objective.kind in SURVIVAL_REASONS and fight.get_allies(0):
            return FightOutcome("Victory", SURVIVAL_REASONS[objective.kind], PLAYER_FACTION)
        if objective.kind == "nest":
            return _build_defeat_outcome(fight, "There are too many of them now.")
        if (protected_entity := find_captive(fight)) is not None:
            return _build_defeat_outcome(fight, f"Too late for {fight.get_name(protected_entity)}.")
    if 0 < objective.deadline <= fight.round and has_remaining_enemies(fight, 0):
        return _build_defeat_outcome(fight, "The way out has closed.")
    if fight.round >= MAX_ROUNDS and has_remaining_enemies(fight, 0):
        return FightOutcome("Draw", f"Still undecided after {MAX_ROUNDS} rounds.", None)
    return None


def _build_defeat_outcome(fight: FightState, reason: str) -> FightOutcome:
    enemies = fight.get_enemies(0)
    return FightOutcome("Defeat", reason, fight.get_faction(enemies[0]) if enemies else None)
