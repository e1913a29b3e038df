"""Conversion of a job offer to a fight."""

from random import Random

from attrs import evolve, fields

from engine.campaign.frontier.nemesis import MIN_AFRAID_FEAR, list_nemesis_learned_tricks
from engine.campaign.frontier.state import JobOffer
from engine.campaign.state import CampaignState
from engine.definitions.story_schema import RESUME_NODE_ID, StoryFight
from engine.model.scenario import ObjectiveKind
from engine.setup.encounter import Encounter, EncounterTeam, FoeWave
from engine.setup.encounter_generator import choose_random
from engine.setup.scenario_builder import list_maps_for_objective

FOLLOWER_ARRIVAL_ROUND = 2


def count_foes_drawn_by_fear(campaign: CampaignState, offer: JobOffer) -> int:
    """Return the extra Grimm in a job at a settlement that is afraid."""
    site, job = (
        campaign.region.sites[offer.site_index],
        campaign.generated_region_content.jobs.get(offer.job_id),
    )
    has_grimm = (
        job is not None and job.objective != "bout" and (job.kind or campaign.nemesis_spec.minions) == "grimm"
    )
    return int(has_grimm and site.is_inhabited and site.fear >= MIN_AFRAID_FEAR)


def _choose_map_id(campaign: CampaignState, offer: JobOffer, objective: ObjectiveKind) -> str:
    """Choose a map for `objective`, preferring the place's own maps and those of its biome."""
    content = campaign.generated_region_content
    place = content.places[campaign.region.sites[offer.site_index].place_id]
    map_ids = list_maps_for_objective(campaign.content.catalog, objective)
    if objective != "ride":
        map_ids = [name for name in map_ids if not campaign.content.catalog.maps[name].cars] or map_ids
    local_ids = [name for name in map_ids if name in place.maps or content.map_biomes[name] == place.biome]
    return choose_random(Random(f"map {offer.seed}"), local_ids or map_ids)


def _list_nemesis_waves(campaign: CampaignState) -> tuple[FoeWave, ...]:
    follower_ids = [foe_id for trick in list_nemesis_learned_tricks(campaign) for foe_id in trick.followers]
    return (
        FoeWave(campaign.nemesis_spec.foe),
        *(FoeWave(foe_id, round=FOLLOWER_ARRIVAL_ROUND) for foe_id in follower_ids),
    )


def _get_nemesis_meeting_text(campaign: CampaignState) -> str:
    spec, encounters = campaign.nemesis_spec, campaign.region.nemesis.encounters
    if not encounters:
        return spec.first_meeting
    return spec.after_losing if encounters[-1].team_won else spec.after_winning


def _build_finale_fight(campaign: CampaignState, offer: JobOffer) -> StoryFight:
    spec = campaign.nemesis_spec
    introduction = spec.lair if offer.site_index == campaign.region.nemesis.lair_index else spec.assault
    return StoryFight(
        campaign.region.nemesis.name,
        f"{introduction}\n\n{_get_nemesis_meeting_text(campaign)}",
        _choose_map_id(campaign, offer, "defeat"),
        foes=_list_nemesis_waves(campaign),
        bonus="none",
        go=RESUME_NODE_ID,
        finale=True,
    )


def build_job_fight(campaign: CampaignState, offer: JobOffer) -> StoryFight:
    if offer.is_finale:
        return _build_finale_fight(campaign, offer)
    job = campaign.generated_region_content.jobs[offer.job_id]
    pay = campaign.content.spec.pay.get(offer.risk, 0) * job.pay_percent // 100
    story_fight = StoryFight(
        **{field.name: getattr(job, field.name) for field in fields(Encounter)},
        difficulty=offer.risk,
        victory=evolve(job.victory, lien=job.victory.lien + pay),
        defeat=job.defeat,
        go=RESUME_NODE_ID,
    )
    story_fight = evolve(story_fight, map=job.map or _choose_map_id(campaign, offer, job.objective))
    if job.purpose == "hunt":
        about = f"{job.about}\n\n{_get_nemesis_meeting_text(campaign)}"
        return evolve(story_fight, about=about, foes=_list_nemesis_waves(campaign) + job.foes)
    if job.objective == "bout" and not job.teams and campaign.region.rival_team_id:
        return evolve(story_fight, teams=(EncounterTeam(campaign.region.rival_team_id),))
    return evolve(story_fight, kind=job.kind or campaign.nemesis_spec.minions)


def get_active_job_key(campaign: CampaignState) -> str | None:
    """Return "place id/job id" for the job in progress, or None if there is none."""
    if campaign.frontier is None or (offer := campaign.frontier.active_offer) is None:
        return None
    job_id = f"finale-{campaign.frontier.nemesis.nemesis_id}" if offer.is_finale else offer.job_id
    return f"{campaign.frontier.sites[offer.site_index].place_id}/{job_id}"
