"""Travel times and routes on a region's roads."""

from collections.abc import Iterable
from functools import lru_cache
from heapq import heappop, heappush

from attrs import frozen

from engine.campaign.frontier.state import FrontierState, Road


@frozen
class Route:
    """`site_indexes` includes both ends."""

    days: int
    site_indexes: tuple[int, ...]


@lru_cache(maxsize=256)
def find_fastest_road_routes(roads: tuple[Road, ...], origin_index: int) -> dict[int, Route]:
    """Return the fastest route from `origin_index` to each connected site."""
    routes: dict[int, Route] = {}
    queue: list[tuple[int, tuple[int, ...]]] = [(0, (origin_index,))]
    while queue:
        days, path = heappop(queue)
        if path[-1] not in routes:
            routes[path[-1]] = Route(days, path)
            for road in roads:
                if path[-1] in (road.first_index, road.second_index):
                    heappush(
                        queue, (days + road.days, (*path, road.first_index + road.second_index - path[-1]))
                    )
    return routes


def count_travel_days(frontier: FrontierState, site_index: int) -> int:
    """Return the days from the team's position to `site_index`."""
    return find_fastest_road_routes(frontier.roads, frontier.team_index)[site_index].days


def find_nearest_site_index(frontier: FrontierState, origin_index: int, indexes: Iterable[int]) -> int | None:
    routes = find_fastest_road_routes(frontier.roads, origin_index)
    return min(indexes, key=lambda index: routes[index].days, default=None)


def list_adjacent_site_indexes(frontier: FrontierState, site_index: int) -> list[int]:
    return [
        road.first_index + road.second_index - site_index
        for road in frontier.roads
        if site_index in (road.first_index, road.second_index)
    ]
