"""Helpers that start a generated campaign and edit its region."""

import tomllib

from attrs import evolve

from ai.campaign_policy import suggest_campaign_decision
from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.frontier.region_prompt import RegionPrompt, TakeJobDecision
from engine.campaign.frontier.setup import StartRunDecision
from engine.campaign.frontier.state import JobOffer
from engine.campaign.runner import CampaignRunner
from tests.support.campaign_fixture import conclude_fight


def build_frontier_content(rules="d6", events_toml=None):
    """With `events_toml`, its events replace the built-in ones, and arcs and banter are off."""
    content = campaigns.build_campaign_content(load_builtin_library(), rules, "frontier")
    if events_toml is None:
        return content
    library = load_builtin_library().copy_library()
    library.events.clear()
    library.add_tables_without_validation("test", tomllib.loads(events_toml))
    spec = content.frontier.spec
    lengths = {name: evolve(length, event_percent=100) for name, length in spec.lengths.items()}
    frontier = evolve(
        content.frontier, events=library.events.build_dict_of_entries(), spec=evolve(spec, lengths=lengths)
    )
    return evolve(content, frontier=frontier, arcs={}, lines={})


def start_frontier_run(content, seed=1, length="short", team_id="sage"):
    """Return a runner at the run's introduction."""
    runner = CampaignRunner.start_campaign(
        content, seed, campaigns.build_team_draft(load_builtin_library(), team_id)
    )
    while runner.question_kind != "run-setup":
        runner.apply_decision(suggest_campaign_decision(runner.campaign))
    runner.apply_decision(StartRunDecision(length))
    return runner


def advance_to_region(runner, won=True):
    """Apply suggested decisions, and conclude any fight as `won`, until the region prompt."""
    while not isinstance(runner.campaign.question, RegionPrompt):
        if runner.is_fighting:
            conclude_fight(runner, won=won)
        else:
            runner.apply_decision(suggest_campaign_decision(runner.campaign))
    return runner


def start_first_week(rules="d6", events_toml="", **arguments):
    return advance_to_region(start_frontier_run(build_frontier_content(rules, events_toml), **arguments))


def set_offers(runner, *jobs, **offer_fields):
    """Replace the board with `jobs`, each a (job id, site index) pair, and return the offers."""
    offers = tuple(JobOffer(job_id, site_index, "standard", 0, **offer_fields) for job_id, site_index in jobs)
    runner.campaign.update_region(offers=offers, days_left=30)
    return offers


def take_job(runner, job_id, site_index=0):
    runner.apply_decision(TakeJobDecision(set_offers(runner, (job_id, site_index))[0]))


def set_fear(runner, site_index, fear):
    runner.campaign.frontier = runner.campaign.region.replace_site(site_index, fear=fear)
