"""The choice of a challenge and of Ironman, and the challenge's effect on a scenario."""

from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign.decisions import (
    CampaignPrompt,
    Decision,
    build_decision_menu_item,
    build_menu_with_hotkeys,
)
from engine.campaign.frontier.nemesis import compute_finale_foe_multiplier
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.challenge import CHALLENGE_NAMES, Challenge, ChallengeName
from engine.model.action_context import ActionContext
from engine.model.actions import ActionPreview
from engine.model.events import Event
from engine.model.scenario import Scenario
from engine.presentation.event_text import LogLine
from engine.presentation.menus import Menu

CHALLENGE_RULE_ID = "house.challenge"
CHALLENGE_SUMMARIES: frozendict[ChallengeName, str] = frozendict(
    {"story": "for the tale", "standard": "a fair fight", "hard": "expect to lose some"}
)


def scale_scenario_by_challenge(campaign: CampaignState, scenario: Scenario, *, is_finale: bool) -> Scenario:
    """Return `scenario` with its hostile stat blocks scaled by the campaign's challenge."""
    challenge = campaign.challenge
    multiplier = challenge.finale if is_finale else 1
    if is_finale and campaign.frontier:
        multiplier = compute_finale_foe_multiplier(campaign)
    health, damage = challenge.health * multiplier, challenge.damage * multiplier
    aim = challenge.aim + (challenge.finale_aim if is_finale else 0)
    if (health, damage, aim) == (1, 1, 0):
        return scenario
    participants = list(scenario.participants)
    foe_indexes = [
        index
        for index, member in enumerate(participants)
        if member.combatant.monster and scenario.sides[member.side].faction
    ]
    foes = campaign.content.rules.multiply_foe_strength(
        [participants[index].combatant for index in foe_indexes],
        health=health,
        damage=damage,
        aim=aim,
    )
    for index, foe in zip(foe_indexes, foes, strict=True):
        participants[index] = evolve(participants[index], combatant=foe)
    return evolve(scenario, participants=tuple(participants))


def format_challenge_label(campaign: CampaignState) -> str:
    """Return the label on a save's row, such as "Hard, Ironman". It is empty until the choice is made."""
    if not (campaign.heroes and campaign.content.config.challenges) or isinstance(
        campaign.question, ChallengePrompt
    ):
        return ""
    return campaign.challenge_name.capitalize() + (", Ironman" if campaign.is_ironman else "")


def _format_challenge_effects(challenge: Challenge) -> str:
    effects = (
        (challenge.health != 1, f"foes' health {challenge.health - 1:+.0%}"),
        (challenge.damage != 1, f"foes' damage {challenge.damage - 1:+.0%}"),
        (challenge.aim != 0, f"foes' attacks {challenge.aim:+}"),
        (challenge.check != 0, f"scenes' target numbers {challenge.check:+}"),
    )
    text = ", ".join(text for applies, text in effects if applies) or "foes and scenes as written"
    return f"{text[0].upper()}{text[1:]}."


@frozen
class ChallengePrompt(CampaignPrompt):
    tag: ClassVar[str] = "campaign.challenge"
    question_kind: ClassVar[str] = "challenge"

    def build_page(self, campaign: CampaignState) -> tuple[str, list[LogLine]]:
        text = "How hard should the road be? Set Ironman first, if you want it. Both choices hold for good."
        return "The challenge", [LogLine(text, CHALLENGE_RULE_ID)]

    def build_menu(self, campaign: CampaignState) -> Menu:
        return build_menu_with_hotkeys(
            "",
            *(build_decision_menu_item(campaign, SetChallengeDecision(name)) for name in CHALLENGE_NAMES),
            build_decision_menu_item(campaign, ToggleIronmanDecision(), "i"),
        )


@frozen
class SetChallengeDecision(Decision):
    question_kind: ClassVar[str] = "challenge"
    name: ChallengeName

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.pop_step()
        campaign.challenge_name = self.name
        context.emit_event(Event(CHALLENGE_RULE_ID))
        emit_journal_entries(context, "note", f"Challenge: {format_challenge_label(campaign)}.")

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(
            self.name.capitalize(),
            CHALLENGE_RULE_ID,
            outcome=CHALLENGE_SUMMARIES[self.name],
            detail=_format_challenge_effects(campaign.content.get_challenge_settings(self.name)),
            warning="With Ironman." if campaign.is_ironman else "",
        )


@frozen
class ToggleIronmanDecision(Decision):
    question_kind: ClassVar[str] = "challenge"

    def execute_action(self, campaign: CampaignState, context: ActionContext) -> None:
        campaign.is_ironman = not campaign.is_ironman

    def build_preview(self, campaign: CampaignState) -> ActionPreview:
        return ActionPreview(
            "Ironman",
            CHALLENGE_RULE_ID,
            outcome="on" if campaign.is_ironman else "off",
            detail="No retry after a defeat, no undo in a fight, and no copy of the save to go back to.",
        )
