"""The route through a written campaign, derived from its missions. It names nothing that lies ahead."""

from typing import Literal

from attrs import frozen

from engine.campaign.content import CampaignContent
from engine.campaign.requirements import meets_story_requirements
from engine.campaign.state import CampaignState
from engine.definitions.story_schema import Mission, Requirements, StoryResult
from engine.presentation.event_text import LogLine

StopStatus = Literal["won", "lost", "played", "next", "ahead", "possible", "skipped"]
_ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_VISITED_STATUSES = ("won", "lost", "played", "next")
_STATUS_LABELS = frozendict({"won": "won", "lost": "with a defeat", "played": "done", "next": "next"})


@frozen
class RouteStop:
    """A mission, or a fork between one and `alternative_count` others.

    `name` and `place` are empty unless the team has reached it. "played" has no recorded outcome, and
    "possible" is ahead and has requirements.
    """

    status: StopStatus
    name: str = ""
    place: str = ""
    alternative_count: int = 0
    is_last: bool = False


@frozen
class RouteAct:
    """`title` has the act's name only if the team has reached it."""

    title: str
    stops: tuple[RouteStop, ...]
    is_current: bool


def format_act_number(campaign: CampaignState, act_index: int) -> str:
    index = campaign.content.story_act_indexes.index(act_index)
    return f"Act {_ROMAN_NUMERALS[index] if index < len(_ROMAN_NUMERALS) else index + 1}"


def _list_results_by_story_node(content: CampaignContent) -> list[tuple[StoryResult, ...]]:
    """Return the results of each scene and fight. One result of a group applies in a playthrough."""
    return [
        *(
            tuple(result for item in scene.approaches for result in item.results)
            for scene in content.scenes.values()
        ),
        *(fight.results for fight in content.fights.values()),
    ]


def _are_missions_mutually_exclusive(content: CampaignContent, first: Mission, second: Mission) -> bool:
    """Whether the missions' needs contradict each other, or need flags that one choice decides between."""
    first_flags, second_flags = set(first.needs.flags), set(second.needs.flags)
    if first_flags & set(second.needs.without) or second_flags & set(first.needs.without):
        return True
    if not (first_flags - second_flags and second_flags - first_flags):
        return False
    expected_patterns = {(True, False), (False, True)}
    return any(
        {
            (
                not (first_flags - second_flags).isdisjoint(result.set),
                not (second_flags - first_flags).isdisjoint(result.set),
            )
            for result in results
        }
        - {(False, False)}
        == expected_patterns
        for results in _list_results_by_story_node(content)
    )


def _get_mission_status(campaign: CampaignState, mission_index: int, mission: Mission) -> StopStatus:
    for record in campaign.mission_records:
        if record.mission_index == mission_index:
            return record.outcome
    if mission_index < campaign.mission_index:  # it was passed under format 1, so the flags decide
        return "played" if meets_story_requirements(campaign, mission.needs) else "skipped"
    if campaign.ending:
        return "skipped"
    if mission_index == campaign.mission_index:
        return "next"
    return "ahead" if mission.needs == Requirements() else "possible"


def _build_act_route_stops(campaign: CampaignState, act_index: int) -> tuple[RouteStop, ...]:
    content = campaign.content
    groups: list[list[tuple[Mission, StopStatus, int]]] = []
    for mission_index, (owner_index, mission) in enumerate(content.missions):
        if owner_index != act_index:
            continue
        status = _get_mission_status(campaign, mission_index, mission)
        if groups and all(
            _are_missions_mutually_exclusive(content, other, mission)
            and not (status in _VISITED_STATUSES and other_status in _VISITED_STATUSES)
            for other, other_status, _ in groups[-1]
        ):
            groups[-1].append((mission, status, mission_index))
        else:
            groups.append([(mission, status, mission_index)])
    stops = []
    for group in groups:
        mission, status, _ = max(group, key=lambda item: (item[1] in _VISITED_STATUSES, item[1] != "skipped"))
        name, place = (mission.name, mission.place) if status in _VISITED_STATUSES else ("", "")
        stops.append(
            RouteStop(status, name, place, len(group) - 1, group[-1][2] == len(content.missions) - 1)
        )
    return tuple(stops)


def build_story_route(campaign: CampaignState) -> list[RouteAct]:
    acts = []
    for act_index in campaign.content.story_act_indexes:
        title = format_act_number(campaign, act_index)
        if act_index <= campaign.act_index:
            title += f": {campaign.content.acts[act_index].name}"
        acts.append(
            RouteAct(title, _build_act_route_stops(campaign, act_index), act_index == campaign.act_index)
        )
    return acts


def _format_route_stop(stop: RouteStop) -> str:
    if stop.name:
        fork_text = ", chosen at a fork" if stop.alternative_count else ""
        return f"{stop.name}, {stop.place} ({_STATUS_LABELS[stop.status]}{fork_text})"
    if stop.status == "skipped":
        return "A road not taken"
    if stop.alternative_count:
        return f"A fork of {stop.alternative_count + 1} roads"
    return (
        "A possible mission" if stop.status == "possible" else "The finale" if stop.is_last else "A mission"
    )


def format_story_route_lines(campaign: CampaignState) -> list[LogLine]:
    return [
        line
        for act in build_story_route(campaign)
        for line in (
            LogLine(act.title, tone="heading"),
            *(LogLine(f"  {_format_route_stop(stop)}", tone="quiet") for stop in act.stops),
        )
    ]
