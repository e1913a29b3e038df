"""The practice fight that the Semblance workshop starts. Its result changes nothing."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.builder.decisions import TeamBuilderState
from engine.campaign.content import CampaignContent
from engine.campaign.decisions import Decision
from engine.campaign.heroes import build_equipped_combatant, create_hero
from engine.campaign.identity_defaults import fill_draft_identity_defaults
from engine.campaign.state import CampaignState
from engine.grid.board import Board
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.scenario import Scenario
from engine.setup.encounter import Encounter, FoeWave
from engine.setup.scenario_builder import EncounterMap, build_scenario

PRACTICE_MAP_ID = "practice"
PRACTICE_FOE_ID, PRACTICE_FOE_COUNT = "beowolf", 3
# The ledge, the gap and the trees give movement, platform and push effects something to act on.
PRACTICE_BOARD = Board(
    "Practice Yard",
    (
        "22.......~~...",
        "22...T....~...",
        "..............",
        "...@.....x....",
        "...@......x...",
        ".........x....",
        "......T.......",
        "..........~~..",
    ),
)


def build_practice_scenario(content: CampaignContent, builder: TeamBuilderState) -> Scenario:
    """Return an easy fight of the edited hero, as entity 0, and the next teammate, who act first."""
    members = fill_draft_identity_defaults(content.creation_options, builder.team_draft.members)
    first_index = builder.hero_index or 0
    party = [
        build_equipped_combatant(
            content, create_hero(content, members[(first_index + offset) % len(members)]), offset
        )
        for offset in (0, 1)
    ]
    encounter = Encounter(
        "Practice",
        map=PRACTICE_MAP_ID,
        foes=(FoeWave(PRACTICE_FOE_ID, PRACTICE_FOE_COUNT),),
        bonus="none",
        fit_under=(content.rules_id,),
    )
    catalog = evolve(
        content.catalog, maps={PRACTICE_MAP_ID: EncounterMap(PRACTICE_BOARD, (), is_arena=False)}
    )
    scenario = build_scenario(
        catalog, content.rules, encounter, builder.team_draft.name, party, level=1, difficulty="easy", seed=0
    )
    return evolve(scenario, ambush_side=0)


@frozen
class StartPracticeDecision(Decision):
    question_kind: ClassVar[str] = "building"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        builder = campaign.get_prompt(TeamBuilderState)
        if builder.hero_index is None:
            return "open a hero first"
        if PRACTICE_FOE_ID not in campaign.content.catalog.foes:
            return f"this content has no foe {PRACTICE_FOE_ID!r}"
        return "the practice has begun" if builder.is_practising else None

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        context.dice.roll_die(1)  # advances `roll_count`, which seeds the fight
        campaign.replace_prompt(evolve(campaign.get_prompt(TeamBuilderState), is_practising=True))

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        detail = "A short fight beside one teammate. Nothing in it counts: win, lose or retreat to come back."
        return ActionPreview("Try it", "house.workshop", outcome="a practice fight", detail=detail)


@frozen
class EndPracticeDecision(Decision):
    question_kind: ClassVar[str] = "building"

    def get_validation_error(self, campaign: CampaignState) -> str | None:
        return None if campaign.get_prompt(TeamBuilderState).is_practising else "no practice has begun"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.replace_prompt(evolve(campaign.get_prompt(TeamBuilderState), is_practising=False))
