"""The flow of an outing: leaving camp, moving between story nodes, endings and returning."""

from itertools import cycle
from typing import ClassVar

from attrs import evolve, frozen

from engine.campaign import consequences
from engine.campaign.decisions import NoticePrompt
from engine.campaign.leveling import MilestoneStep, UpgradePrompt
from engine.campaign.perks import remove_perks
from engine.campaign.personal.banter import BanterStep, emit_banter
from engine.campaign.personal.epilogues import emit_epilogues
from engine.campaign.presentation.campaign_summary import emit_campaign_summary
from engine.campaign.presentation.story_rendering import (
    emit_rules_message,
    render_story_paragraphs,
    render_story_text,
)
from engine.campaign.presentation.story_route import format_act_number
from engine.campaign.recruitment import MAX_SEED, FillVacanciesStep, derive_rng_from_dice
from engine.campaign.requirements import meets_requirements, render_text_with_asides
from engine.campaign.state import CampaignState, ContractOffer, Outing, emit_journal_entries
from engine.campaign.town.rebuilding_projects import emit_project_epilogues, pay_regular_income
from engine.definitions.story_schema import DONE_NODE_ID, StoryResult
from engine.model.action_context import ActionContext
from engine.model.actions import Step
from engine.setup.encounter_generator import choose_random, shuffle_items
from engine.setup.scenario_builder import list_maps_for_objective

CONTRACT_OFFER_COUNTS = (2, 3)


def start_mission_or_contract(campaign: CampaignState, context: ActionContext, outing: Outing) -> None:
    campaign.checkpoint = None if campaign.is_ironman else campaign.clone_state()
    campaign.outing = outing
    if outing.kind != "scene":
        emit_journal_entries(context, "mission", outing.name)
        if outing.kind == "contract":
            emit_banter(campaign, context, "road")


def apply_result_and_advance_story(
    campaign: CampaignState,
    context: ActionContext,
    result: StoryResult,
    default_target: str,
    notice_title: str = "",
) -> None:
    """Apply `result` and push the next story node. With `notice_title`, show a notice page first."""
    consequences.apply_story_result_consequences(campaign, context, result)
    branches = (branch.go for branch in result.branches if meets_requirements(campaign, branch.needs))
    target = next(branches, result.go or default_target)
    campaign.push_steps(ReturnToCampStep() if target == DONE_NODE_ID else GoToNodeStep(target))
    if result.improve and (prompt := UpgradePrompt(campaign.actor, result.improve)).list_upgrades(campaign):
        campaign.push_steps(prompt)
    elif notice_title and target != DONE_NODE_ID:
        campaign.push_steps(NoticePrompt(notice_title))


@frozen
class GoToNodeStep(Step[CampaignState]):
    """Enter the scene, fight or ending `target`. `CampaignRunner` executes it, to avoid an import cycle."""

    tag: ClassVar[str] = "campaign.go"
    target: str


def start_campaign_ending(campaign: CampaignState, context: ActionContext, ending_id: str) -> None:
    ending = campaign.content.endings[ending_id]
    title = render_story_text(campaign, ending.title)
    lines = render_text_with_asides(campaign, ending.text, ending.asides)
    emit_journal_entries(context, "act", title)
    emit_journal_entries(context, "text", *(line.text for line in lines))
    campaign.push_steps(
        NoticePrompt(title, tuple(lines), "ending"),
        *emit_project_epilogues(campaign, context),
        *emit_epilogues(campaign, context),
        ReturnToCampStep(ending_id),
    )


@frozen
class ReturnToCampStep(Step[CampaignState]):
    """End the outing, award pay and any milestone, and record `ending`. A lost finale earns nothing.

    Recruits join here. After an ending they wait until the player leaves the summary to play on.
    """

    tag: ClassVar[str] = "campaign.return"
    ending: str = ""

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        outing, earns_milestone = campaign.outing, False
        assert outing
        if outing.kind == "mission" and outing.lost_finale:
            campaign.finish_mission("lost")
        elif outing.kind == "mission":
            earns_milestone = _complete_mission(campaign, context, outing)
        elif outing.kind == "contract" and campaign.ending and not outing.lost:
            campaign.contracts_won += 1
            earns_milestone = campaign.contracts_won % campaign.content.spec.contracts_a_milestone == 0
        if outing.kind != "scene":
            campaign.missions_done += 1
            campaign.talk_count, campaign.scavenged = 0, False
            campaign.heroes = tuple(remove_perks(campaign.content, hero, "tonic") for hero in campaign.heroes)
            campaign.momentum = campaign.natural_momentum = 0
            if campaign.campaign_rules.rests_after_missions:
                consequences.restore_team_vitals(campaign, context)
        campaign.ending = campaign.ending or self.ending
        campaign.outing = campaign.checkpoint = campaign.partner = None
        campaign.actor = 0
        if outing.kind == "mission" or self.ending or (outing.kind == "contract" and campaign.ending):
            campaign.push_steps(AdvanceStoryStep())
        if outing.kind != "scene" and not self.ending and campaign.content.lines:
            campaign.push_steps(BanterStep())
        if earns_milestone:
            campaign.push_steps(MilestoneStep())
        if campaign.dead_hero_indexes:
            campaign.push_steps(FillVacanciesStep())
        if self.ending:
            campaign.push_steps(emit_campaign_summary(campaign, context))
        elif campaign.result_lines:
            campaign.push_steps(NoticePrompt(outing.name))


def _complete_mission(campaign: CampaignState, context: ActionContext, outing: Outing) -> bool:
    """Pay for the mission and advance `mission_index`. Return whether it awards a milestone."""
    mission = campaign.content.missions[campaign.mission_index][1]
    if pay := mission.lien // (2 if outing.lost else 1):
        campaign.lien += pay
        half_pay_suffix = ", half of what was promised" if outing.lost else ""
        emit_rules_message(
            campaign,
            context,
            "house.defeats" if outing.lost else "",
            text=f"The team is paid {pay} Lien{half_pay_suffix}.",
            tone="good",
        )
    pay_regular_income(campaign, context)
    earns_milestone = campaign.is_milestone_due
    campaign.finish_mission("lost" if outing.lost else "won")
    if mission.milestone:
        campaign.milestone_mission_count += 1
    return earns_milestone


def _does_contract_fit_story_state(campaign: CampaignState, contract_id: str) -> bool:
    """Return False if the act closes the contract, or if it could field a team that the story still needs."""
    if campaign.ending:
        return True
    content, contract = campaign.content, campaign.content.contracts[contract_id]
    team_ids = {party.team for party in contract.teams}
    if contract.objective == "bout" and not contract.teams and not contract.foes:
        team_ids = {team_id for team_id, team in content.catalog.teams.items() if team.rivals}
    remaining_acts = content.acts[campaign.act_index :]
    return contract_id not in remaining_acts[0].closed_contracts and team_ids.isdisjoint(
        party.team for act in remaining_acts for fight in act.fights.values() for party in fight.teams
    )


def _push_act_title_page(campaign: CampaignState, context: ActionContext) -> None:
    """Push the title page of the current act, unless it is the only act with missions and has no `about`."""
    act = campaign.content.acts[campaign.act_index]
    if act.about or len(campaign.content.story_act_indexes) > 1:
        lines = render_story_paragraphs(campaign, act.about)
        emit_journal_entries(context, "text", *(line.text for line in lines))
        title = f"{format_act_number(campaign, campaign.act_index)}: {act.name}"
        campaign.push_steps(NoticePrompt(title, tuple(lines), "act"))


@frozen
class AdvanceStoryStep(Step[CampaignState]):
    """Skip to the next mission whose requirements are met, and generate new contract offers."""

    tag: ClassVar[str] = "campaign.onward"

    def execute_step(self, campaign: CampaignState, context: ActionContext) -> None:
        content = campaign.content
        if content.frontier:  # it has no missions or contracts
            return
        if not campaign.ending:
            while not meets_requirements(campaign, content.missions[campaign.mission_index][1].needs):
                campaign.finish_mission("skipped")
            act_index = content.missions[campaign.mission_index][0]
            if act_index != campaign.act_index:
                campaign.act_index, campaign.threat = act_index, 0
                emit_journal_entries(context, "act", content.acts[act_index].name)
                _push_act_title_page(campaign, context)
        rng = derive_rng_from_dice(context)
        contract_ids = [
            contract_id
            for contract_id, contract in content.contracts.items()
            if (contract.map or list_maps_for_objective(content.catalog, contract.objective))
            and _does_contract_fit_story_state(campaign, contract_id)
        ]
        contract_ids = shuffle_items(rng, contract_ids)[: choose_random(rng, CONTRACT_OFFER_COUNTS)]
        offers = [
            ContractOffer(contract_id, risk, int(rng.random() * MAX_SEED))
            for contract_id, risk in zip(contract_ids, cycle(shuffle_items(rng, content.spec.pay)))
        ]
        campaign.contract_offers = tuple(sorted(offers, key=lambda offer: content.spec.pay[offer.risk]))


def mark_outing_lost(campaign: CampaignState, *, is_finale: bool = False) -> None:
    campaign.outing = campaign.outing and evolve(campaign.outing, lost=True, lost_finale=is_finale)
