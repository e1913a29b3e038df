"""Selection of the sites and people that fill a text's roles."""

from attrs import evolve

from engine.campaign.frontier.placeholders import build_role_placeholder_values
from engine.campaign.frontier.state import Cast, FrontierState
from engine.campaign.frontier.travel_routes import find_nearest_site_index
from engine.campaign.state import CampaignState


def build_story_cast(frontier: FrontierState, site_index: int, person_index: int | None = None) -> Cast:
    """Return the cast at `site_index`, with the nearest other settlement, ruin and dead person."""
    dead_indexes_by_site = {
        person.home_index: index for index, person in enumerate(frontier.people) if person.status == "dead"
    }
    grave_index = find_nearest_site_index(frontier, site_index, dead_indexes_by_site)
    other_indexes = [index for index in frontier.list_inhabited_site_indexes() if index != site_index]
    return Cast(
        site_index,
        person_index,
        neighbour_index=find_nearest_site_index(frontier, site_index, other_indexes),
        ruin_index=find_nearest_site_index(frontier, site_index, frontier.list_site_indexes("fallen")),
        lost_index=None if grave_index is None else dead_indexes_by_site[grave_index],
    )


def build_default_story_cast(frontier: FrontierState, site_index: int, seed: int = 0) -> Cast:
    """Return the cast at `site_index` with the resident that `seed` selects, if there is one."""
    residents = frontier.list_resident_indexes(site_index)
    return build_story_cast(frontier, site_index, residents[seed % len(residents)] if residents else None)


def update_story_cast(frontier: FrontierState, previous: Cast) -> Cast:
    """Return `previous` for a later week. A person who has died moves to the role `lost`."""
    cast = build_story_cast(frontier, previous.place_index)
    if previous.person_index is not None:
        status = frontier.people[previous.person_index].status
        if status == "dead":
            return evolve(cast, lost_index=previous.person_index)
        cast = evolve(cast, person_index=previous.person_index if status == "present" else None)
    return cast if previous.lost_index is None else evolve(cast, lost_index=previous.lost_index)


def clone_campaign_with_cast(campaign: CampaignState, cast: Cast, actor: int = 0) -> CampaignState:
    clone = campaign.clone_state()
    clone.update_region(cast=cast)
    clone.actor, clone.partner = actor, None
    return clone


def can_fill_story_roles(campaign: CampaignState, roles: frozenset[str]) -> bool:
    return roles <= {"place", "nemesis"} or roles <= build_role_placeholder_values(campaign).keys()
