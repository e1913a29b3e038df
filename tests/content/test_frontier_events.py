"""The built-in Frontier events: their count, their chains, and that each can be cast and resolved."""

from collections import Counter
from statistics import fmean

import pytest
from attrs import evolve

from content.library import load_builtin_library
from engine.campaign.decisions import ContinueDecision, NoticePrompt, get_decision_error
from engine.campaign.frontier.events import PlayEventStep
from engine.campaign.frontier.state import JobOffer, NemesisEncounter, Sequel, Vow
from engine.campaign.frontier.story_roles import build_story_cast
from engine.campaign.scenes import ApproachDecision, ScenePrompt
from engine.definitions.story_schema import Requirements
from tests.support.campaign_fixture import get_page_text
from tests.support.frontier_fixture import advance_to_region, build_frontier_content, start_frontier_run

EVENTS = load_builtin_library().events
CHAINED_TIMINGS = ("sequel", "return")
MAX_PAGE_WORD_COUNT = 95
SITE_INDEX, RUIN_INDEX = 0, 1


def list_sequel_ids(event):
    results = (result for approach in event.approaches for result in approach.results)
    return {result.region.sequel for result in results if result.region.sequel}


def is_accepted(accepted_values, value):
    return not accepted_values or value in accepted_values


def configure_site(campaign, needs):
    """Give `SITE_INDEX` a built-in place, a status and residents that meet the region `needs`."""
    place_id, status = next(
        (place_id, status)
        for status in needs.status or ("standing", "wild")
        for place_id, place in campaign.generated_region_content.places.items()
        if (status == "wild") != bool(place.service)
        and is_accepted(needs.biomes, place.biome)
        and is_accepted(needs.services, place.service)
    )
    region = campaign.region.replace_site(RUIN_INDEX, status="fallen").replace_site(
        SITE_INDEX,
        place_id=place_id,
        status=status,
        fear={"wild": 0, "fallen": 5}.get(status, needs.min_fear),
        helped_count=int("helped" in needs.facts),
        ignored_count=int("ignored" in needs.facts),
    )
    region = region.replace_person(region.list_resident_indexes(RUIN_INDEX)[0], status="dead")
    for index in region.list_resident_indexes(SITE_INDEX):
        region = region.replace_person(
            index,
            trade=(*needs.trades, "mayor")[0],
            regard=max(needs.min_regard, min(0, needs.max_regard)),
            origin_index=RUIN_INDEX if "refugee" in needs.facts else SITE_INDEX,
            home_index=SITE_INDEX if region.sites[SITE_INDEX].is_inhabited else RUIN_INDEX + 1,
        )
    campaign.frontier = region


def configure_history(campaign, needs):
    """Set the nemesis, job, week, rival and vows to meet the region `needs`."""
    content, hero_name = campaign.generated_region_content, campaign.heroes[0].name
    nemesis_id = next(
        name
        for name, nemesis in content.nemeses.items()
        if is_accepted(needs.nemesis, nemesis.kind) or name in needs.nemesis
    )
    job_id = next(
        name
        for name, job in content.jobs.items()
        if is_accepted(needs.jobs, job.purpose) and is_accepted(needs.foes, job.kind)
    )
    campaign.frontier = campaign.region.replace_nemesis(
        nemesis_id=nemesis_id,
        site_index=SITE_INDEX,
        trick_order=(0,),
        trick_count=1,
        completed_step_count=needs.min_plan,
        broken_parts=("tail",),
        encounters=tuple(NemesisEncounter(RUIN_INDEX, won, hero_name) for won in (False, True)),
    )
    campaign.update_region(
        week={"early": 1, "middle": 4, "late": 7}[(*needs.stages, "early")[0]],
        active_offer=JobOffer(job_id, SITE_INDEX, "standard", 0),
        rival_standing=max(needs.min_rival, min(0, needs.max_rival)),
        rival_job_count=9,
        veteran_team_id=campaign.region.rival_team_id,
        vows=tuple(
            Vow("return", hero_name, RUIN_INDEX, 1, 9, status=status) for status in ("open", "kept", "broken")
        ),
    )


def configure_team(campaign, needs):
    """Set the flags, the bonds and the first hero to meet `needs`."""
    spec = evolve(
        campaign.heroes[0].spec,
        faunus="fox ears",
        drive=(*needs.drives, "home")[0],
        temperament=(*needs.temperaments, "steady")[0],
    )
    campaign.update_hero(0, spec=spec, scars=("a burn",))
    campaign.flags, campaign.lien = needs.flags, 1000
    campaign.bonds = tuple(evolve(bond, strength=needs.region.min_bond) for bond in campaign.bonds)


def open_event(runner, event_id):
    """Build a state that meets the needs of `event_id`, and run an event slot with no other candidate."""
    campaign, event = runner.campaign, EVENTS[event_id]
    configure_site(campaign, event.needs.region)
    configure_history(campaign, event.needs.region)
    configure_team(campaign, event.needs)
    person_index = next(
        index for index, person in enumerate(campaign.region.people) if person.status == "present"
    )
    sequel = Sequel(
        event_id, build_story_cast(campaign.region, SITE_INDEX, person_index), campaign.heroes[0].name, 0
    )
    campaign.update_region(
        team_index=SITE_INDEX,
        played_event_ids=tuple(
            name for name, other in EVENTS.items() if name != event_id and other.when != "linked"
        ),
        sequels=(sequel,) if event.when in CHAINED_TIMINGS else (),
    )
    campaign.push_steps(NoticePrompt(""), PlayEventStep((event.when,), SITE_INDEX), NoticePrompt(""))
    runner.apply_decision(ContinueDecision())


def test_event_count_and_branching_chain_count():
    starting_events = [event for event in EVENTS.values() if event.when not in (*CHAINED_TIMINGS, "linked")]
    assert len(starting_events) >= 120
    assert sum(len(list_sequel_ids(event)) >= 2 for event in starting_events) >= 20


def test_every_timing_has_several_events_without_needs():
    counts = Counter(event.when for event in EVENTS.values() if event.needs == Requirements())
    for timing in ("opening", "road", "victory", "defeat", "camp", "fall", "finale"):
        assert counts[timing] >= 5, timing


def test_events_have_short_pages_under_unique_titles():
    title_counts = Counter(scene.title for scene in build_frontier_content().scenes.values())
    assert [event.title for event in EVENTS.values() if title_counts[event.title] != 1] == []
    assert [name for name, event in EVENTS.items() if len(event.text.split()) > MAX_PAGE_WORD_COUNT] == []


@pytest.mark.parametrize(
    "get_delta",
    [lambda result: result.threat, lambda result: result.region.fear + result.region.neighbour_fear],
    ids=["threat", "fear"],
)
def test_mean_effect_of_an_approach_is_near_zero(get_delta):
    approaches = [approach for event in EVENTS.values() for approach in event.approaches]
    assert abs(fmean(fmean(map(get_delta, approach.results)) for approach in approaches)) < 0.15


def test_every_event_can_be_cast_and_resolved_with_no_unfilled_placeholder():
    runner = advance_to_region(start_frontier_run(build_frontier_content()))
    initial_state = runner.campaign
    for event_id, event in EVENTS.items():
        if event.when == "linked":
            continue
        runner.campaign = initial_state.clone_state()
        open_event(runner, event_id)
        opened_state = runner.campaign
        assert opened_state.question == ScenePrompt(event_id)
        texts = [get_page_text(runner), *(item.label + item.detail for item in runner.build_menu().options)]
        decisions = [ApproachDecision(index) for index in range(len(event.approaches))]
        legal_decisions = [
            decision for decision in decisions if not get_decision_error(opened_state, decision)
        ]
        assert len(legal_decisions) >= 2, event_id
        for decision in legal_decisions:
            runner.campaign = opened_state.clone_state()
            runner.apply_decision(decision)
            texts += [line.text for line in runner.campaign.result_lines]
        assert "{" not in "".join(texts), event_id
