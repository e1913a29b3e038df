"""Building a scenario from a party and an encounter, for skirmishes and campaigns."""

from collections.abc import Sequence
from itertools import cycle, islice
from random import Random
from typing import Annotated, get_args

from attrs import evolve, frozen
from cattrs import override

from engine.grid.bitboard import Square
from engine.grid.board import CAPTIVE_START, FOE_START, TEAM_START, THIRD_START, Board, Prop
from engine.model.components import Combatant, Difficulty, Role
from engine.model.entities import PLAYER_FACTION, EntityId
from engine.model.goals import ArrivalRules
from engine.model.ruleset import SetupRules
from engine.model.scenario import MAX_COMBATANTS, Objective, ObjectiveKind, Participant, Scenario, Side
from engine.serialization.converter import Id
from engine.setup import objective_setup
from engine.setup.encounter import (
    BUDGET_ROUNDS,
    DEFAULT_OBJECTIVE_ROUNDS,
    DEFAULT_PROTECTED_CHARACTER,
    REQUIRED_MAP_SYMBOLS,
    Encounter,
    EncounterTeam,
    FoeKind,
    FoeWave,
)
from engine.setup.encounter_generator import (
    Rank,
    Species,
    SquareAllocator,
    choose_random,
    generate_foes,
    number_duplicate_foes,
)
from engine.setup.foe_role_placement import position_foes_by_role
from engine.setup.waves import WAVE_SHARES, schedule_waves
from engine.systems.objectives import MAX_ROUNDS, get_objective_last_round

# Each kind is repeated in proportion to its probability in generated encounters.
WEIGHTED_FOE_KINDS: tuple[FoeKind, ...] = ("grimm",) * 6 + ("machine", "criminal")
RANKS = get_args(Rank)
SIDE_NAMES = frozendict({"grimm": "Grimm", "machine": "Machines", "criminal": "Criminals"})
# Generated fights with a goal prefer maps on which it is this many steps from the team's start.
GOAL_STEPS = range(12, 22)
BOSS_ONSLAUGHT_DELAY = 1  # in rounds


@frozen
class EncounterMap:
    """A map with its scenery. If `is_arena`, it is reserved for bouts.

    `cars` are the last columns of a vehicle's cars.
    """

    board: Board
    props: tuple[Prop, ...]
    is_arena: Annotated[bool, override(rename="arena")]
    cars: tuple[int, ...] = ()


@frozen
class TeamSpec:
    """A team. `members` are character ids."""

    name: str
    members: tuple[Id, ...]
    about: str = ""
    rivals: bool = False


@frozen
class EncounterCatalog:
    """The entries that an encounter can refer to, by id, under one ruleset."""

    foes: dict[str, Species]
    maps: dict[str, EncounterMap]
    characters: Annotated[dict[str, Combatant], override(rename="people")]
    teams: dict[str, TeamSpec]


def build_scenario(
    catalog: EncounterCatalog,
    rules: SetupRules,
    encounter: Encounter,
    team_name: str,
    party: Sequence[Combatant],
    level: int,
    difficulty: Difficulty,
    seed: int,
    extra_foe_count: int = 0,
    helper_ids: Sequence[str] = (),
) -> Scenario:
    """Build the scenario, with `party` as the first entities, in order.

    `extra_foe_count` (which may be negative) and the characters in `helper_ids` are applied after balancing.
    Raise `ValueError` if the map lacks a required symbol or the combatants do not fit.
    """
    rng = Random(f"encounter {seed}")
    objective_kind, required_symbol = (
        encounter.objective,
        REQUIRED_MAP_SYMBOLS.get(encounter.objective, TEAM_START),
    )
    encounter_map = catalog.maps[
        encounter.map or choose_random(rng, list_maps_for_objective(catalog, objective_kind))
    ]
    board, engaged = encounter_map.board, rng.random() < 0.5
    if not board.get_map_symbol_mask(required_symbol):
        raise ValueError(
            f"the map {board.name!r} has no {required_symbol!r} square, which a {objective_kind} needs"
        )
    if objective_kind == "bout" and not encounter.teams and not encounter.foes:
        rivals = [name for name, team in catalog.teams.items() if team.rivals] or list(catalog.teams)
        encounter = evolve(encounter, teams=(EncounterTeam(choose_random(rng, rivals)),))
    roster = _RosterBuilder(board, SquareAllocator(board, rng), [Side(f"Team {team_name}", 0)], [])
    rounds = encounter.rounds or DEFAULT_OBJECTIVE_ROUNDS.get(objective_kind, 0)

    def build_character(name: str, role: Role) -> Combatant:
        return rules.adapt_hero_to_fight_role(rules.advance_to_level(catalog.characters[name], level), role)

    def build_team(side: EncounterTeam) -> list[Combatant]:
        role: Role = (
            "teammate" if side.camp == PLAYER_FACTION else "rival" if objective_kind == "bout" else "opponent"
        )
        return [build_character(name, role) for name in catalog.teams[side.team].members]

    for hero in party:
        roster.add_participant(hero, 0, TEAM_START)
    protected_entity = None
    if objective_kind in ("escort", "rescue"):
        protected_character = build_character(encounter.ward or DEFAULT_PROTECTED_CHARACTER, "bystander")
        protected_character = evolve(
            protected_character, profile=evolve(protected_character.profile, kind="bystander")
        )
        protected_entity = roster.add_participant(
            protected_character, 0, CAPTIVE_START if objective_kind == "rescue" else TEAM_START
        )
    objective = Objective(
        objective_kind,
        rounds,
        protected_entity,
        deadline=objective_setup.compute_objective_deadline_round(encounter, board, rounds),
        events=objective_setup.build_map_events(encounter, board, encounter_map.cars, rounds=rounds),
    )
    allied_party = [
        *party,
        *(ally for side in encounter.teams if side.camp == PLAYER_FACTION for ally in build_team(side)),
    ]
    if waves := _select_foe_waves(
        catalog, rules, encounter, party=allied_party, difficulty=difficulty, rng=rng
    ):
        unscaled_foes = [foe for species, _ in waves for foe in species.combatants]
        scaled_foes = rules.scale_foes(
            unscaled_foes,
            allied_party,
            level,
            difficulty=difficulty,
            fit_to_budget=encounter.is_scaled_to_budget_under_ruleset(rules.id),
        )
        objective, scaled_foes = _add_time_pressure(
            rules, encounter, difficulty, waves=waves, objective=objective, foes=scaled_foes
        )
        roster.sides.append(Side(SIDE_NAMES[scaled_foes[0].profile.kind], 1))
        objective = _add_objective_structures(roster, rules, encounter, objective=objective, foes=scaled_foes)
        _add_foes(roster, _replace_wave_foes_with_scaled(waves, scaled_foes, extra_foe_count), objective)
    elif objective_kind in ("protect", "nest"):
        raise ValueError(f"the objective {objective_kind} needs `foes`, not only `teams`")
    for side in encounter.teams:
        uses_third_start = any(
            existing_side.faction for existing_side in roster.sides
        ) and board.get_map_symbol_mask(THIRD_START)
        start = TEAM_START if side.camp == PLAYER_FACTION else THIRD_START if uses_third_start else FOE_START
        roster.sides.append(Side(f"Team {catalog.teams[side.team].name}", side.camp))
        for member in build_team(side):
            roster.add_participant(member, len(roster.sides) - 1, start)
    for name in helper_ids:
        roster.add_participant(build_character(name, "teammate"), 0, TEAM_START)
    scenario = Scenario(
        encounter.name or board.name,
        board,
        tuple(roster.sides),
        participants=position_foes_by_role(board, encounter_map.props, roster.participants),
        objective=objective,
        props=encounter_map.props,
        engaged=engaged if encounter.engaged is None else encounter.engaged,
    )
    return objective_setup.add_bonus_goal(scenario, encounter, seed)


def list_maps_for_objective(catalog: EncounterCatalog, objective_kind: ObjectiveKind) -> list[str]:
    required_symbol = REQUIRED_MAP_SYMBOLS.get(objective_kind, TEAM_START)
    compatible_maps = [
        name
        for name, encounter_map in catalog.maps.items()
        if encounter_map.board.get_map_symbol_mask(required_symbol)
    ]
    return [
        name for name in compatible_maps if _does_map_suit_objective(catalog.maps[name], objective_kind)
    ] or compatible_maps


def _does_map_suit_objective(encounter_map: EncounterMap, objective_kind: ObjectiveKind) -> bool:
    if objective_kind == "ride":
        return bool(encounter_map.cars)
    if symbol := REQUIRED_MAP_SYMBOLS.get(objective_kind):
        return (
            not encounter_map.is_arena
            and objective_setup.count_steps_to(encounter_map.board, symbol) in GOAL_STEPS
        )
    return encounter_map.is_arena == (objective_kind == "bout")


@frozen
class _RosterBuilder:
    board: Board
    allocator: SquareAllocator
    sides: list[Side]
    participants: list[Participant]

    def count_free_participant_slots(self, added_count: int) -> int:
        """Return the slots left after adding `added_count`, or raise `ValueError` if there are too few."""
        if (free_count := MAX_COMBATANTS - len(self.participants) - added_count) < 0:
            raise ValueError(f"a fight holds at most {MAX_COMBATANTS} combatants")
        return free_count

    def append_participant(self, participant: Participant) -> EntityId:
        self.count_free_participant_slots(1)
        self.participants.append(participant)
        return len(self.participants) - 1

    def add_participant(self, combatant: Combatant, side: int, start: str | Square) -> EntityId:
        """Place `combatant` on the map symbol or near the square `start`, and return its entity id."""
        if isinstance(start, str):
            square = self.allocator.allocate_square_on_map_symbol(start)
        else:
            square = self.allocator.allocate_nearest_free_square(start)
        profile = combatant.profile
        duplicate_count = sum(member.combatant.profile.id == profile.id for member in self.participants)
        if duplicate_count and combatant.loadout:
            numbered_profile = evolve(
                profile,
                name=f"{profile.name} {duplicate_count + 1}",
                base_name=profile.name,
                mark=f"{profile.mark[0]}{(duplicate_count + 1) % 10}",
            )
            combatant = evolve(combatant, profile=numbered_profile)
        return self.append_participant(Participant(combatant, side, square))


def _select_foe_waves(
    catalog: EncounterCatalog,
    rules: SetupRules,
    encounter: Encounter,
    party: Sequence[Combatant],
    difficulty: Difficulty,
    rng: Random,
) -> list[tuple[Species, FoeWave]]:
    """Return a (species, wave) pair for each foe."""
    if encounter.foes:
        return [(catalog.foes[wave.id], wave) for wave in encounter.foes for _ in range(wave.count)]
    if any(side.camp for side in encounter.teams):
        return []
    common_species = [species for species in catalog.foes.values() if not species.is_unique]
    kinds = {species.foe.profile.kind for species in common_species}
    kind = encounter.kind or choose_random(rng, [kind for kind in WEIGHTED_FOE_KINDS if kind in kinds])
    bestiary = [species for species in common_species if species.foe.profile.kind == kind]
    if encounter.objective in WAVE_SHARES:  # a boss would use the budget that the waves need
        bestiary = [species for species in bestiary if species.rank != "boss"] or bestiary
    chosen = generate_foes(
        bestiary,
        rules.get_foe_budget_cost,
        rules.get_encounter_budget(party, difficulty),
        difficulty=difficulty,
        rng=rng,
    )
    return schedule_waves(chosen, rules.get_foe_budget_cost, encounter.objective)


def _add_time_pressure(
    rules: SetupRules,
    encounter: Encounter,
    difficulty: Difficulty,
    waves: Sequence[tuple[Species, FoeWave]],
    objective: Objective,
    foes: list[Combatant],
) -> tuple[Objective, list[Combatant]]:
    """Give a fitted fight the ruleset's onslaught, or stronger `foes` if it has a clock of its own."""
    schedule = rules.get_onslaught_schedule(difficulty)
    if schedule is None or not encounter.is_scaled_to_budget_under_ruleset(rules.id):
        return objective, foes
    has_boss = any(species.rank == "boss" for species, _ in waves)
    if objective.kind != "defeat" or objective.events or (has_boss and encounter.foes):
        return objective, rules.strengthen_foes_without_onslaught(foes)
    if has_boss:
        schedule = evolve(schedule, first_round=schedule.first_round + BOSS_ONSLAUGHT_DELAY)
    events = objective_setup.build_onslaught_events(schedule, encounter, foes[0].profile.kind)
    return evolve(objective, events=events), foes


def _add_objective_structures(
    roster: _RosterBuilder,
    rules: SetupRules,
    encounter: Encounter,
    objective: Objective,
    foes: Sequence[Combatant],
) -> Objective:
    """Add the structures or nests of `encounter`, and return `objective` with them as its targets."""
    specs = objective_setup.list_structure_specs(encounter, foes[0].profile.kind)
    if not specs:
        return objective
    is_nest = objective.kind == "nest"
    structures = objective_setup.build_structure_combatants(
        specs, foes, is_nest=is_nest, ward_health_factor=rules.ward_health_factor
    )
    squares = objective_setup.choose_structure_squares(roster.board, specs, is_nest=is_nest)
    targets = tuple(
        roster.add_participant(structure, len(roster.sides) - 1 if is_nest else 0, square)
        for structure, square in zip(structures, squares, strict=True)
    )
    allowed_losses = (len(specs) - 1) // 2 if encounter.losses is None else encounter.losses
    return evolve(objective, targets=targets, allowed_losses=0 if is_nest else allowed_losses)


def _replace_wave_foes_with_scaled(
    waves: Sequence[tuple[Species, FoeWave]], scaled_foes: Sequence[Combatant], extra_foe_count: int
) -> list[tuple[Species, FoeWave]]:
    """Return `waves` with `scaled_foes` in place of each species' `combatants`, plus `extra_foe_count`."""
    foes = iter(scaled_foes)
    scaled_waves = []
    for species, wave in waves:
        leader = next(foes)
        escorts = tuple(islice(foes, len(species.escorts)))
        summons = tuple(islice(foes, len(species.summons)))
        scaled_waves.append((evolve(species, foe=leader, escorts=escorts, summons=summons), wave))
    return _adjust_foe_count(scaled_waves, extra_foe_count) if extra_foe_count else scaled_waves


@frozen
class _Placement:
    """One group of foes, with the square and time at which its leader appears."""

    species: Species
    square: Square
    round: int
    arrival_rules: ArrivalRules


def _list_foe_placements(
    roster: _RosterBuilder, waves: Sequence[tuple[Species, FoeWave]], objective: Objective
) -> list[_Placement]:
    """Give each of `waves` a square, and add the copies of repeating waves that fit in the fight."""
    free_count = roster.count_free_participant_slots(sum(len(species.combatants) for species, _ in waves))
    last_round = get_objective_last_round(objective)
    last_round = BUDGET_ROUNDS if last_round == MAX_ROUNDS else last_round
    nests = cycle(objective.targets if objective.kind == "nest" else (None,))
    placements, copies = [], []
    for species, wave in waves:
        nest = next(nests) if wave.repeat else None
        if wave.at:
            square = roster.allocator.allocate_nearest_free_square(objective_setup.parse_square(wave.at))
        elif nest is not None:
            square = roster.allocator.allocate_nearest_free_square(roster.participants[nest].square)
        else:
            square = roster.allocator.allocate_square_on_map_symbol(FOE_START)
        arrival_rules = ArrivalRules(wave.when, nest, is_blockable=bool(wave.round or wave.when))
        placements.append(placement := _Placement(species, square, wave.round, arrival_rules))
        if wave.repeat:
            copies += [evolve(placement, round=number) for number in range(wave.round + 1, last_round + 1)]
    for placement in sorted(copies, key=lambda copy: copy.round):
        free_count -= len(placement.species.combatants)
        if free_count >= 0:
            placements.append(placement)
    return placements


def _add_foes(roster: _RosterBuilder, waves: Sequence[tuple[Species, FoeWave]], objective: Objective) -> None:
    """Add the foes of `waves` to the last side of `roster`."""
    placements, side = _list_foe_placements(roster, waves, objective), len(roster.sides) - 1
    foes = iter(
        number_duplicate_foes([foe for placement in placements for foe in placement.species.combatants])
    )
    for placement in placements:
        leader_id = len(roster.participants)
        for index in range(1 + len(placement.species.escorts)):
            square = (
                roster.allocator.allocate_nearest_free_square(placement.square) if index else placement.square
            )
            roster.append_participant(
                Participant(
                    next(foes), side, square, round=placement.round, arrival_rules=placement.arrival_rules
                )
            )
        for _ in placement.species.summons:
            roster.append_participant(Participant(next(foes), side, placement.square, summoner=leader_id))


def _adjust_foe_count(
    waves: list[tuple[Species, FoeWave]], extra_foe_count: int
) -> list[tuple[Species, FoeWave]]:
    """Add or remove `extra_foe_count` of the lowest-ranked foes. A boss is never copied or removed."""
    waves = sorted(waves, key=lambda wave: (-RANKS.index(wave[0].rank), wave[1].round))
    weakest = waves[-1][0]
    if extra_foe_count < 0:
        kept_count = max(1, sum(species.rank == "boss" for species, _ in waves), len(waves) + extra_foe_count)
        return waves[:kept_count]
    followers = weakest.escorts + weakest.summons if weakest.rank == "boss" else (weakest.foe,)
    return waves + [
        (Species(foe, "regular"), FoeWave(foe.profile.id)) for foe in followers[-1:] * extra_foe_count
    ]
