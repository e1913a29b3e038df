"""What an objective adds to a scenario: deadlines, structures, map events and bonus goal."""

from collections.abc import Sequence
from math import ceil
from random import Random

from attrs import evolve

from engine.grid.bitboard import FEET_PER_SQUARE, Square, encode_square, get_distance, iterate_squares
from engine.grid.board import CAPTIVE_START, EXIT, FOE_START, TEAM_START, Board
from engine.grid.pathfinding import flood_fill_from_goal
from engine.grid.terrain import build_terrain
from engine.model.abilities import Ability
from engine.model.components import Combatant, Monster, Profile
from engine.model.goals import BonusGoal, BonusKind, MapEvent, OnslaughtSchedule
from engine.model.scenario import Objective, Participant, Scenario
from engine.setup.encounter import Encounter, StructureSpec
from engine.setup.encounter_generator import choose_random

MARCH_SQUARES_PER_ROUND = 5  # the pace that default deadlines assume
DEFAULT_WARDS = (StructureSpec("Villagers"), StructureSpec("Well pump"), StructureSpec("Relay mast"))
DEFAULT_BARRICADE = StructureSpec("Barricade", toughness=220)
NEST_NAMES = frozendict({"grimm": "Nest", "machine": "Assembler", "criminal": "Hideout"})
DEFAULT_NEST_COUNT = 2
NEST_HEALTH_SHARE = 0.35  # of the health of one budget of foes, for all nests together
WARD_DISTANCES = range(3, 8)  # in steps from the team's start
NEST_DISTANCES = range(10, 15)
DEFAULT_SWIFT_ROUNDS = 3
NEST_PROFILE_ID = "nest"
ONSLAUGHT_NAMES = frozendict({"grimm": "swarm", "machine": "shelling", "criminal": "gunship"})
ONSLAUGHT_EVENT_COUNT = 6


def parse_square(coordinates: Sequence[int]) -> Square:
    """Convert a 1-based (column, row). Callers use the nearest open ground, because maps can be replaced."""
    return encode_square(coordinates[0] - 1, coordinates[1] - 1)


def _list_squares_by_steps_from_start(board: Board) -> list[int]:
    """Return the squares at each number of steps from the team's start."""
    fills = flood_fill_from_goal(build_terrain(board, ()), board.get_map_symbol_mask(TEAM_START), 0)
    return [fill & ~previous for previous, fill in zip((0, *fills), fills, strict=False)]


def count_steps_to(board: Board, symbol: str) -> int:
    """Return the steps from the team's start to the nearest `symbol`, or the width if no walk reaches it."""
    mask, rings = board.get_map_symbol_mask(symbol), _list_squares_by_steps_from_start(board)
    return next((steps for steps, ring in enumerate(rings) if ring & mask), board.width)


def compute_objective_deadline_round(encounter: Encounter, board: Board, rounds: int) -> int:
    """Return the last round of an escort, escape or rescue, or 0. Only waves need one by default."""
    has_waves = any(wave.repeat for wave in encounter.foes) or not (encounter.foes or encounter.teams)
    if encounter.objective not in ("escort", "escape", "rescue"):
        return 0
    if encounter.deadline or not has_waves:
        return encounter.deadline
    if encounter.objective == "rescue":
        return max(rounds + 2, 2 * ceil(count_steps_to(board, CAPTIVE_START) / MARCH_SQUARES_PER_ROUND))
    return max(rounds + 1, 1 + ceil(count_steps_to(board, EXIT) / MARCH_SQUARES_PER_ROUND))


def build_map_events(
    encounter: Encounter, board: Board, car_columns: Sequence[int], rounds: int
) -> tuple[MapEvent, ...]:
    """Return `encounter.events`, or a ride's default: its cars fall in the last rounds, between bridges."""
    if any(event.columns >= board.width for event in encounter.events):
        raise ValueError(f"`columns` of an event must be less than the map's width, {board.width}")
    if encounter.events or encounter.objective != "ride":
        return encounter.events
    car_columns = [column for column in car_columns if column < board.width]
    columns = (car_columns or [board.width * quarter // 4 for quarter in (1, 2, 3)])[:rounds]
    first_round = rounds - len(columns) + 1
    return (
        *(MapEvent("sweep", round_number) for round_number in range(1, rounds, 2)),
        *(MapEvent("collapse", first_round + index, count) for index, count in enumerate(columns)),
    )


def build_onslaught_events(
    schedule: OnslaughtSchedule, encounter: Encounter, foe_kind: str
) -> tuple[MapEvent, ...]:
    """Return the events of `schedule`, postponed by the rounds that the last wave of `encounter` takes."""
    first_round = schedule.first_round + max([1, *(wave.round for wave in encounter.foes)]) - 1
    return tuple(
        MapEvent(
            "onslaught",
            first_round + index,
            damage=schedule.damage_step * (index + 1),
            name=ONSLAUGHT_NAMES[foe_kind],
        )
        for index in range(ONSLAUGHT_EVENT_COUNT)
    )


def list_structure_specs(encounter: Encounter, foe_kind: str) -> tuple[StructureSpec, ...]:
    if encounter.objective == "protect":
        return encounter.structures or DEFAULT_WARDS
    if encounter.objective == "hold":
        return encounter.structures or (() if encounter.foes else (DEFAULT_BARRICADE,))
    if encounter.objective == "nest":
        names = [f"{NEST_NAMES[foe_kind]} {letter}" for letter in "AB"[:DEFAULT_NEST_COUNT]]
        return encounter.structures or tuple(map(StructureSpec, names))
    return ()


def choose_structure_squares(board: Board, specs: Sequence[StructureSpec], *, is_nest: bool) -> list[Square]:
    """Return each `at`, or else a square at the default distance that is far from the other structures."""
    terrain, rings = build_terrain(board, ()), _list_squares_by_steps_from_start(board)
    open_squares = board.get_map_symbol_mask(".")
    # A structure with open ground on all four sides blocks no passage.
    for offset in (1, encode_square(0, 1)):
        open_squares &= terrain.floor << offset & terrain.floor >> offset
    distances = NEST_DISTANCES if is_nest else WARD_DISTANCES
    mask = sum(rings[distances.start : distances.stop]) & open_squares
    if mask.bit_count() < 2 * len(specs):
        mask = open_squares or terrain.floor
    candidates, anchor = (
        list(iterate_squares(mask)),
        max(iterate_squares(board.get_map_symbol_mask(FOE_START))),
    )
    squares: list[Square] = []
    for spec in specs:
        squares.append(
            parse_square(spec.at)
            if spec.at
            else max(
                candidates,
                key=lambda square: min(get_distance(square, other) for other in squares or [anchor]),
            )
        )
    return squares


def build_structure_combatants(
    specs: Sequence[StructureSpec], foes: Sequence[Combatant], *, is_nest: bool, ward_health_factor: float
) -> list[Combatant]:
    """Return inert combatants with the defenses of the frailest of `foes`, and proportional health."""
    reference = min(foes, key=_get_foe_health)
    if is_nest:
        health = NEST_HEALTH_SHARE * sum(map(_get_foe_health, foes)) / len(specs)
        about = "Foes come out of it until it is destroyed."
    else:
        health = ward_health_factor * sum(foe.monster.abilities[0].damage.mean for foe in foes if foe.monster)
        about = "The foes are after it, and it cannot get away."
    return [
        Combatant(
            Profile(
                NEST_PROFILE_ID if is_nest else "structure",
                spec.name,
                ("O" if is_nest else "+") + chr(ord("A") + index),
                kind=reference.profile.kind if is_nest else "bystander",
                about=about,
            ),
            evolve(reference.stats, health=max(1, round(health * spec.toughness / 100))),  # type: ignore[call-arg]
            monster=Monster((Ability("wait", target="self", reach=FEET_PER_SQUARE),)),
        )
        for index, spec in enumerate(specs)
    ]


def _get_foe_health(foe: Combatant) -> int:
    health: int = getattr(foe.stats, "health", 1)
    return health


def _list_suitable_bonus_goal_kinds(scenario: Scenario, *, has_quarry: bool) -> list[BonusKind]:
    kind, board = scenario.objective.kind, scenario.board
    if kind in ("bout", "protect"):
        return ["no-losses"]
    conditions: dict[BonusKind, bool] = {
        "unbroken": True,
        "part": any(
            member.combatant.monster and member.combatant.monster.parts for member in scenario.participants
        ),
        "swift": kind in ("defeat", "nest"),
        "hunt": has_quarry and kind != "defeat",
        "block": any(member.round and member.arrival_rules.is_blockable for member in scenario.participants),
        "scenery": any(prop.interaction and prop.interaction.damage for prop in scenario.props),
        "fall": kind == "ride"
        or (board.depth >= 20 and build_terrain(board, ()).gap_edges.bit_count() >= 20),
    }
    return [bonus_kind for bonus_kind, is_fitting in conditions.items() if is_fitting]


def add_bonus_goal(scenario: Scenario, encounter: Encounter, seed: int) -> Scenario:
    """Return `scenario` with `encounter.bonus`, or else with a seeded goal that fits it."""
    if encounter.bonus == "none":
        return scenario

    def is_quarry(entity_id: int, member: Participant) -> bool:
        is_present = not member.round and member.summoner is None and not member.arrival_rules.trigger
        is_enemy = bool(scenario.sides[member.side].faction)
        return is_present and is_enemy and entity_id not in scenario.objective.targets

    members = scenario.participants
    quarry = max(
        (entity_id for entity_id, member in enumerate(members) if is_quarry(entity_id, member)),
        key=lambda entity_id: _get_foe_health(members[entity_id].combatant),
        default=None,
    )
    kinds = _list_suitable_bonus_goal_kinds(scenario, has_quarry=quarry is not None)
    kind = encounter.bonus or choose_random(Random(f"bonus {seed}"), kinds)
    if kind == "hunt" and quarry is None:
        raise ValueError("the `hunt` bonus needs a foe that starts on the map")
    goal = BonusGoal(
        kind,
        (encounter.bonus_rounds or DEFAULT_SWIFT_ROUNDS) if kind == "swift" else 0,
        target=quarry if kind == "hunt" else None,
    )
    objective: Objective = evolve(scenario.objective, bonus=goal)
    return evolve(scenario, objective=objective)
