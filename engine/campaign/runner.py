"""`CampaignRunner`: a campaign with its dice, and the interface for front ends and policies."""

from random import Random

from attrs import Factory, define, evolve, frozen

from engine.campaign.builder.hero_generator import generate_team_draft
from engine.campaign.builder.menus import TeamBuilderPrompt
from engine.campaign.builder.practice_fight import EndPracticeDecision, build_practice_scenario
from engine.campaign.camp import CampPrompt
from engine.campaign.content import CampaignContent, TeamDraft
from engine.campaign.decisions import CampaignPrompt, Decision, get_decision_error
from engine.campaign.fight_statistics import compute_fight_statistics, replay_fight_events
from engine.campaign.fights import ConcludeFightDecision, FightPrompt
from engine.campaign.frontier.region_prompt import RegionPrompt
from engine.campaign.frontier.reports import format_week_label
from engine.campaign.frontier.setup import DEFAULT_SEED_LIMIT, RunSetupPrompt
from engine.campaign.mission_flow import GoToNodeStep, start_campaign_ending
from engine.campaign.personal.recruit_builder import open_recruit_builder
from engine.campaign.presentation.story_rendering import render_story_paragraphs
from engine.campaign.recruitment import (
    MAX_SEED,
    FillVacanciesStep,
    OpenRecruitBuilderStep,
    get_dead_hero_indexes,
)
from engine.campaign.scenes import ScenePrompt
from engine.campaign.shop import format_dust_counts
from engine.campaign.state import CampaignState, JournalEntry, JournalEvent
from engine.campaign.team_selection import TeamSelectionPrompt
from engine.definitions.story_schema import RESUME_NODE_ID, Scene, StoryFight
from engine.dice.sources import SeededDice
from engine.model.action_context import ActionContext
from engine.model.actions import Action, IllegalActionError
from engine.model.events import Event
from engine.model.hero_identity import Emblem, HeroColour
from engine.model.scenario import Scenario
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu
from engine.presentation.presenter import Gauge
from engine.runner import FightRunner


@frozen
class HeroStatus:
    """One row of the team panel. The first gauge is drawn as a bar."""

    name: str
    gauges: tuple[Gauge, ...]
    dust: str
    colour: HeroColour | None = None
    emblem: Emblem | None = None


@frozen
class Location:
    """`name` is "Camp" or the outing's name. Before the first act, it is the campaign's name."""

    act: str
    name: str

    def __str__(self) -> str:
        return f"{self.act} · {self.name}" if self.act else self.name


@frozen
class CampaignPage:
    """The content shown beside the menu. `result_lines` come from the last decision and precede `lines`.

    `location` and `status` form the header. A line with tone "plain" is a paragraph; others are single lines.
    """

    title: str
    location: Location
    status: str
    result_lines: tuple[LogLine, ...]
    lines: tuple[LogLine, ...]
    team: tuple[HeroStatus, ...]


@define(eq=False)
class CampaignRunner:
    """While `is_fighting`, play the scenario and call `conclude_fight`; otherwise call `apply_decision`.

    `unsaved_journal_entries` are the journal entries emitted since the last save.
    """

    campaign: CampaignState
    dice: SeededDice
    unsaved_journal_entries: list[JournalEntry] = Factory(list)

    @classmethod
    def start_campaign(
        cls, content: CampaignContent, seed: int, team_draft: TeamDraft | None = None
    ) -> CampaignRunner:
        prompts = (
            [RegionPrompt(), RunSetupPrompt(seed % DEFAULT_SEED_LIMIT)]
            if content.frontier
            else [CampPrompt()]
        )
        return cls._create_runner_with_prompts(content, seed, *prompts, TeamSelectionPrompt(team_draft))

    @classmethod
    def start_team_builder(
        cls, content: CampaignContent, seed: int, team_draft: TeamDraft | None = None
    ) -> CampaignRunner:
        """Start a standalone team builder. It ends when `apply_decision` returns a `TeamBuiltEvent`."""
        return cls._create_runner_with_prompts(
            content,
            seed,
            TeamBuilderPrompt(
                team_draft or generate_team_draft(content, Random(seed)),
                has_custom_name=team_draft is not None,
            ),
        )

    @classmethod
    def _create_runner_with_prompts(
        cls, content: CampaignContent, seed: int, *prompts: CampaignPrompt
    ) -> CampaignRunner:
        campaign = CampaignState(prompts, story_seed=seed)
        campaign.content = content
        return cls(campaign, SeededDice(seed))

    @property
    def question_kind(self) -> str:
        return self.campaign.get_prompt(CampaignPrompt).question_kind

    def build_menu(self) -> Menu:
        return self.campaign.get_prompt(CampaignPrompt).build_menu(self.campaign)

    def get_decision_for_going_back(self) -> Decision | None:
        """Return the decision that Esc applies in the top-level menu, or None."""
        return self.campaign.get_prompt(CampaignPrompt).get_decision_for_going_back(self.campaign)

    @property
    def location(self) -> Location:
        campaign = self.campaign
        if campaign.act_index < 0:
            return Location("", campaign.content.spec.name)
        if frontier := campaign.frontier:
            name = campaign.outing.name if campaign.outing else frontier.sites[frontier.team_index].name
            return Location(format_week_label(campaign), name)
        act = "After the story" if campaign.ending else campaign.content.acts[campaign.act_index].name
        return Location(act, campaign.outing.name if campaign.outing else "Camp")

    @property
    def location_text(self) -> str:
        return str(self.location)

    def build_page(self) -> CampaignPage:
        campaign = self.campaign
        title, lines = campaign.get_prompt(CampaignPrompt).build_page(campaign)
        threat_text = f"Threat {campaign.threat}/{campaign.threat_limit}"
        status = f"Level {campaign.level} · {campaign.lien} Lien · {threat_text}"
        team = tuple(_build_hero_status(campaign, hero_index) for hero_index in campaign.hero_indexes)
        if campaign.total_momentum:
            status += f" · {campaign.campaign_rules.momentum_label} {campaign.total_momentum}"
        return CampaignPage(
            title,
            self.location,
            status if team else "",
            result_lines=campaign.result_lines,
            lines=tuple(lines),
            team=team,
        )

    def build_recap_lines(self) -> list[LogLine]:
        """Return the summary shown when a campaign is resumed. It is empty until a team is chosen."""
        campaign = self.campaign
        if not campaign.heroes:
            return []
        names = ", ".join(hero.name for hero in campaign.heroes)
        lines = [LogLine(f"{campaign.content.spec.name} · {self.location_text}", tone="heading")]
        lines.append(
            LogLine(
                f"Team {campaign.team_name} ({names}), level {campaign.level}, with {campaign.lien} Lien.",
                tone="quiet",
            )
        )
        lines += [LogLine(text) for text in campaign.recent_paragraphs]
        if (mission := campaign.next_mission) and campaign.outing and campaign.outing.kind == "mission":
            lines[2:2] = render_story_paragraphs(campaign, mission.about)
        return lines

    def apply_decision(self, decision: Action) -> list[Event]:
        """Apply `decision` and return its events, or raise `IllegalActionError` and change nothing."""
        campaign, context = self.campaign, ActionContext(self.dice)
        if error_message := get_decision_error(campaign, decision):
            raise IllegalActionError(error_message)
        campaign.result_lines = ()
        decision.execute_action(campaign, context)
        while campaign.stack and not isinstance(campaign.question, CampaignPrompt):
            step = campaign.pop_step()
            if isinstance(step, GoToNodeStep):
                _enter_story_node(campaign, context, step.target)
            elif isinstance(step, OpenRecruitBuilderStep):
                open_recruit_builder(campaign)
            else:
                step.execute_step(campaign, context)
        self.unsaved_journal_entries += [
            event.entry for event in context.events if isinstance(event, JournalEvent)
        ]
        return context.events

    @property
    def is_practising(self) -> bool:
        """Whether the pending fight is the team builder's practice fight."""
        return isinstance(self.campaign.question, TeamBuilderPrompt) and self.campaign.question.is_practising

    @property
    def is_fighting(self) -> bool:
        if self.is_practising:
            return True
        return isinstance(self.campaign.question, FightPrompt) and self.campaign.question.has_started

    def build_scenario(self) -> Scenario:
        """Build the pending fight's scenario. The player's hero is entity 0."""
        if self.is_practising:
            return build_practice_scenario(self.campaign.content, self.campaign.get_prompt(TeamBuilderPrompt))
        return self.campaign.get_prompt(FightPrompt).build_scenario(self.campaign)

    @property
    def fight_seed(self) -> int:
        return int(Random(f"fight {self.dice.seed} {self.dice.roll_count}").random() * (1 << 48))

    def conclude_fight(self, fight_runner: FightRunner, scenario: Scenario) -> list[Event]:
        """Apply the result of the finished `fight_runner`, which was started from `scenario`."""
        if self.is_practising:
            return self.apply_decision(EndPracticeDecision())
        species = self.campaign.content.catalog.foes
        statistics = compute_fight_statistics(
            fight_runner.fight,
            replay_fight_events(fight_runner, scenario),
            range(len(self.campaign.living_hero_indexes)),
            boss_names={
                foe_id: entry.foe.profile.name for foe_id, entry in species.items() if entry.rank == "boss"
            },
        )
        return self.apply_decision(ConcludeFightDecision(fight_runner.fight, statistics))


def _build_hero_status(campaign: CampaignState, hero_index: int) -> HeroStatus:
    hero, gauges = campaign.heroes[hero_index], campaign.build_hero_gauges(hero_index)
    if hero_index in get_dead_hero_indexes(campaign):
        return HeroStatus(
            hero.name,
            (evolve(gauges[0], value=0, empty_label="DEAD"),),
            "",
            hero.spec.colour,
            hero.spec.emblem,
        )
    return HeroStatus(
        hero.name, gauges, format_dust_counts(campaign, hero.dust), hero.spec.colour, hero.spec.emblem
    )


def _continue_without_survivors(campaign: CampaignState, node_id: str, node: Scene | StoryFight) -> None:
    """Recruit a team to play `node` or, after the finale, skip it on the way to an ending."""
    if campaign.is_ending_pending:
        result = node.approaches[0].results[-1] if isinstance(node, Scene) else node.defeat
        campaign.push_steps(GoToNodeStep(result.go or node.go))
    else:
        campaign.push_steps(FillVacanciesStep(), GoToNodeStep(node_id))


def _enter_story_node(campaign: CampaignState, context: ActionContext, node_id: str) -> None:
    node = campaign.content.scenes.get(node_id) or campaign.content.fights.get(node_id)
    if node and not campaign.living_hero_indexes:
        _continue_without_survivors(campaign, node_id, node)
    elif node_id in campaign.content.scenes:
        campaign.push_steps(ScenePrompt(node_id))
    elif node_id in campaign.content.fights:
        FightPrompt.push_fight_prompt(
            campaign, context, campaign.content.fights[node_id], seed=context.dice.roll_die(MAX_SEED)
        )
    elif node_id != RESUME_NODE_ID:
        start_campaign_ending(campaign, context, node_id)
