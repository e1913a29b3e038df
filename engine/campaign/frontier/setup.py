"""The choice of a run's length and seed, and the start of the run."""

from random import Random
from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    NoticePrompt,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.frontier.events import PlayEventStep
from engine.campaign.frontier.generation import generate_region
from engine.campaign.frontier.week_flow import WEEK_RULE_ID, StartWeekStep
from engine.campaign.presentation.story_rendering import render_story_text
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.frontier_schema import RUN_LENGTH_NAMES, RunLengthName
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu, MenuItem, TextInput
from engine.setup.encounter_generator import choose_random

MAX_SEED_DIGITS = 18
DEFAULT_SEED_LIMIT = 1_000_000  # keeps a random seed short enough to share
VETERAN_RIVAL_CHANCE = 0.5


def _choose_rival_and_allied_teams(campaign: CampaignState, seed: int) -> tuple[str, str]:
    """Return the ids of the rival team and of the allied retired team. Either may be empty.

    A team that shares its name or a member's name with the player's team is never chosen.
    """
    catalog, rng = campaign.content.catalog, Random(f"teams {seed}")
    hero_names = {hero.name for hero in campaign.heroes}
    team_ids = [
        team_id
        for team_id, team in catalog.teams.items()
        if team.name != campaign.team_name
        and all(name in catalog.characters for name in team.members)
        and hero_names.isdisjoint(catalog.characters[name].profile.name for name in team.members)
    ]
    rival_id = choose_random(rng, [name for name in team_ids if catalog.teams[name].rivals] or [""])
    veteran_ids = [name for name in campaign.generated_region_content.veteran_team_ids if name in team_ids]
    veteran_id = choose_random(rng, veteran_ids or [""])
    return (veteran_id, "") if veteran_id and rng.random() < VETERAN_RIVAL_CHANCE else (rival_id, veteran_id)


def _format_region_introduction(campaign: CampaignState) -> tuple[LogLine, ...]:
    frontier = campaign.region
    texts = [
        f"An airship leaves Team {{team}} at {{place}}, on the edge of {{region}}: "
        f"{len(frontier.list_inhabited_site_indexes())} settlements outside the kingdom's walls, and more "
        "calls for help than one team can answer.",
        "Behind the calls is {nemesis}, {nemesis.title}. " + campaign.nemesis_spec.about,
    ]
    if frontier.rival_team_id in campaign.generated_region_content.veteran_team_ids:
        texts.append(
            "{rivals} have tired of retirement, and want the same work. {rival} has already said so."
        )
    elif frontier.rival_team_id:
        texts.append("{rivals} came on the same airship, and want the same work.")
    if frontier.veteran_team_id:
        texts.append("{veterans} retired near here. {veteran} sends word that the spare room is made up.")
    hint = (
        f"You have {campaign.run_length.weeks} weeks and one job in each. Whatever you leave undone "
        "makes the last fight harder."
    )
    return (
        *(LogLine(render_story_text(campaign, text)) for text in texts),
        LogLine(hint, WEEK_RULE_ID, "quiet"),
    )


@frozen
class RunSetupPrompt(CampaignPrompt):
    tag: ClassVar[str] = "frontier.setup"
    question_kind: ClassVar[str] = "run-setup"
    seed: int

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        region = generate_region(campaign.generated_region_content, self.seed, "short")
        text = (
            f"Seed {self.seed} gives {region.name}, with {len(region.sites)} places. "
            "The same seed gives everyone the same region and nemesis."
        )
        teams = [
            campaign.content.catalog.teams[name]
            for name in campaign.generated_region_content.veteran_team_ids
        ]
        retired_lines = [
            LogLine(f"Retired: Team {team.name}, who {team.about}.", tone="quiet") for team in teams
        ]
        return "The run", [LogLine(text, WEEK_RULE_ID), *retired_lines]

    def build_menu(self, campaign: CampaignState) -> Menu:
        def build_seed_menu() -> Menu:
            return Menu(
                "Seed",
                (),
                text_input=TextInput(
                    "Seed", lambda text: build_decision_menu_item(campaign, SetSeedDecision(text))
                ),
            )

        return build_menu_with_hotkeys(
            "",
            *(build_decision_menu_item(campaign, StartRunDecision(name)) for name in RUN_LENGTH_NAMES),
            MenuItem(
                "Enter a seed…",
                WEEK_RULE_ID,
                "e",
                outcome=str(self.seed),
                detail="Play a region that someone has shared.",
                open_submenu=build_seed_menu,
            ),
        )


@frozen
class SetSeedDecision(Decision):
    question_kind: ClassVar[str] = "run-setup"
    text: str

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        digits = self.text.strip()
        is_valid = digits.isdecimal() and len(digits) <= MAX_SEED_DIGITS
        return None if is_valid else f"a seed is a number of 1 to {MAX_SEED_DIGITS} digits"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.replace_prompt(RunSetupPrompt(int(self.text)))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview("Use this seed", WEEK_RULE_ID)


@frozen
class StartRunDecision(Decision):
    question_kind: ClassVar[str] = "run-setup"
    length_name: RunLengthName

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        seed = campaign.pop_prompt(RunSetupPrompt).seed
        rival_team_id, veteran_team_id = _choose_rival_and_allied_teams(campaign, seed)
        frontier = generate_region(campaign.generated_region_content, seed, self.length_name)
        campaign.frontier = evolve(frontier, rival_team_id=rival_team_id, veteran_team_id=veteran_team_id)
        campaign.act_index = 0
        title, lines = frontier.name[:1].upper() + frontier.name[1:], _format_region_introduction(campaign)
        emit_journal_entries(context, "act", title)
        emit_journal_entries(context, "text", *(line.text for line in lines))
        emit_journal_entries(context, "note", f"Seed {seed}, a {self.length_name} run.")
        campaign.push_steps(
            NoticePrompt(title, lines),
            PlayEventStep(("opening",), frontier.team_index),
            StartWeekStep(),
        )

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        week_count = campaign.generated_region_content.spec.lengths[self.length_name].weeks
        return ActionPreview(
            f"{self.length_name.capitalize()} run",
            WEEK_RULE_ID,
            outcome=f"{week_count + 1} fights",
            detail=f"{week_count} weeks of jobs, then the nemesis.",
        )
