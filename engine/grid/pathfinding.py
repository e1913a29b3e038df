"""Flood-fill pathfinding over bitboards."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import dist

from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    ROW_STRIDE,
    Square,
    SquareMask,
    contains_square,
    decode_square,
    dilate_mask,
    get_radius_mask,
    iterate_squares,
)
from engine.grid.terrain import FLIGHT_CLEARANCE, StepTransitions, Terrain


def _schedule_leap_landings(
    terrain: Terrain,
    transitions: StepTransitions,
    leap: int,
    frontier: SquareMask,
    step: int,
    scheduled: dict[int, SquareMask],
) -> None:
    """Add the landing squares of leaps from `frontier` over gaps to `scheduled`, keyed by arrival step."""
    gaps = terrain.gaps
    for source, destinations in transitions:
        if squares := frontier & source:
            east, west, south, north = (
                squares << 1,
                squares >> 1,
                squares << ROW_STRIDE,
                squares >> ROW_STRIDE,
            )
            for landing_step in range(step + 2, step + 2 + leap // FEET_PER_SQUARE):
                east, west = (east & gaps) << 1, (west & gaps) >> 1
                south, north = (south & gaps) << ROW_STRIDE, (north & gaps) >> ROW_STRIDE
                if not (crossing_squares := east | west | south | north):
                    break
                if landed := crossing_squares & destinations:
                    scheduled[landing_step] = scheduled.get(landing_step, 0) | landed


def _expand_flood_fill_frontier(
    terrain: Terrain,
    transitions: StepTransitions,
    leap: int,
    scheduled: dict[int, SquareMask],
    blocked: SquareMask,
    max_steps: int,
) -> tuple[SquareMask, ...]:
    """Return the cumulative fill layers. `scheduled` maps a step, from 0, to the squares that join at it."""
    frontier = seen = scheduled.pop(0)
    unseen = terrain.non_walls & ~(blocked | seen)
    gap_edges = terrain.gap_edges if FEET_PER_SQUARE <= leap < FLIGHT_CLEARANCE else 0
    layers = [seen]
    for step in range(max_steps):
        if frontier & gap_edges:
            _schedule_leap_landings(
                terrain, transitions, leap, frontier=frontier & gap_edges, step=step, scheduled=scheduled
            )
        entered = scheduled.pop(step + 1, 0) if scheduled else 0
        for source, destinations in transitions:
            if squares := frontier & source:
                squares |= squares << 1 | squares >> 1  # `dilate_mask`, inlined: hot loop
                entered |= (squares | squares << ROW_STRIDE | squares >> ROW_STRIDE) & destinations
        frontier = entered & unseen
        if not frontier and not scheduled:
            break
        unseen ^= frontier
        seen |= frontier
        layers.append(seen)
    return tuple(layers)


@lru_cache(maxsize=512)  # most hits are recent, and a larger cache is slower
def flood_fill(
    terrain: Terrain, start: Square, blocked: SquareMask, max_steps: int, leap: int
) -> tuple[SquareMask, ...]:
    """Return layers: layer n holds the squares within n steps of `start`.

    `leap` is the rise or gap, in feet, that the mover clears.
    """
    return _expand_flood_fill_frontier(
        terrain,
        terrain.get_movement_transitions(leap),
        leap,
        scheduled={0: 1 << start},
        blocked=blocked,
        max_steps=max_steps,
    )


@lru_cache(maxsize=256)
def flood_fill_with_long_leap(
    terrain: Terrain, start: Square, blocked: SquareMask, max_steps: int, leap: int, long_leap: int
) -> tuple[SquareMask, ...]:
    """Like `flood_fill`, but one leap of the path may be up to `long_leap` feet."""
    scheduled, transitions, previous_layer = {0: 1 << start}, terrain.get_movement_transitions(long_leap), 0
    for step, seen in enumerate(flood_fill(terrain, start, blocked, max_steps, leap)):
        frontier, previous_layer = seen ^ previous_layer, seen
        if frontier & terrain.gap_edges:
            _schedule_leap_landings(
                terrain,
                transitions,
                long_leap,
                frontier=frontier & terrain.gap_edges,
                step=step,
                scheduled=scheduled,
            )
        for source, destinations in transitions:
            if frontier & source:
                scheduled[step + 1] = (
                    scheduled.get(step + 1, 0) | dilate_mask(frontier & source) & destinations
                )
    return _expand_flood_fill_frontier(
        terrain,
        terrain.get_movement_transitions(leap),
        leap,
        scheduled=scheduled,
        blocked=blocked,
        max_steps=max_steps,
    )


@lru_cache(maxsize=1024)
def flood_fill_from_goal(terrain: Terrain, goal: SquareMask, leap: int) -> tuple[SquareMask, ...]:
    """Return layers: layer n holds the squares within n steps of `goal`, ignoring combatants."""
    backward = tuple(
        (destinations, source) for source, destinations in terrain.get_movement_transitions(leap)
    )
    return _expand_flood_fill_frontier(
        terrain,
        backward,
        leap,
        scheduled={0: goal & terrain.non_walls},
        blocked=0,
        max_steps=ROW_STRIDE * ROW_STRIDE,
    )


def count_steps_to(layers: Iterable[SquareMask], square: Square) -> int | None:
    bit = 1 << square
    for steps, layer in enumerate(layers):
        if layer & bit:
            return steps
    return None


def _list_path_predecessors(
    terrain: Terrain, layers: Sequence[SquareMask], square: Square, step: int, leap: int
) -> list[tuple[Square, ...]]:
    """Return the ways to enter `square` at `step`: each is the gaps crossed, then the earlier square."""
    neighbours = get_radius_mask(square, 1) & layers[step - 1]
    walkable = sum(
        source
        for source, destinations in terrain.get_movement_transitions(leap)
        if destinations >> square & 1
    )
    ways: list[tuple[Square, ...]] = [(neighbour,) for neighbour in iterate_squares(neighbours & walkable)]
    for direction in () if ways else (1, -1, ROW_STRIDE, -ROW_STRIDE):
        crossed = [square + direction]
        while len(crossed) < step and contains_square(terrain.gaps, crossed[-1]):
            crossed.append(crossed[-1] + direction)
        if len(crossed) > 1 and contains_square(layers[step - len(crossed)], crossed[-1]):
            ways.append(tuple(crossed))
    return ways or [(neighbour,) for neighbour in iterate_squares(neighbours)]  # a rise above `leap`


def trace_path(
    terrain: Terrain, layers: Sequence[SquareMask], destination: Square, leap: int
) -> tuple[Square, ...]:
    """Return a shortest path from the start of the flood fill `layers` to `destination`, both included.

    The path includes any gaps that it leaps. It is empty if `layers` does not contain `destination`.
    """
    step = count_steps_to(layers, destination)
    if step is None:
        return ()
    start, path = layers[0].bit_length() - 1, [destination]

    def get_detour(way: tuple[Square, ...]) -> float:
        position = decode_square(way[-1])
        return dist(position, decode_square(start)) + dist(position, decode_square(destination))

    while step:
        path += min(_list_path_predecessors(terrain, layers, path[-1], step, leap), key=get_detour)
        step = count_steps_to(layers, path[-1])
    return tuple(reversed(path))
