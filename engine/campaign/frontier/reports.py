"""Text that describes the region, the nemesis and the vows."""

from engine.campaign.frontier.effects import format_vow_due_date, format_vow_goal
from engine.campaign.frontier.nemesis import (
    NEMESIS_RULE_ID,
    compute_finale_strength_percent,
    list_finale_strength_modifiers,
    list_nemesis_learned_tricks,
)
from engine.campaign.frontier.state import FrontierState, Person, Site, Vow
from engine.campaign.frontier.travel_routes import list_adjacent_site_indexes
from engine.campaign.presentation.story_rendering import render_story_text
from engine.campaign.state import CampaignState
from engine.definitions.region_schema import MAX_FEAR
from engine.presentation.event_text import LogLine

_REGARD_WORDS = frozendict(
    {-3: "hates you", -2: "hates you", -1: "wary", 1: "friendly", 2: "a friend", 3: "a friend"}
)
_STANDING_WORDS = ("bitter", "bitter", "cold", "wary", "civil", "friendly", "friendly")


def format_day_count(day_count: int) -> str:
    return f"{day_count} day{'' if day_count == 1 else 's'}"


def format_week_label(campaign: CampaignState) -> str:
    frontier = campaign.region
    if campaign.ending:
        return "After the story"
    if frontier.is_final_week or (frontier.active_offer and frontier.active_offer.is_finale):
        return "The last week"
    return f"Week {max(1, frontier.week)} of {campaign.run_length.weeks}"


def format_site_status(site: Site) -> str:
    if not site.is_inhabited:
        return site.status
    return f"{'rebuilt, ' if site.status == 'rebuilt' else ''}fear {site.fear}/{MAX_FEAR}"


def format_rival_standing(frontier: FrontierState) -> str:
    return _STANDING_WORDS[frontier.rival_standing + len(_STANDING_WORDS) // 2]


def _format_resident(frontier: FrontierState, person: Person) -> str:
    origin = (
        f"from {frontier.sites[person.origin_index].name}" if person.origin_index != person.home_index else ""
    )
    notes = ", ".join(filter(None, (origin, _REGARD_WORDS.get(person.regard))))
    return f"{person.name} the {person.trade}" + (f" ({notes})" if notes else "")


def format_site_details(campaign: CampaignState, site_index: int) -> str:
    frontier, content = campaign.region, campaign.generated_region_content
    site = frontier.sites[site_index]
    place = content.places[site.place_id]
    people = [
        _format_resident(frontier, frontier.people[index])
        for index in frontier.list_resident_indexes(site_index)
    ]
    labelled_texts = (
        ("Service", content.activities[place.service].name if site.is_inhabited else ""),
        ("People", ", ".join(people)),
        ("Remembered", "; ".join(site.legacies)),
    )
    about = "Nobody lives here now." if site.status == "fallen" else place.about
    return " ".join([about, *(f"{label}: {text}." for label, text in labelled_texts if text)])


def format_vow_deadline(campaign: CampaignState, vow: Vow) -> str:
    return f"{format_vow_due_date(campaign, vow)}: {format_vow_goal(campaign, vow)}"


def format_vow(campaign: CampaignState, vow: Vow) -> str:
    suffix = format_vow_due_date(campaign, vow) if vow.status == "open" else vow.status
    return f"{vow.hero_name}: {format_vow_goal(campaign, vow)} ({suffix})"


def format_region_summary(campaign: CampaignState) -> list[LogLine]:
    """Return the text equivalent of the region map and its side panel."""
    frontier, plan = campaign.region, campaign.nemesis_spec.plan
    nemesis, here = frontier.nemesis, frontier.sites[frontier.team_index]
    settlements = [
        f"{site.name} {format_site_status(site)}" for site in frontier.sites if site.status != "wild"
    ]
    texts = [f"The team is at {here.name}.", f"Settlements: {'; '.join(settlements)}."]
    if not campaign.ending:
        step_text = (
            f"Step {nemesis.completed_step_count + 1} of {len(plan)}, "
            f"{plan[nemesis.completed_step_count].name}, completes at threat {campaign.threat_limit}."
            if nemesis.completed_step_count < len(plan)
            else "The plan is complete."
        )
        texts.append(
            f"{nemesis.name} is near {frontier.sites[nemesis.site_index].name}. {step_text} "
            f"Finale strength {compute_finale_strength_percent(campaign)}%."
        )
        texts += [f"Vow of {format_vow(campaign, vow)}." for vow in frontier.vows if vow.status == "open"]
    return [LogLine(text, "house.weeks", "quiet") for text in texts]


def format_nemesis_report(campaign: CampaignState) -> list[LogLine]:
    frontier, spec = campaign.region, campaign.nemesis_spec
    nemesis = frontier.nemesis
    steps = [
        f"{step.name}{' (done)' if index < nemesis.completed_step_count else ''}"
        for index, step in enumerate(spec.plan)
    ]
    meetings = [
        f"{'won' if encounter.team_won else 'lost'} at {frontier.sites[encounter.site_index].name}"
        for encounter in nemesis.encounters
    ]
    terms = [f"{term.label} {term.percent:+}" for term in list_finale_strength_modifiers(campaign)]
    labelled_texts = (
        ("Plan", "; ".join(steps)),
        ("Lair", frontier.sites[nemesis.lair_index].name),
        ("Meetings", ", ".join(meetings)),
        ("Broken for good", ", ".join(nemesis.broken_parts)),
        *((trick.name, trick.about.rstrip(".")) for trick in list_nemesis_learned_tricks(campaign)),
        (
            "Finale strength",
            f"{compute_finale_strength_percent(campaign)}%, from "
            + ", ".join([f"base {campaign.run_length.base_strength}", *terms]),
        ),
    )
    return [
        LogLine(f"{nemesis.name}, {spec.title}. {spec.about}", NEMESIS_RULE_ID),
        *(LogLine(f"{label}: {text}.", tone="quiet") for label, text in labelled_texts if text),
    ]


def format_region_report(campaign: CampaignState) -> list[LogLine]:
    frontier = campaign.region
    lines = [LogLine(f"Seed: {frontier.seed}.", tone="quiet")]
    if frontier.rival_team_id:
        rival_text = render_story_text(campaign, "Rivals: {rivals}, led by {rival}")
        counts = f"Jobs done: {frontier.rival_job_count} to your {frontier.won_job_count}."
        lines.append(LogLine(f"{rival_text}; {format_rival_standing(frontier)}. {counts}", tone="quiet"))
    lines += [LogLine(f"Vow of {format_vow(campaign, vow)}.", tone="quiet") for vow in frontier.vows]
    for site_index, site in enumerate(frontier.sites):
        roads = ", ".join(
            frontier.sites[index].name for index in list_adjacent_site_indexes(frontier, site_index)
        )
        biome = campaign.generated_region_content.places[site.place_id].biome
        lines += [
            LogLine(f"{site.name} ({biome}, {format_site_status(site)})", tone="heading"),
            LogLine(f"{format_site_details(campaign, site_index)} Roads: {roads}."),
        ]
    return lines
