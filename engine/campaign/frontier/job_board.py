"""Generation of a week's job offers."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from attrs import evolve

from engine.campaign.content import CampaignContent
from engine.campaign.frontier.placeholders import list_required_story_roles
from engine.campaign.frontier.state import FINALE_JOB_ID, JobOffer
from engine.campaign.frontier.story_roles import (
    build_default_story_cast,
    can_fill_story_roles,
    clone_campaign_with_cast,
)
from engine.campaign.frontier.travel_routes import count_travel_days
from engine.campaign.recruitment import MAX_SEED
from engine.campaign.requirements import meets_requirements
from engine.campaign.state import CampaignState
from engine.definitions.region_schema import JobPurpose
from engine.setup.encounter_generator import choose_random, shuffle_items

OFFER_COUNT = 3
RECENT_WEEK_COUNT = 2  # a template that was offered in these last weeks is the last choice
SECOND_RELIEF_CHANCE = 0.4
RECLAIM_CHANCE = 0.6
RIVAL_CLAIM_CHANCE = 0.45
CLAIMABLE_PURPOSES = ("relief", "plot", "bounty")
COMMITMENT_PRIORITY = 2.5  # in points of fear, for a site with an open vow or a pending `return` event


@lru_cache(maxsize=512)
def _get_job_story_roles(content: CampaignContent, job_id: str) -> frozenset[str]:
    assert content.frontier
    return list_required_story_roles(content.frontier.jobs[job_id])


def clone_campaign_for_job_offer(campaign: CampaignState, offer: JobOffer) -> CampaignState:
    """Return a clone of `campaign` with the cast and the actor of `offer`."""
    cast = build_default_story_cast(campaign.region, offer.site_index, offer.seed)
    return clone_campaign_with_cast(campaign, cast, offer.seed % len(campaign.heroes))


def can_fill_job_offer_roles(campaign: CampaignState, offer: JobOffer) -> bool:
    return can_fill_story_roles(
        clone_campaign_for_job_offer(campaign, offer), _get_job_story_roles(campaign.content, offer.job_id)
    )


def _create_job_offer(campaign: CampaignState, rng: Random, job_id: str, site_index: int) -> JobOffer | None:
    job = campaign.generated_region_content.jobs[job_id]
    offer = JobOffer(job_id, site_index, choose_random(rng, job.risks), int(rng.random() * MAX_SEED))
    is_possible = meets_requirements(clone_campaign_for_job_offer(campaign, offer), job.needs)
    return offer if is_possible and can_fill_job_offer_roles(campaign, offer) else None


def _rank_sites_for_job(campaign: CampaignState, rng: Random, purpose: JobPurpose) -> list[int]:
    """Return the indexes of the reachable sites that suit `purpose`, in order of preference."""
    frontier = campaign.region
    if purpose == "relief":
        events = campaign.generated_region_content.events
        committed_indexes = {
            *(vow.site_index for vow in frontier.vows if vow.status == "open" and vow.kind != "hunt"),
            *(item.cast.place_index for item in frontier.sequels if events[item.event_id].when == "return"),
        }
        site_indexes = sorted(
            frontier.list_inhabited_site_indexes(),
            key=lambda index: (
                -frontier.sites[index].fear
                - rng.random() * (3 + COMMITMENT_PRIORITY * (index in committed_indexes))
            ),
        )
    elif purpose == "reclaim":
        site_indexes = shuffle_items(rng, frontier.list_site_indexes("fallen"))
    else:
        site_indexes = sorted(
            range(len(frontier.sites)),
            key=lambda index: rng.random() + 0.5 * frontier.sites[index].is_inhabited,
        )
    return [index for index in site_indexes if count_travel_days(frontier, index) <= frontier.days_left]


def _iter_job_offers(campaign: CampaignState, rng: Random, purpose: JobPurpose) -> Iterator[JobOffer]:
    """Yield the possible offers of `purpose`: by site, then with the least used templates first."""
    jobs, frontier = campaign.generated_region_content.jobs, campaign.region
    job_ids = shuffle_items(rng, [job_id for job_id, job in jobs.items() if job.purpose == purpose])
    recent_ids = frontier.offered_job_ids[-RECENT_WEEK_COUNT * OFFER_COUNT :]
    job_ids.sort(
        key=lambda name: (
            name in recent_ids,
            frontier.played_job_ids.count(name),
            frontier.offered_job_ids.count(name),
        )
    )
    for site_index in _rank_sites_for_job(campaign, rng, purpose):
        for job_id in job_ids:
            if offer := _create_job_offer(campaign, rng, job_id, site_index):
                yield offer


def build_finale_job_offer(campaign: CampaignState) -> JobOffer:
    """The finale is at the lair or, once the plan is complete, at the least afraid settlement."""
    frontier = campaign.region
    site_index = frontier.nemesis.lair_index
    if frontier.nemesis.completed_step_count >= len(campaign.nemesis_spec.plan):
        site_index = min(
            frontier.list_inhabited_site_indexes(),
            key=lambda index: frontier.sites[index].fear,
            default=site_index,
        )
    return JobOffer(FINALE_JOB_ID, site_index, "standard", frontier.seed)


def generate_job_offers(campaign: CampaignState) -> tuple[JobOffer, ...]:
    """Return up to `OFFER_COUNT` offers at different sites. The seed and the state determine them."""
    frontier, jobs = campaign.region, campaign.generated_region_content.jobs
    rng = Random(f"jobs {frontier.seed} {frontier.week}")
    is_hunt_week = frontier.week % campaign.run_length.weeks_a_hunt == 0
    purposes: list[JobPurpose] = ["relief", "hunt" if is_hunt_week else "plot"]
    if rng.random() < RECLAIM_CHANCE:
        purposes.append("reclaim")
    if rng.random() < SECOND_RELIEF_CHANCE:
        purposes.append("relief")
    story_offers = (_create_job_offer(campaign, rng, *story_job) for story_job in frontier.story_jobs[:1])
    offers = [offer for offer in story_offers if offer]
    fallback_purposes: list[JobPurpose] = ["bounty", "relief", "plot"]
    for purpose in purposes + fallback_purposes:
        if len(offers) < OFFER_COUNT:
            for offer in _iter_job_offers(campaign, rng, purpose):
                if all(
                    other.site_index != offer.site_index and other.job_id != offer.job_id for other in offers
                ):
                    offers.append(offer)
                    break
    claimable_offers = [
        offer
        for offer in offers
        if jobs[offer.job_id].purpose in CLAIMABLE_PURPOSES and jobs[offer.job_id].objective != "bout"
    ]
    if frontier.rival_team_id and claimable_offers and rng.random() < RIVAL_CLAIM_CHANCE:
        claimed_offer = choose_random(rng, claimable_offers)
        offers = [evolve(offer, is_claimed=offer is claimed_offer) for offer in offers]
    return tuple(offers)
