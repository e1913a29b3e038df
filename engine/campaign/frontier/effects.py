"""Application of `RegionEffects`, and the text that both previews and reports them."""

from attrs import evolve

from engine.campaign.frontier.placeholders import build_role_placeholder_values
from engine.campaign.frontier.state import FrontierState, Sequel, Vow
from engine.campaign.presentation.story_rendering import render_story_text
from engine.campaign.state import CampaignState
from engine.definitions.region_schema import MAX_FEAR, MAX_REGARD, RegionEffects, VowKind

NO_EFFECTS = RegionEffects()
REBUILT_FEAR = 2
MAX_ADVANTAGE_COUNT = 3


def clamp_fear(fear: int) -> int:
    return max(0, min(MAX_FEAR, fear))


def _clamp_npc_regard(regard: int) -> int:
    return max(-MAX_REGARD, min(MAX_REGARD, regard))


def list_site_fear_changes(frontier: FrontierState, effects: RegionEffects) -> dict[int, int]:
    """Return the change in fear by site index, excluding `all_fear`.

    `fear` at an uninhabited place applies to its nearest settlement.
    """
    cast, changes = frontier.cast, dict[int, int]()
    place_index = cast.place_index if frontier.sites[cast.place_index].is_inhabited else cast.neighbour_index
    for site_index, delta in ((place_index, effects.fear), (cast.neighbour_index, effects.neighbour_fear)):
        if site_index is not None and delta:
            changes[site_index] = changes.get(site_index, 0) + delta
    return changes


def change_site_fear(frontier: FrontierState, site_index: int, delta: int) -> FrontierState:
    site = frontier.sites[site_index]
    return (
        frontier.replace_site(site_index, fear=clamp_fear(site.fear + delta))
        if site.is_inhabited
        else frontier
    )


def _build_vow_to_swear(campaign: CampaignState, kind: VowKind, actor: int) -> Vow | None:
    """Return the vow that `actor` would swear, or None if it has no subject or is already open."""
    frontier, cast = campaign.region, campaign.region.cast
    site_index: int | None = cast.place_index
    if kind == "rebuild":
        site_index = cast.ruin_index
    elif kind != "hunt" and not frontier.sites[cast.place_index].is_inhabited:
        site_index = cast.neighbour_index
    if site_index is None or any(
        vow.status == "open" and vow.kind == kind and (kind == "hunt" or vow.site_index == site_index)
        for vow in frontier.vows
    ):
        return None
    return Vow(
        kind,
        campaign.heroes[actor].name,
        site_index,
        sworn_week=frontier.week,
        deadline_week=frontier.week + campaign.generated_region_content.spec.vows[kind].weeks,
        baseline_count=frontier.nemesis.defeat_count
        if kind == "hunt"
        else frontier.sites[site_index].helped_count + _is_job_pending_at_site(campaign, site_index),
    )


def _is_job_pending_at_site(campaign: CampaignState, site_index: int) -> bool:
    """Return whether the week's job is at `site_index` and not yet fought. It does not keep a new vow."""
    offer = campaign.region.active_offer
    return offer is not None and offer.site_index == site_index and offer in campaign.region.offers


def format_vow_due_date(campaign: CampaignState, vow: Vow) -> str:
    """Return the deadline as a phrase. It names no week that the run does not have."""
    return f"by week {vow.deadline_week}" if vow.deadline_week <= campaign.run_length.weeks else "by the end"


def format_vow_goal(campaign: CampaignState, vow: Vow) -> str:
    """Return the phrase that follows "swears to"."""
    clone = campaign.clone_state()
    clone.update_region(cast=evolve(campaign.region.cast, place_index=vow.site_index))
    return render_story_text(clone, campaign.generated_region_content.spec.vows[vow.kind].text)


def _can_nemesis_learn_trick(frontier: FrontierState) -> bool:
    return frontier.nemesis.trick_count < len(frontier.nemesis.trick_order)


def teach_nemesis_next_trick(campaign: CampaignState) -> str:
    """Give the nemesis its next trick, and return the sentence that reports it, or "" if none is left."""
    if not _can_nemesis_learn_trick(campaign.region):
        return ""
    nemesis = campaign.region.nemesis
    trick = campaign.nemesis_spec.tricks[nemesis.trick_order[nemesis.trick_count]]
    campaign.frontier = campaign.region.replace_nemesis(trick_count=nemesis.trick_count + 1)
    return f"{nemesis.name} has a new trick, {trick.name}: {trick.about}"


def _format_fear_change(frontier: FrontierState, site_index: int, delta: int) -> str:
    site = frontier.sites[site_index]
    if (fear := clamp_fear(site.fear + delta)) == site.fear < MAX_FEAR:
        return ""
    change = f"stays at {fear}" if fear == site.fear else f"{site.fear} → {fear}"
    return f"{site.name} fear {change}{' (it falls)' if fear == MAX_FEAR else ''}"


def format_region_effects(campaign: CampaignState, effects: RegionEffects, actor: int) -> list[str]:
    """Return one phrase for each of `effects`, with `actor` as the acting hero."""
    if effects == NO_EFFECTS:
        return []
    frontier, hero_name = campaign.region, campaign.heroes[actor].name
    names = {role: value.name for role, value in build_role_placeholder_values(campaign).items()}
    person, vow = (
        names.get("person"),
        _build_vow_to_swear(campaign, effects.vow, actor) if effects.vow else None,
    )
    has_advantage_slot = len(frontier.advantages) < MAX_ADVANTAGE_COUNT
    descriptions = (
        (effects.all_fear, f"fear everywhere {effects.all_fear:+}"),
        (effects.rebuild, f"{names.get('ruin')} is rebuilt"),
        (effects.regard, f"{person}'s regard {effects.regard:+}"),
        (effects.fate, f"{person} {'dies' if effects.fate == 'dead' else 'leaves for good'}"),
        (effects.rival, f"standing with {names.get('rivals')} {effects.rival:+}"),
        (
            vow,
            f"{hero_name} vows to {format_vow_goal(campaign, vow)} {format_vow_due_date(campaign, vow)}"
            if vow
            else "",
        ),
        (
            effects.advantage and has_advantage_slot,
            f"an edge in the finale ({render_story_text(campaign, effects.advantage, actor)})",
        ),
        (effects.trick and _can_nemesis_learn_trick(frontier), f"{frontier.nemesis.name} learns a trick"),
        (effects.scar, f"{hero_name} is scarred"),
        (effects.ally, f"{names.get(effects.ally or '')} joins the next fight"),
        (effects.days, f"{effects.days:+} free day{'' if abs(effects.days) == 1 else 's'}"),
        (effects.legacy, f"{names['place']} will remember"),
        (effects.job, "a new job"),
        (effects.sequel, "more will come of it"),
    )
    fear_texts = [
        _format_fear_change(frontier, *change) for change in list_site_fear_changes(frontier, effects).items()
    ]
    return [*filter(None, fear_texts), *(text for value, text in descriptions if value)]


def _rebuild_fallen_site(frontier: FrontierState, site_index: int) -> FrontierState:
    """Return `frontier` with the site rebuilt and its refugees back in it."""
    for person_index, person in enumerate(frontier.people):
        if person.origin_index == site_index and person.status == "present":
            frontier = frontier.replace_person(person_index, home_index=site_index)
    return frontier.replace_site(site_index, status="rebuilt", fear=REBUILT_FEAR)


def _apply_site_effects(campaign: CampaignState, effects: RegionEffects) -> None:
    frontier, cast = campaign.region, campaign.region.cast
    for site_index, delta in list_site_fear_changes(frontier, effects).items():
        frontier = change_site_fear(frontier, site_index, delta)
    for site_index in frontier.list_inhabited_site_indexes() if effects.all_fear else ():
        frontier = change_site_fear(frontier, site_index, effects.all_fear)
    if effects.rebuild and cast.ruin_index is not None:
        frontier = _rebuild_fallen_site(frontier, cast.ruin_index)
    if effects.legacy:
        legacies = (*frontier.sites[cast.place_index].legacies, render_story_text(campaign, effects.legacy))
        frontier = frontier.replace_site(cast.place_index, legacies=tuple(dict.fromkeys(legacies)))
    if cast.person_index is not None:
        person = frontier.people[cast.person_index]
        frontier = frontier.replace_person(
            cast.person_index,
            regard=_clamp_npc_regard(person.regard + effects.regard),
            status=effects.fate or person.status,
        )
    campaign.frontier = frontier


def apply_region_effects(campaign: CampaignState, effects: RegionEffects) -> list[str]:
    """Apply `effects` with the current cast and actor. Return any further sentences to report."""
    if effects == NO_EFFECTS:
        return []
    vow = _build_vow_to_swear(campaign, effects.vow, campaign.actor) if effects.vow else None
    _apply_site_effects(campaign, effects)
    frontier, hero = campaign.region, campaign.heroes[campaign.actor]
    advantages = (*frontier.advantages, render_story_text(campaign, effects.advantage))
    sequel = Sequel(effects.sequel, frontier.cast, hero.name, frontier.week + effects.weeks)
    campaign.update_region(
        rival_standing=_clamp_npc_regard(frontier.rival_standing + effects.rival),
        days_left=frontier.days_left + effects.days,
        vows=(*frontier.vows, vow) if vow else frontier.vows,
        advantages=tuple(dict.fromkeys(filter(None, advantages)))[:MAX_ADVANTAGE_COUNT],
        sequels=(*frontier.sequels, sequel) if effects.sequel else frontier.sequels,
        story_jobs=(*frontier.story_jobs, (effects.job, frontier.cast.place_index))
        if effects.job
        else frontier.story_jobs,
    )
    if effects.scar:
        scars = tuple(dict.fromkeys((*hero.scars, render_story_text(campaign, effects.scar))))
        campaign.update_hero(campaign.actor, scars=scars)
    if effects.ally:
        add_team_leader_as_ally(
            campaign, frontier.rival_team_id if effects.ally == "rival" else frontier.veteran_team_id
        )
    return list(filter(None, [teach_nemesis_next_trick(campaign)])) if effects.trick else []


def add_team_leader_as_ally(campaign: CampaignState, team_id: str) -> None:
    """Add the first member of the catalog's team `team_id` to the next fight."""
    allies = (*campaign.fight_modifiers.allies, campaign.content.catalog.teams[team_id].members[0])
    campaign.fight_modifiers = evolve(campaign.fight_modifiers, allies=tuple(dict.fromkeys(allies)))
