"""Generation of a region from a seed. The team and any retired teams do not affect it."""

from itertools import combinations, cycle, product
from random import Random

from engine.campaign.frontier.state import (
    LAYOUT_COLUMNS,
    LAYOUT_ROWS,
    Cast,
    FrontierState,
    NemesisState,
    Person,
    Road,
    Site,
)
from engine.campaign.frontier.travel_routes import find_fastest_road_routes
from engine.definitions.frontier_schema import (
    MIN_WILD_SITE_COUNT,
    PEOPLE_PER_SETTLEMENT,
    SITE_COUNTS,
    FrontierContent,
    RunLengthName,
)
from engine.setup.encounter_generator import choose_random, shuffle_items

STARTING_FEARS = (1, 2, 3, 2, 1, 2, 1)  # the first is that of the team's starting settlement
EXTRA_ROAD_CHANCE = 0.45
SLOW_ROAD_CHANCES = (0.25, 0.55, 0.85)  # of taking 2 days, by the number of its ends in `SLOW_BIOMES`
SLOW_BIOMES = ("snow", "marsh", "cave")
type _Cell = tuple[int, int]  # a column and a row


def _generate_road_links(rng: Random, cells: list[_Cell]) -> list[tuple[int, int]] | None:
    """Return index pairs that connect adjacent `cells` without crossing, or None if there are none."""

    def is_diagonal(pair: tuple[int, int]) -> bool:
        return all(first != second for first, second in zip(cells[pair[0]], cells[pair[1]], strict=True))

    adjacent_pairs = [
        (first_index, second_index)
        for (first_index, first), (second_index, second) in combinations(enumerate(cells), 2)
        if max(abs(first[0] - second[0]), abs(first[1] - second[1])) == 1
    ]
    component_ids, links, midpoints = list(range(len(cells))), [], set()
    for pair in sorted(adjacent_pairs, key=lambda pair: rng.random() + 0.5 * is_diagonal(pair)):
        first, second = pair
        midpoint = cells[first][0] + cells[second][0], cells[first][1] + cells[second][1]
        is_redundant = component_ids[first] == component_ids[second]
        if midpoint in midpoints or (
            is_redundant and (is_diagonal(pair) or rng.random() > EXTRA_ROAD_CHANCE)
        ):
            continue
        midpoints.add(midpoint)
        links.append(pair)
        merged_id, kept_id = component_ids[second], component_ids[first]
        component_ids = [kept_id if value == merged_id else value for value in component_ids]
    return links if len(set(component_ids)) == 1 else None


def _choose_place_ids(content: FrontierContent, rng: Random) -> tuple[list[str], list[str]]:
    """Return the ids of the settlements, which have different services where possible, and of wild sites."""
    site_count = choose_random(rng, SITE_COUNTS)
    wild_count = max(MIN_WILD_SITE_COUNT, site_count - len(STARTING_FEARS), site_count * 2 // 5)
    place_ids = shuffle_items(rng, sorted(content.places))
    services = [content.places[place_id].service for place_id in place_ids]
    ranked = sorted(range(len(place_ids)), key=lambda index: services[:index].count(services[index]))
    return (
        [place_ids[index] for index in ranked if services[index]][: site_count - wild_count],
        [place_ids[index] for index in ranked if not services[index]][:wild_count],
    )


def _generate_residents(content: FrontierContent, rng: Random, settlement_count: int) -> tuple[Person, ...]:
    spec = content.spec
    identities = shuffle_items(rng, [(name, key) for key, names in spec.people.items() for name in names])
    home_indexes = [*range(settlement_count)] * PEOPLE_PER_SETTLEMENT
    return tuple(
        Person(name, pronouns, trade, origin_index=home_index, home_index=home_index)
        for home_index, (name, pronouns), trade in zip(
            home_indexes, identities, cycle(shuffle_items(rng, spec.trades)), strict=False
        )
    )


def generate_region(content: FrontierContent, seed: int, length_name: RunLengthName) -> FrontierState:
    """Return the region of `seed`. Settlements precede wild sites, and the team starts at index 0."""
    rng = Random(f"region {seed}")
    settlement_ids, wild_ids = _choose_place_ids(content, rng)
    place_ids = settlement_ids + wild_ids
    while True:
        cells = shuffle_items(rng, product(range(LAYOUT_COLUMNS), range(LAYOUT_ROWS)))[: len(place_ids)]
        if links := _generate_road_links(rng, [(column, row) for column, row in cells]):
            break
    sites = tuple(
        Site(place_id, content.places[place_id].name, column, row, "standing", STARTING_FEARS[index])
        if index < len(settlement_ids)
        else Site(place_id, content.places[place_id].name, column, row, "wild")
        for index, (place_id, (column, row)) in enumerate(zip(place_ids, cells, strict=True))
    )

    def generate_road(first_index: int, second_index: int) -> Road:
        biomes = [content.places[place_ids[index]].biome for index in (first_index, second_index)]
        is_slow = rng.random() < SLOW_ROAD_CHANCES[sum(biome in SLOW_BIOMES for biome in biomes)]
        return Road(first_index, second_index, 2 if is_slow else 1)

    roads = tuple(generate_road(*link) for link in links)
    routes = find_fastest_road_routes(roads, 0)
    lair_index = max(range(len(settlement_ids), len(sites)), key=lambda index: routes[index].days)
    nemesis_id = choose_random(rng, sorted(content.nemeses))
    nemesis = content.nemeses[nemesis_id]
    trick_indexes = shuffle_items(rng, range(len(nemesis.tricks)))
    return FrontierState(
        seed,
        length_name,
        choose_random(rng, content.spec.names),
        sites,
        roads,
        people=_generate_residents(content, rng, len(settlement_ids)),
        nemesis=NemesisState(
            nemesis_id,
            choose_random(rng, nemesis.names),
            lair_index=lair_index,
            site_index=lair_index,
            trick_order=tuple(sorted(trick_indexes, key=lambda index: not nemesis.tricks[index].borrows)),
        ),
        team_index=0,
        cast=Cast(0),
    )
