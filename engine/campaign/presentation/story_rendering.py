"""Rendering a story's text for one campaign, and emitting it to the player and the journal."""

import re
from collections.abc import Mapping

from engine.campaign.frontier.placeholders import REGION_PLACEHOLDERS, get_role_placeholder_value
from engine.campaign.heroes import Hero
from engine.campaign.presentation.templates import (
    PlaceholderValue,
    fill_placeholders,
    format_quotation,
    format_sentence,
    split_paragraphs,
)
from engine.campaign.state import CampaignState, JournalEntry, JournalEvent, emit_journal_entries
from engine.model.action_context import ActionContext
from engine.model.events import Tone
from engine.presentation.event_text import LogLine

type Cast = Mapping[str, PlaceholderValue]  # values that replace or add to the usual ones, by placeholder

DEFAULT_DESIRE = "To be of some use."
_INDEXES_BY_PLACEHOLDER = frozendict({"hero": 0, "second": 1, "third": 2, "fourth": 3})
_HERO_PLACEHOLDER_PATTERN = re.compile(r"\{(hero|second|third|fourth|leader|actor|partner)\b")


def build_hero_placeholder_value(hero: Hero) -> PlaceholderValue:
    spec = hero.spec
    attributes = {
        "weapon": spec.weapon.name,
        "melee": spec.weapon.melee,
        "ranged": spec.weapon.ranged,
        "semblance": spec.semblance.name if spec.semblance else "Aura",
        "desire": format_quotation(spec.desire or DEFAULT_DESIRE),
        "backstory": format_sentence(spec.backstory or spec.about),
        "colour": spec.colour or "grey",
        "emblem": spec.emblem or "star",
        "trait": spec.faunus or "looks",
    }
    return PlaceholderValue(spec.name, spec.pronouns, attributes)


def build_actor_placeholder_values(hero: Hero) -> dict[str, PlaceholderValue]:
    """Return the values of `{actor}` and `{past}` for `hero`."""
    person = hero.backstory_person
    return {
        "actor": build_hero_placeholder_value(hero),
        "past": PlaceholderValue(person.name, person.pronouns, {"relation": person.relation}),
    }


def _get_placeholder_value(campaign: CampaignState, name: str, actor: int) -> PlaceholderValue:
    """A living teammate takes the role of a dead hero who is not yet replaced."""
    match name:
        case "team":
            return PlaceholderValue(campaign.team_name)
        case "fallen":
            return PlaceholderValue(campaign.last_dead_hero_name or "the fallen")
        case "actor" | "past":
            return build_actor_placeholder_values(
                campaign.heroes[campaign.find_living_substitute_index(actor)]
            )[name]
        case _ if name in REGION_PLACEHOLDERS:
            return get_role_placeholder_value(campaign, name)
        case "partner":
            hero_index = campaign.find_scene_partner_index(campaign.find_living_substitute_index(actor))
        case "leader":
            hero_index = campaign.leader_index
        case _:
            hero_index = _INDEXES_BY_PLACEHOLDER[name]
    return build_hero_placeholder_value(campaign.heroes[campaign.find_living_substitute_index(hero_index)])


def render_story_text(
    campaign: CampaignState, text: str, actor: int | None = None, cast: Cast | None = None
) -> str:
    """Fill the placeholders in `text`. `actor` defaults to `campaign.actor`."""
    if "{" not in text:
        return text
    actor_index, values = campaign.actor if actor is None else actor, cast or {}
    return fill_placeholders(
        text, lambda name: values.get(name) or _get_placeholder_value(campaign, name, actor_index)
    )


def render_story_paragraphs(
    campaign: CampaignState, text: str, actor: int | None = None, cast: Cast | None = None
) -> list[LogLine]:
    """If the whole team is dead and `cast` has no actor, paragraphs that name a hero are omitted."""
    omits_heroes = bool(campaign.heroes) and not campaign.living_hero_indexes and "actor" not in (cast or {})
    return [
        LogLine(render_story_text(campaign, paragraph, actor, cast).strip())
        for paragraph in split_paragraphs(text)
        if not (omits_heroes and _HERO_PLACEHOLDER_PATTERN.search(paragraph))
    ]


def emit_rules_message(
    campaign: CampaignState, context: ActionContext, rule: str, text: str, tone: Tone = "quiet"
) -> None:
    """Add the rules message `text` to `result_lines` and to the journal."""
    campaign.result_lines += (LogLine(text, rule, tone),)
    context.emit_event(JournalEvent(rule, JournalEntry("note", text)))


def emit_narration(campaign: CampaignState, context: ActionContext, text: str) -> None:
    """Add the story text `text` to `result_lines` and to the journal."""
    lines = render_story_paragraphs(campaign, text)
    campaign.result_lines += tuple(lines)
    record_journal_prose(campaign, context, lines)


def record_scene_start(
    campaign: CampaignState, context: ActionContext, title: str, lines: list[LogLine]
) -> None:
    """Add a scene or fight to the journal. During a story mission, the recap restarts with its `lines`."""
    emit_journal_entries(context, "scene", title)
    if lines and campaign.is_on_story_mission:
        campaign.recent_paragraphs = ()
    record_journal_prose(campaign, context, lines)


def record_journal_prose(campaign: CampaignState, context: ActionContext, lines: list[LogLine]) -> None:
    """Add `lines` to the journal and, during a story mission, to `recent_paragraphs` for the recap."""
    if campaign.is_on_story_mission:
        campaign.recent_paragraphs += tuple(line.text for line in lines)
    emit_journal_entries(context, "text", *(line.text for line in lines))
