"""Simulates whole campaigns through `CampaignRunner`."""

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from random import Random

from attrs import Factory, define, fields, frozen

from ai.campaign_policy import suggest_campaign_decision
from ai.generated_campaign_policy import JobPolicyName
from ai.playtest.autoplay import assign_policies, play_automated_fight
from ai.playtest.process_pool import map_in_processes
from ai.policies.defaults import DEFAULT_POLICY
from ai.policies.registry import load_plugin_policies
from engine.campaign.builder.hero_generator import generate_team_draft, get_team_creation_error
from engine.campaign.challenge_level import SetChallengeDecision
from engine.campaign.content import CampaignContent, TeamDraft
from engine.campaign.fights import FightPrompt
from engine.campaign.frontier.job_fights import get_active_job_key
from engine.campaign.frontier.setup import StartRunDecision
from engine.campaign.runner import CampaignRunner
from engine.campaign.scenes import ScenePrompt
from engine.campaign.team_selection import SetDeathRuleDecision
from engine.definitions.challenge import ChallengeName
from engine.definitions.frontier_schema import RunLengthName
from engine.model.actions import Action
from engine.model.events import DefeatEvent, Event
from engine.setup.encounter_generator import choose_random

MAX_DECISIONS = 5000  # a campaign that exceeds this counts as unfinished


@frozen
class CampaignSimulationConfig:
    """If `team_draft` is None, each seed selects a legal premade team or generates one."""

    content: CampaignContent
    seed: int
    team_draft: TeamDraft | None = None
    team_ai: str = DEFAULT_POLICY
    foe_ai: str = DEFAULT_POLICY
    scars: bool = False
    challenge: ChallengeName = "standard"
    length: RunLengthName = "short"
    job_policy: JobPolicyName = "sensible"


@define
class CampaignStatistics:
    """Campaign totals. `fought`, `victories` and `rounds` are keyed by fight name."""

    counts: Counter[str] = Factory(Counter)
    endings: Counter[str] = Factory(Counter)
    fought: Counter[str] = Factory(Counter)
    victories: Counter[str] = Factory(Counter)
    rounds: Counter[str] = Factory(Counter)
    scenes: Counter[str] = Factory(Counter)
    usage: Counter[str] = Factory(Counter)

    def merge_statistics_from(self, other: CampaignStatistics) -> None:
        for field in fields(CampaignStatistics):
            getattr(self, field.name).update(getattr(other, field.name))


def _choose_campaign_decision(
    config: CampaignSimulationConfig, campaign_runner: CampaignRunner, rng: Random
) -> Action:
    if campaign_runner.question_kind == "mortality":
        return SetDeathRuleDecision(config.scars)
    if campaign_runner.question_kind == "challenge":
        return SetChallengeDecision(config.challenge)
    if campaign_runner.question_kind == "run-setup":
        return StartRunDecision(config.length)
    return suggest_campaign_decision(campaign_runner.campaign, rng, config.job_policy, buys_in_town=True)


def simulate_campaign(
    config: CampaignSimulationConfig,
    run_index: int,
    should_stop: Callable[[CampaignRunner], bool] | None = None,
) -> CampaignStatistics:
    """Play the campaign with seed `config.seed + run_index` to an ending, without retrying fights.

    `should_stop` is called before each decision and fight, and ends the run early by returning True.
    """
    content, seed, statistics = config.content, config.seed + run_index, CampaignStatistics()
    rng = Random(f"campaign {seed}")
    legal_teams = [
        team for team in content.premade_teams if not get_team_creation_error(content, team.members)
    ]
    team_draft = (
        config.team_draft or choose_random(rng, [*legal_teams, None]) or generate_team_draft(content, rng)
    )
    campaign_runner = CampaignRunner.start_campaign(content, seed, team_draft)
    campaign = campaign_runner.campaign
    for _ in range(MAX_DECISIONS):
        if (should_stop and should_stop(campaign_runner)) or campaign.ending:
            break
        party_size = len(campaign.living_hero_indexes)
        if campaign_runner.is_fighting:
            events = _simulate_campaign_fight(config, campaign_runner, statistics)
        else:
            if campaign_runner.question_kind == "scene":
                statistics.scenes[campaign.get_prompt(ScenePrompt).scene] += 1
            events = campaign_runner.apply_decision(_choose_campaign_decision(config, campaign_runner, rng))
        statistics.usage.update(rule for event in events for rule in event.list_rule_ids() if rule)
        statistics.counts["deaths"] += sum(
            isinstance(event, DefeatEvent) and event.fate == "dead" and event.target < party_size
            for event in events
        )
    statistics.endings.update(filter(None, [campaign.ending]))
    statistics.counts.update(
        runs=1,
        finished=int(bool(campaign.ending)),
        wins=int(campaign.won),
        missions=campaign.missions_done,
        levels=campaign.level,
        lien=campaign.lien,
    )
    return statistics


def _simulate_campaign_fight(
    config: CampaignSimulationConfig, campaign_runner: CampaignRunner, statistics: CampaignStatistics
) -> list[Event]:
    content, story_fight = config.content, campaign_runner.campaign.get_prompt(FightPrompt).story_fight
    scenario = campaign_runner.build_scenario()
    events: list[Event] = []
    plugins = load_plugin_policies(config.team_ai, config.foe_ai)
    controllers = assign_policies(scenario, config.team_ai, config.foe_ai)
    fight_runner = play_automated_fight(
        content.rules,
        scenario,
        campaign_runner.fight_seed,
        controllers=controllers,
        events=events,
        plugins=plugins,
    )
    name = get_active_job_key(campaign_runner.campaign) or next(
        (fight_id for fight_id, candidate in content.fights.items() if candidate == story_fight),
        f"{story_fight.difficulty} contract",
    )
    assert fight_runner.fight.outcome
    statistics.fought[name] += 1
    statistics.victories[name] += fight_runner.fight.outcome.result == "Victory"
    statistics.rounds[name] += fight_runner.fight.round
    return events + campaign_runner.conclude_fight(fight_runner, scenario)


def simulate_campaigns(
    config: CampaignSimulationConfig, run_count: int, job_count: int
) -> Generator[CampaignStatistics]:
    """Yield the statistics of each campaign in seed order."""
    with closing(
        map_in_processes(partial(simulate_campaign, config), range(run_count), job_count)
    ) as results:
        yield from filter(None, results)
