"""Evaluation of `RegionNeeds` against the current cast."""

from engine.campaign.state import CampaignState
from engine.definitions.region_schema import RegionFact, RegionNeeds, RunStage

_NO_NEEDS = RegionNeeds()
_STAGES: tuple[RunStage, ...] = ("early", "middle", "late")


def _list_true_region_facts(campaign: CampaignState) -> set[RegionFact]:
    frontier, hero = campaign.region, campaign.heroes[campaign.actor]
    cast, nemesis = frontier.cast, frontier.nemesis
    site = frontier.sites[cast.place_index]
    person = None if cast.person_index is None else frontier.people[cast.person_index]
    vow_statuses = {vow.status for vow in frontier.vows if vow.hero_name == hero.name}
    facts: dict[RegionFact, bool] = {
        "helped": site.helped_count > 0,
        "ignored": site.ignored_count > 0,
        "nemesis-near": nemesis.site_index == cast.place_index,
        "met": bool(nemesis.encounters),
        "beaten": nemesis.defeat_count > 0,
        "lost-to": len(nemesis.encounters) > nemesis.defeat_count,
        "rival-ahead": frontier.rival_job_count > frontier.won_job_count,
        "refugee": person is not None and person.home_index != person.origin_index,
        "scarred": bool(hero.scars),
        "vow-open": "open" in vow_statuses,
        "vow-kept": "kept" in vow_statuses,
        "vow-broken": "broken" in vow_statuses,
    }
    return {fact for fact, is_true in facts.items() if is_true}


def meets_region_needs(campaign: CampaignState, needs: RegionNeeds) -> bool:
    if needs == _NO_NEEDS:
        return True
    frontier, content, nemesis = campaign.region, campaign.generated_region_content, campaign.nemesis_spec
    site = frontier.sites[frontier.cast.place_index]
    place, actor = content.places[site.place_id], campaign.actor
    person = None if frontier.cast.person_index is None else frontier.people[frontier.cast.person_index]
    job = content.jobs.get(frontier.active_offer.job_id) if frontier.active_offer else None
    stage_index = min(2, max(0, frontier.week - 1) * len(_STAGES) // campaign.run_length.weeks)
    alternatives: tuple[tuple[tuple[str, ...], set[str | None]], ...] = (
        (needs.status, {site.status}),
        (needs.biomes, {place.biome}),
        (needs.services, {place.service}),
        (needs.jobs, {job.purpose if job else None}),
        (needs.foes, {(job.kind or nemesis.minions) if job and job.objective != "bout" else None}),
        (needs.nemesis, {nemesis.kind, frontier.nemesis.nemesis_id}),
        (needs.stages, {_STAGES[stage_index]}),
        (needs.trades, {person.trade if person else None}),
    )
    facts = _list_true_region_facts(campaign)
    return (
        all(not accepted or not actual.isdisjoint(accepted) for accepted, actual in alternatives)
        and facts.issuperset(needs.facts)
        and facts.isdisjoint(needs.unless)
        and needs.min_fear <= site.fear <= needs.max_fear
        and needs.min_regard <= (person.regard if person else 0) <= needs.max_regard
        and needs.min_rival <= frontier.rival_standing <= needs.max_rival
        and frontier.nemesis.completed_step_count >= needs.min_plan
        and campaign.get_bond(actor, campaign.find_scene_partner_index(actor)).strength >= needs.min_bond
    )
