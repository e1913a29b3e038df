"""Region generation, weeks, fear, the rival and the ending."""

import re

import pytest

from ai.generated_campaign_policy import choose_region_decision
from engine.campaign.camp import RestDecision
from engine.campaign.consequences import format_story_result_effects
from engine.campaign.decisions import get_decision_error
from engine.campaign.fights import FightPrompt, RetryMissionDecision
from engine.campaign.frontier.generation import generate_region
from engine.campaign.frontier.job_board import generate_job_offers
from engine.campaign.frontier.region_prompt import (
    ActivityDecision,
    PassWeekDecision,
    TakeJobDecision,
    TravelDecision,
)
from engine.campaign.frontier.setup import SetSeedDecision, StartRunDecision
from engine.campaign.frontier.travel_routes import (
    count_travel_days,
    find_fastest_road_routes,
    list_adjacent_site_indexes,
)
from engine.campaign.runner import CampaignRunner
from engine.definitions.region_schema import RegionEffects
from engine.definitions.story_schema import StoryResult
from tests.support.campaign_fixture import advance_to_question, conclude_fight, get_page_text
from tests.support.frontier_fixture import (
    advance_to_region,
    build_frontier_content,
    set_fear,
    set_offers,
    start_first_week,
    take_job,
)


def pass_week(runner):
    runner.apply_decision(PassWeekDecision())
    advance_to_region(runner)


def test_seeds_give_different_connected_regions():
    content, place_sets = build_frontier_content().frontier, set()
    for seed in range(60):
        region = generate_region(content, seed, "short")
        assert 8 <= len(region.sites) <= 12
        assert len(find_fastest_road_routes(region.roads, 0)) == len(region.sites)
        assert len({(site.column, site.row) for site in region.sites}) == len(region.sites)
        assert len({person.name for person in region.people}) == len(region.people)
        assert all(
            len(region.list_resident_indexes(index)) == 2 for index in region.list_inhabited_site_indexes()
        )
        assert region.sites[region.nemesis.lair_index].status == "wild"
        place_sets.add(frozenset(site.place_id for site in region.sites))
    assert len(place_sets) == 60


def test_seed_gives_the_same_region_and_jobs_to_another_team_and_ruleset():
    first, second = (
        start_first_week(rules, seed=9, team_id=team_id).campaign.region
        for rules, team_id in (("d6", "sage"), ("roc", "rust"))
    )
    assert (first.sites, first.roads, first.people, first.nemesis) == (
        second.sites, second.roads, second.people, second.nemesis,
    )  # fmt: skip
    assert first.offers == second.offers
    assert len({offer.site_index for offer in first.offers}) == 3


def test_only_a_valid_entered_seed_is_used():
    runner = CampaignRunner.start_campaign(build_frontier_content(), 1)
    advance_to_question(runner, "run-setup")
    for text in ("", "-3", "1.5", "moss", "²", "9" * 19):
        assert "a seed is a number" in get_decision_error(runner.campaign, SetSeedDecision(text))
    runner.apply_decision(SetSeedDecision(" 0042 "))
    runner.apply_decision(StartRunDecision("long"))
    assert (
        runner.campaign.region.sites
        == generate_region(runner.campaign.generated_region_content, 42, "long").sites
    )


def test_resting_spends_the_days_that_a_journey_needs():
    runner = start_first_week()
    campaign, site_index = runner.campaign, list_adjacent_site_indexes(runner.campaign.region, 0)[0]
    (offer,) = set_offers(runner, ("muster", site_index))
    campaign.update_region(days_left=count_travel_days(campaign.region, site_index) + 1)
    campaign.update_hero(0, aura=1)
    assert get_decision_error(campaign, RestDecision())
    assert "Too late afterwards" in ActivityDecision("rest").build_preview(campaign).warning
    runner.apply_decision(ActivityDecision("rest"))
    assert campaign.heroes[0].aura is None
    assert get_decision_error(campaign, TakeJobDecision(offer)).startswith("takes ")
    assert get_decision_error(campaign, TravelDecision(site_index)).startswith("takes ")
    assert choose_region_decision(campaign) == PassWeekDecision()


def test_jobs_have_their_stated_consequences():
    runner = start_first_week()
    campaign, lien = runner.campaign, runner.campaign.lien
    offers = set_offers(runner, ("night-howls", 1), ("hold-the-gate", 0), ("forward-post", 7))
    assert "fear 1 → 3" in TakeJobDecision(offers[1]).build_preview(campaign).detail.partition("Ignored: ")[2]
    runner.apply_decision(TakeJobDecision(offers[0]))
    advance_to_region(runner)
    region = campaign.region
    assert [(site.fear, site.helped_count, site.ignored_count) for site in region.sites[:2]] == [
        (3, 0, 1),
        (0, 1, 0),
    ]
    assert (region.week, region.team_index, region.days_left, campaign.threat) == (2, 1, 5, 3)
    assert campaign.lien == lien + 130 + campaign.content.config.stipend


@pytest.mark.parametrize(("fear", "expected_extra_count"), [(2, 0), (3, 1)])
def test_fear_draws_another_grimm(fear, expected_extra_count):
    runner = start_first_week()
    set_fear(runner, 0, fear)
    take_job(runner, "night-howls")
    assert runner.campaign.fight_modifiers.foes == expected_extra_count


def test_fallen_settlement_can_be_rebuilt():
    runner = start_first_week()
    campaign, resident_indexes = runner.campaign, runner.campaign.region.list_resident_indexes(1)
    set_fear(runner, 1, 4)
    (offer,) = set_offers(runner, ("night-howls", 1))
    assert TakeJobDecision(offer).build_preview(campaign).outcome.endswith("else a town falls")
    pass_week(runner)
    people = sorted(
        (campaign.region.people[index] for index in resident_indexes), key=lambda person: person.status
    )
    assert campaign.region.sites[1].status == "fallen"
    assert [(person.status, person.home_index == 1) for person in people] == [
        ("dead", True),
        ("present", False),
    ]
    take_job(runner, "street-by-street", 1)
    advance_to_region(runner)
    assert (campaign.region.sites[1].status, campaign.region.sites[1].fear) == ("rebuilt", 2)
    assert [campaign.region.people[index].name for index in campaign.region.list_resident_indexes(1)] == [
        people[1].name
    ]


def test_rival_does_a_claimed_job_or_resents_losing_it():
    runner = start_first_week()
    campaign = runner.campaign
    set_offers(runner, ("hold-the-gate", 0), is_claimed=True)
    pass_week(runner)
    assert (campaign.region.sites[0].fear, campaign.region.rival_job_count) == (1, 1)
    runner.apply_decision(TakeJobDecision(set_offers(runner, ("hold-the-gate", 0), is_claimed=True)[0]))
    assert campaign.region.rival_standing == -1


def test_retry_restores_the_region():
    runner = start_first_week()
    (offer,) = set_offers(runner, ("night-howls", 1))
    region = runner.campaign.region
    runner.apply_decision(TakeJobDecision(offer))
    conclude_fight(runner, won=False)
    runner.apply_decision(RetryMissionDecision())
    assert runner.campaign.region == region


def test_completed_plan_ends_the_run_at_a_settlement():
    runner = start_first_week()
    campaign = runner.campaign
    campaign.frontier = campaign.region.replace_nemesis(completed_step_count=3)
    campaign.threat = campaign.threat_limit + 1
    set_offers(runner)
    campaign.update_region(rival_standing=2)
    pass_week(runner)
    (offer,) = campaign.region.offers
    assert (offer.is_finale, campaign.region.week, campaign.threat) == (True, 2, 2)
    assert campaign.region.sites[offer.site_index].is_inhabited
    assert get_decision_error(campaign, PassWeekDecision())
    runner.apply_decision(TakeJobDecision(offer))
    assert campaign.get_prompt(FightPrompt).story_fight.finale
    assert (
        campaign.fight_modifiers.allies
        == campaign.content.catalog.teams[campaign.region.rival_team_id].members[:1]
    )
    conclude_fight(runner)
    texts = []
    while runner.question_kind == "notice":
        texts.append(get_page_text(runner))
        runner.apply_decision(runner.build_menu().options[0].action)
    assert campaign.won
    assert campaign.ending.endswith("-victory")
    for expected_text in ("Seed 1", *(site.name for site in campaign.region.sites if site.status != "wild")):
        assert expected_text in texts[-2]  # the last page is the summary


def test_stake_that_cannot_lower_the_threat_says_so():
    campaign = start_first_week().campaign
    campaign.threat = 0
    assert format_story_result_effects(campaign, StoryResult(threat=-1), 0) == ["threat stays at 0"]


def test_long_run_never_offers_a_template_in_consecutive_weeks():
    campaign, previous_ids = start_first_week(length="long").campaign, set()
    campaign.update_region(offered_job_ids=(), days_left=30)
    for week in range(1, campaign.run_length.weeks + 1):
        campaign.update_region(week=week)
        job_ids, region = [offer.job_id for offer in generate_job_offers(campaign)], campaign.region
        assert previous_ids.isdisjoint(job_ids), week
        previous_ids = set(job_ids)
        campaign.update_region(
            offered_job_ids=(*region.offered_job_ids, *job_ids),
            played_job_ids=(*region.played_job_ids, job_ids[0]),
        )


def test_job_about_a_train_is_fought_on_a_train():
    jobs = start_first_week().campaign.generated_region_content.jobs.values()
    map_ids = {job.map for job in jobs if job.objective == "ride" and re.search("train|wagon", job.about)}
    assert map_ids == {"freight-train", "ore-train"}


def test_stake_that_cannot_raise_the_fear_says_so():
    set_fear(runner := start_first_week(), site_index := runner.campaign.region.cast.place_index, 5)
    name, result = runner.campaign.region.sites[site_index].name, StoryResult(region=RegionEffects(fear=1))
    assert format_story_result_effects(runner.campaign, result, 0) == [f"{name} fear stays at 5 (it falls)"]


def test_threat_over_the_limit_is_not_reported_as_a_fraction():
    set_offers(runner := start_first_week())
    runner.campaign.threat = 5
    runner.apply_decision(PassWeekDecision())
    texts = [entry.text for entry in advance_to_region(runner).unsaved_journal_entries]
    assert "Another week gone: the threat rises to 6, past its limit of 5." in texts


def test_settlements_fall_with_different_sentences():
    set_offers(runner := start_first_week())
    for site_index in runner.campaign.region.list_inhabited_site_indexes()[:4]:
        set_fear(runner, site_index, 5)
    runner.apply_decision(PassWeekDecision())
    journal_text = " ".join(entry.text for entry in advance_to_region(runner).unsaved_journal_entries)
    fall_texts = runner.campaign.generated_region_content.spec.falls
    assert sum(max(text.split("{place}"), key=len) in journal_text for text in fall_texts) == 4
