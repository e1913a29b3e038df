"""Ruleset-independent foe selection and placement."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from random import Random
from string import ascii_lowercase, digits
from typing import Annotated, Literal

from attrs import evolve, frozen
from cattrs import override

from engine.grid.bitboard import Square, find_nearest_square, iterate_squares
from engine.grid.board import Board
from engine.grid.terrain import build_terrain
from engine.model.components import Combatant, Difficulty

Rank = Literal["minion", "regular", "elite", "boss"]
BOSS_CHANCE = frozendict({"easy": 0.0, "standard": 0.15, "hard": 0.25, "deadly": 0.35})
MAX_SPECIES = 4
# Roles or traits that pose a problem together which neither poses alone.
PAIRINGS = (
    ("guard", "artillery"),
    ("guard", "ritualist"),
    ("bulletproof", "bladeproof"),
    ("ritualist", "screen"),
    ("pack", "bulletproof"),
    ("quick", "bulletproof"),
    ("thief", "blocker"),
    ("sniper", "pusher"),
    ("sniper", "blocker"),
    ("punisher", "healer"),
    ("punisher", "artillery"),
)
PAIRING_CHANCE = 0.85  # the remaining fights leave room for foes without a role
# The chance of requiring each weapon-form resistance, in priority order. Most teams start in ranged form.
FORM_RESISTANCES = frozendict({"bulletproof": 0.95, "bladeproof": 0.8})


@frozen
class Species:
    """A foe, the `escorts` that start beside it, and the `summons` that it can call.

    If `is_unique`, generated fights never include it.
    """

    foe: Combatant
    rank: Rank
    escorts: tuple[Combatant, ...] = ()
    summons: Annotated[tuple[Combatant, ...], override(rename="calls")] = ()
    is_unique: bool = False

    @property
    def combatants(self) -> tuple[Combatant, ...]:
        return (self.foe, *self.escorts, *self.summons)

    @property
    def tags(self) -> frozenset[str]:
        """The roles and traits of `foe`, which `PAIRINGS` refers to."""
        monster = self.foe.monster
        return frozenset((*monster.roles, *monster.traits) if monster else ())

    @property
    def has_windup(self) -> bool:
        return self.foe.monster is not None and any(ability.windup for ability in self.foe.monster.abilities)


def choose_random[T](rng: Random, items: Sequence[T]) -> T:
    """Choose one of `items` using only `rng.random()`, whose sequence is stable across Python versions."""
    return items[int(rng.random() * len(items))]


def shuffle_items[T](rng: Random, items: Iterable[T]) -> list[T]:
    return sorted(items, key=lambda _: rng.random())


def _choose_signature_foes(
    bestiary: Sequence[Species], costs: Mapping[int, float], budget: float, rng: Random, *, needs_windup: bool
) -> list[Species]:
    """Select a pairing, a foe with a windup and foes that resist weapon forms, as far as `budget` allows.

    `costs` is keyed by `id(species)`. With `needs_windup`, the windup is included even over budget.
    """

    def fits_budget(group: Sequence[Species]) -> bool:
        return sum(costs[id(species)] for species in group) <= budget * 1.05

    def list_tagged(*tags: str) -> list[Species]:
        return [species for species in bestiary if not species.tags.isdisjoint(tags)]

    def list_completions(group: list[Species], candidates: Sequence[Species]) -> list[list[Species]]:
        """Return the affordable ways to make `group` include one of `candidates`."""
        if not candidates or any(species is candidate for species in group for candidate in candidates):
            return [group]
        return [[*group, species] for species in candidates if fits_budget([*group, species])]

    threats = [species for species in bestiary if species.has_windup] if needs_windup else []
    groups: list[list[Species]] = []
    for first_tag, second_tag in shuffle_items(rng, PAIRINGS) if rng.random() < PAIRING_CHANCE else ():
        groups = [
            group
            for first in list_tagged(first_tag)
            for second in list_tagged(second_tag)
            if first is not second and fits_budget([first, second])
            for group in list_completions([first, second], threats)
        ]
        if groups:
            break
    groups = (
        groups or list_completions([], threats) or [[min(threats, key=lambda species: costs[id(species)])]]
    )
    for trait, chance in FORM_RESISTANCES.items():
        resistant = list_tagged(trait) if rng.random() < chance else []
        groups = [completed for group in groups for completed in list_completions(group, resistant)] or groups
    return choose_random(rng, groups)


def generate_foes(
    bestiary: Sequence[Species],
    get_cost: Callable[[Combatant], float],
    budget: float,
    difficulty: Difficulty,
    rng: Random,
) -> list[Species]:
    """Select foes of a few species with a total cost near `budget`.

    Most fights are built around a boss or one of `PAIRINGS`. Above easy, one foe is a boss or has a windup,
    if `bestiary` allows it.
    """
    costs = {id(species): sum(map(get_cost, species.combatants)) for species in bestiary}
    non_bosses = [species for species in bestiary if species.rank != "boss"] or list(bestiary)
    bosses = [
        species for species in bestiary if species.rank == "boss" and costs[id(species)] <= budget * 1.1
    ]
    if bosses and rng.random() < BOSS_CHANCE[difficulty]:
        chosen = [choose_random(rng, bosses)]
    else:
        chosen = _choose_signature_foes(non_bosses, costs, budget, rng, needs_windup=difficulty != "easy")
    while True:
        remaining_budget = budget - sum(costs[id(species)] for species in chosen)
        affordable = [
            species
            for species in non_bosses
            if 0 < costs[id(species)] <= remaining_budget + min(costs[id(species)] / 2, budget / 10)
        ]
        chosen_ids = {id(species) for species in chosen}
        if len(chosen_ids) >= MAX_SPECIES:
            affordable = [species for species in affordable if id(species) in chosen_ids] or affordable
        if not affordable:
            return chosen or [min(non_bosses, key=lambda species: costs[id(species)])]
        chosen.append(choose_random(rng, affordable))


def number_duplicate_foes(foes: Sequence[Combatant]) -> list[Combatant]:
    """Return `foes` with a distinguishing character in each map mark and a number in each repeated name."""
    names = [foe.profile.name for foe in foes]
    numbered_foes = []
    for (number, foe), suffix in zip(enumerate(foes, 1), cycle(digits[1:] + ascii_lowercase)):
        profile = foe.profile
        name = f"{profile.name} {number}" if names.count(profile.name) > 1 else profile.name
        numbered_foes.append(
            evolve(
                foe,
                profile=evolve(profile, name=name, base_name=profile.name, mark=profile.mark[:1] + suffix),
            )
        )
    return numbered_foes


class SquareAllocator:
    """Allocates free squares: first those with a given map symbol, then the nearest at ground level."""

    def __init__(self, board: Board, rng: Random) -> None:
        self._board, self._rng = board, rng
        self._free_squares = build_terrain(board, ()).masks_by_height.get(0, 0) & ~board.get_map_symbol_mask(
            "PC"
        )

    def allocate_nearest_free_square(self, square: Square) -> Square:
        free_square = find_nearest_square(self._free_squares, square)
        if free_square is None:
            raise ValueError(
                f"the map {self._board.name!r} has too little open ground for this many fighters"
            )
        self._free_squares ^= 1 << free_square
        return free_square

    def allocate_square_on_map_symbol(self, symbol: str) -> Square:
        symbol_mask = self._board.get_map_symbol_mask(symbol)
        if not symbol_mask:
            raise ValueError(f"the map {self._board.name!r} has no {symbol!r} square, which this fight needs")
        return self.allocate_nearest_free_square(
            choose_random(self._rng, list(iterate_squares(symbol_mask & self._free_squares or symbol_mask)))
        )
