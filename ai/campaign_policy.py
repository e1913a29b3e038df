"""The policy for campaign decisions. It uses only what a player can see, never the dice."""

from random import Random

from ai.campaign_purchases import choose_perk_id, choose_town_decision, team_needs_rest
from ai.generated_campaign_policy import (
    JobPolicyName,
    choose_region_decision,
    estimate_region_effects_utility,
)
from engine.campaign.camp import (
    AcceptContractDecision,
    ArcChapterDecision,
    RestDecision,
    ScavengeDecision,
    StartMissionDecision,
    list_unlocked_camp_scenes,
)
from engine.campaign.challenge_level import SetChallengeDecision
from engine.campaign.decisions import CampaignPrompt, get_decision_error
from engine.campaign.fight_scenario import count_extra_foes_from_threat
from engine.campaign.fights import AcceptDefeatDecision
from engine.campaign.leveling import UpgradeDecision, UpgradePrompt
from engine.campaign.scenes import (
    ApproachDecision,
    build_scene_approach_roll,
    can_earn_in_character_bonus,
    select_acting_hero,
)
from engine.campaign.shop import LeaveShopDecision, RestockDecision, list_restock_purchases
from engine.campaign.state import CampaignState
from engine.campaign.town.prompt import EnterTownDecision, LeaveTownDecision
from engine.definitions.story_schema import StoryResult
from engine.model.actions import Action

LIEN_RESERVE = 200  # a team with unlimited Dust does not restock below this balance
UTILITY_PER_STRENGTH_POINT = 0.45
UTILITY_PER_LIEN = 1 / 60  # one unit of utility is roughly the cost of one extra foe


def _estimate_story_result_utility(campaign: CampaignState, result: StoryResult, hero_index: int) -> float:
    fight_modifiers, bond = (
        result.fight,
        campaign.get_bond(hero_index, campaign.find_scene_partner_index(hero_index)),
    )
    can_improve = result.improve and UpgradePrompt(hero_index, result.improve).list_upgrades(campaign)
    return (
        result.lien * UTILITY_PER_LIEN
        + result.dust * 0.25
        + (result.aura + 3 * result.team_aura) / 80
        + result.bond * 0.2
        + {None: 0, "team": 1, "foes": -1}[fight_modifiers.ambush]
        + len(fight_modifiers.allies)
        + (2 if can_improve else 0)
        + (2 if result.technique and result.technique not in bond.techniques else 0)
        + result.rest
        - fight_modifiers.foes
        + (
            estimate_region_effects_utility(campaign, result) * UTILITY_PER_STRENGTH_POINT
            if campaign.frontier
            else -result.threat * 0.6
        )
    )


def _estimate_scene_approach_utility(campaign: CampaignState, decision: ApproachDecision) -> float:
    approach = decision.get_scene_approach(campaign)
    hero_index = select_acting_hero(campaign, approach)
    roll = build_scene_approach_roll(campaign, approach, hero_index)
    odds = roll.chance if roll else 1
    gain = _estimate_story_result_utility(
        campaign, approach.success, hero_index
    ) + can_earn_in_character_bonus(campaign, approach, hero_index)
    cost = approach.needs.lien * UTILITY_PER_LIEN + (0.2 if approach.needs.dust else 0)
    return (
        odds * gain
        + (1 - odds) * _estimate_story_result_utility(campaign, approach.results[-1], hero_index)
        - cost
    )


def _choose_camp_decision(
    campaign: CampaignState, job_policy: JobPolicyName, *, buys_in_town: bool
) -> Action:
    """Return the first legal of: talk, restock, scavenge, town, rest, arc, easy contract, mission, job."""
    missing_dust_count = len(list_restock_purchases(campaign))
    contracts = [AcceptContractDecision(offer) for offer in campaign.contract_offers]
    talks = list_unlocked_camp_scenes(campaign)
    chapters = [action for action in talks if isinstance(action, ArcChapterDecision)]
    preferences: list[Action] = [action for action in talks if action not in chapters]
    has_unlimited_dust = any(
        campaign.campaign_rules.list_unlimited_dust_kinds(hero.sheet) for hero in campaign.heroes
    )
    if has_unlimited_dust and campaign.lien < LIEN_RESERVE:
        missing_dust_count = 0
    if missing_dust_count:
        preferences.append(RestockDecision())
    if missing_dust_count > 2:
        preferences.append(ScavengeDecision())
    if buys_in_town and choose_town_decision(campaign):
        preferences.append(EnterTownDecision())
    if team_needs_rest(campaign):
        preferences.append(RestDecision())
    if campaign.frontier:
        region_decision = choose_region_decision(campaign, job_policy)
        if not team_needs_rest(campaign) and not campaign.frontier.is_final_week:
            preferences += chapters
        preferences.append(region_decision)
    preferences += chapters  # after the rest, because a chapter can lead to a fight
    if count_extra_foes_from_threat(campaign) or missing_dust_count > 4:
        preferences += [contract for contract in contracts if contract.offer.risk == "easy"]
    return next(
        preference
        for preference in (*preferences, StartMissionDecision(), *contracts)
        if not get_decision_error(campaign, preference)
    )


def suggest_campaign_decision(
    campaign: CampaignState,
    rng: Random | None = None,
    job_policy: JobPolicyName = "sensible",
    *,
    buys_in_town: bool = False,
) -> Action:
    """Return the decision to preselect or play. `rng` adds noise to the utilities of approaches.

    Set `buys_in_town` to play, but not to preselect: a held Enter must not make a lasting purchase.
    """
    question = campaign.get_prompt(CampaignPrompt)
    if question.question_kind == "camp" and not (campaign.frontier and campaign.ending):
        return _choose_camp_decision(campaign, job_policy, buys_in_town=buys_in_town)
    menu = question.build_menu(campaign)
    legal_decisions = [item.action for item in menu.options if item.action and not item.disabled_reason]
    if approaches := [action for action in legal_decisions if isinstance(action, ApproachDecision)]:
        return max(
            approaches,
            key=lambda approach: (
                _estimate_scene_approach_utility(campaign, approach) + (rng.random() * 0.8 if rng else 0)
            ),
        )
    if question.question_kind == "town":
        return (choose_town_decision(campaign) if buys_in_town else None) or LeaveTownDecision()
    if isinstance(question, UpgradePrompt) and campaign.content.perks:
        perk_ids = list(question.list_upgrades(campaign))
        return UpgradeDecision(choose_perk_id(campaign, question.hero_index, perk_ids))
    if question.question_kind == "challenge":
        return SetChallengeDecision("standard")
    if question.question_kind == "defeat":
        return AcceptDefeatDecision()
    return LeaveShopDecision() if question.question_kind == "shop" else legal_decisions[0]
