"""Selection and casting of the event that plays at a point of the week."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import ClassVar

from attrs import frozen

from engine.campaign.content import CampaignContent
from engine.campaign.frontier.placeholders import list_required_story_roles
from engine.campaign.frontier.state import Cast, Sequel
from engine.campaign.frontier.story_roles import (
    build_story_cast,
    can_fill_story_roles,
    clone_campaign_with_cast,
    update_story_cast,
)
from engine.campaign.mission_flow import GoToNodeStep
from engine.campaign.recruitment import derive_rng_from_dice
from engine.campaign.requirements import get_requirement_error_by_hero_index, meets_requirements
from engine.campaign.state import CampaignState
from engine.definitions.frontier_schema import EventTiming, RegionEvent
from engine.model.action_context import ActionContext
from engine.model.actions import Step
from engine.setup.encounter_generator import shuffle_items

_UNINHABITED_TIMINGS = ("road", "camp")  # the team is not in a settlement, so no resident is present


def list_linked_event_ids(events: dict[str, RegionEvent], event_id: str) -> list[str]:
    """Return `event_id`, followed by every event that its `go` and `branches` can reach."""
    event_ids = [event_id]
    for event in (events[reached_id] for reached_id in event_ids):
        for approach in event.approaches:
            for result in approach.results:
                for target_id in result.iter_target_node_ids(event.go):
                    if target_id in events and target_id not in event_ids:
                        event_ids.append(target_id)
    return event_ids


def exclude_events_after_retry(campaign: CampaignState, played_event_ids: tuple[str, ...]) -> None:
    """Mark `played_event_ids`, from before a retry, as played in the restored `campaign`.

    A sequel that is pending again stays playable, because its story would otherwise have no end.
    """
    events = campaign.generated_region_content.events
    pending_ids = {
        event_id
        for sequel in campaign.region.sequels
        for event_id in list_linked_event_ids(events, sequel.event_id)
    }
    campaign.update_region(
        played_event_ids=tuple(event_id for event_id in played_event_ids if event_id not in pending_ids)
    )


@lru_cache(maxsize=1024)
def _get_story_event_roles(content: CampaignContent, event_id: str) -> frozenset[str]:
    assert content.frontier
    events = content.frontier.events
    return list_required_story_roles(tuple(events[name] for name in list_linked_event_ids(events, event_id)))


def _can_play_story_event(campaign: CampaignState, event_id: str) -> bool:
    """Return whether the event can play with the cast and the actor of `campaign`."""
    events = campaign.generated_region_content.events
    return (
        not get_requirement_error_by_hero_index(campaign, campaign.actor, events[event_id].needs)
        and meets_requirements(campaign, events[event_id].needs)
        and can_fill_story_roles(campaign, _get_story_event_roles(campaign.content, event_id))
        and set(campaign.region.played_event_ids).isdisjoint(list_linked_event_ids(events, event_id))
    )


def _has_time_for_sequel_events(campaign: CampaignState, event: RegionEvent) -> bool:
    """Return whether every sequel that `event` can schedule is due before the finale's week."""
    remaining_weeks = campaign.run_length.weeks - campaign.region.week
    return all(
        result.region.weeks <= remaining_weeks
        for approach in event.approaches
        for result in approach.results
        if result.region.sequel
    )


@frozen
class _CastEvent:
    event_id: str
    cast: Cast
    actor: int
    sequel: Sequel | None = None


def _iter_due_sequel_events(
    campaign: CampaignState, timings: tuple[EventTiming, ...]
) -> Iterator[_CastEvent]:
    frontier, hero_names = (
        campaign.region,
        ["" if hero.history.is_dead else hero.name for hero in campaign.heroes],
    )
    for sequel in frontier.sequels:
        timing = campaign.generated_region_content.events[sequel.event_id].when
        if timing not in timings or sequel.week > frontier.week or sequel.actor_name not in hero_names:
            continue
        cast, actor = update_story_cast(frontier, sequel.cast), hero_names.index(sequel.actor_name)
        if timing == "return":
            if frontier.team_index != cast.place_index:
                continue
            if cast.person_index not in frontier.list_resident_indexes(cast.place_index):
                cast = build_story_cast(frontier, cast.place_index)
        if _can_play_story_event(clone_campaign_with_cast(campaign, cast, actor), sequel.event_id):
            yield _CastEvent(sequel.event_id, cast, actor, sequel)


def _iter_random_events(
    campaign: CampaignState, timings: tuple[EventTiming, ...], site_index: int, rng: Random
) -> Iterator[_CastEvent]:
    """Yield the playable events of `timings` in weighted random order."""
    frontier, events = campaign.region, campaign.generated_region_content.events
    event_ids = [
        event_id
        for event_id, event in events.items()
        if event.when in timings
        and event_id not in frontier.played_event_ids
        and _has_time_for_sequel_events(campaign, event)
    ]
    for event_id in sorted(event_ids, key=lambda name: -(rng.random() ** (1 / events[name].weight))):
        timing = events[event_id].when
        residents = [] if timing in _UNINHABITED_TIMINGS else frontier.list_resident_indexes(site_index)
        if timing == "fall":
            residents = [
                index
                for index, person in enumerate(frontier.people)
                if person.origin_index == site_index and person.status == "present"
            ]
        person_indexes: list[int | None] = [*shuffle_items(rng, residents)] or [None]
        for person_index in person_indexes:
            cast = build_story_cast(frontier, site_index, person_index)
            for actor in shuffle_items(rng, campaign.living_hero_indexes):
                if _can_play_story_event(clone_campaign_with_cast(campaign, cast, actor), event_id):
                    yield _CastEvent(event_id, cast, actor)


@frozen
class PlayEventStep(Step[CampaignState]):
    """Play a due sequel of `timings`, or else, with a chance of `percent`, another event of them."""

    tag: ClassVar[str] = "frontier.event"
    timings: tuple[EventTiming, ...]
    site_index: int
    percent: int = 100

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        rng = derive_rng_from_dice(context)
        selected = next(_iter_due_sequel_events(campaign, self.timings), None)
        if not selected and rng.random() * 100 < self.percent:
            timings = tuple(timing for timing in self.timings if timing not in ("sequel", "return"))
            selected = next(_iter_random_events(campaign, timings, self.site_index, rng), None)
        if selected:
            frontier = campaign.region
            linked_ids = list_linked_event_ids(campaign.generated_region_content.events, selected.event_id)
            campaign.update_region(
                cast=selected.cast,
                played_event_ids=(*frontier.played_event_ids, *linked_ids),
                sequels=tuple(sequel for sequel in frontier.sequels if sequel.event_id != selected.event_id),
            )
            campaign.actor, campaign.partner = selected.actor, None
            campaign.push_steps(GoToNodeStep(selected.event_id))
