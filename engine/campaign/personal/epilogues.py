"""Each hero's epilogue, built from their deeds, scars, bonds and arc."""

from random import Random

from attrs import evolve

from engine.campaign.decisions import NoticePrompt
from engine.campaign.heroes import Hero
from engine.campaign.personal.fight_highlights import DEED_PRIORITY
from engine.campaign.personal.history import Epilogue, HeroDeed
from engine.campaign.personal.story_line_selection import (
    LineSubject,
    build_hero_pair_story_subject,
    create_story_rng,
    render_story_line,
)
from engine.campaign.presentation.story_rendering import (
    build_actor_placeholder_values,
    render_story_paragraphs,
)
from engine.campaign.requirements import get_requirement_error_for_hero, meets_story_requirements
from engine.campaign.state import CampaignState, emit_journal_entries
from engine.definitions.personal_schema import DeedKind, LineOccasion
from engine.model.action_context import ActionContext
from engine.presentation.event_text import LogLine

SCAR_DEED_KINDS: tuple[DeedKind, ...] = ("heirloom", "scar", "fell")  # the most notable first


def _choose_signature_deed(hero: Hero, used_kinds: set[DeedKind]) -> tuple[HeroDeed, ...]:
    """Return the hero's best deed, preferring a kind not in `used_kinds`, which it joins."""
    deeds = sorted(
        (deed for deed in hero.history.deeds if deed.kind not in SCAR_DEED_KINDS),
        key=lambda deed: (deed.kind in used_kinds, DEED_PRIORITY.index(deed.kind)),
    )
    used_kinds.update(deed.kind for deed in deeds[:1])
    return (deeds[0] if deeds else HeroDeed("service", amount=hero.history.fight_count),)


def _render_arc_outcome(campaign: CampaignState, hero: Hero, hero_index: int) -> list[LogLine]:
    arc = campaign.content.arcs.get(hero.history.arc_id)
    if arc is None or not hero.history.chapter_count:
        return []
    texts = (
        epilogue.text
        for epilogue in arc.epilogues
        if hero.history.chapter_count >= len(arc.chapters)
        and meets_story_requirements(campaign, epilogue.needs)
        and not get_requirement_error_for_hero(campaign, hero, epilogue.needs)
    )
    return render_story_paragraphs(
        campaign, next(texts, arc.unfinished), hero_index, build_actor_placeholder_values(hero)
    )


def _render_epilogue_paragraph(
    campaign: CampaignState, rng: Random, *parts: tuple[LineOccasion, LineSubject]
) -> list[LogLine]:
    """Join one line for each (occasion, subject) of `parts`. The result is empty if none fits."""
    texts = [
        line.text
        for occasion, subject in parts
        for line in render_story_line(campaign, rng, occasion, [subject])
    ]
    return [LogLine(" ".join(texts))] if texts else []


def _render_living_epilogue(
    campaign: CampaignState, rng: Random, hero_index: int, used_kinds: set[DeedKind]
) -> list[LogLine]:
    hero = campaign.heroes[hero_index]
    subject = build_hero_pair_story_subject(
        campaign, hero_index, campaign.find_closest_bonded_hero_index(hero_index)
    )
    deed_subject = evolve(subject, deeds=_choose_signature_deed(hero, used_kinds))
    scars = [deed for kind in SCAR_DEED_KINDS if (deed := hero.history.find_deed(kind))]
    scar_part: tuple[LineOccasion, LineSubject] = "epilogue-scar", evolve(subject, deeds=tuple(scars[:1]))
    if not hero.history.fight_count:
        return _render_epilogue_paragraph(campaign, rng, ("epilogue-newcomer", subject), scar_part)
    return [
        *_render_epilogue_paragraph(campaign, rng, ("epilogue-deed", deed_subject), scar_part),
        *(
            _render_arc_outcome(campaign, hero, hero_index)
            or _render_epilogue_paragraph(campaign, rng, ("epilogue-desire", subject))
        ),
        *_render_epilogue_paragraph(campaign, rng, ("epilogue-bond", subject), ("epilogue-future", subject)),
    ]


def build_epilogues(campaign: CampaignState) -> tuple[Epilogue, ...]:
    """Return the epilogues of the team, then those of its dead. The lines used are recorded in `campaign`."""
    rng, used_kinds = create_story_rng(campaign, "epilogue"), set[DeedKind]()
    epilogues = [
        Epilogue(
            hero.name,
            hero.name_with_epithet,
            tuple(_render_living_epilogue(campaign, rng, hero_index, used_kinds)),
        )
        for hero_index, hero in enumerate(campaign.heroes)
        if not hero.history.is_dead
    ]
    for hero in campaign.fallen_heroes:
        subject = LineSubject(hero, deeds=_choose_signature_deed(hero, used_kinds))
        lines = [
            *_render_epilogue_paragraph(campaign, rng, ("epilogue-deed", subject)),
            *_render_epilogue_paragraph(campaign, rng, ("epilogue-fallen", subject)),
        ]
        epilogues.append(
            Epilogue(hero.name, f"In memory of {hero.name_with_epithet}", tuple(lines), is_dead=True)
        )
    return tuple(epilogue for epilogue in epilogues if epilogue.lines)


def emit_epilogues(campaign: CampaignState, context: ActionContext) -> list[NoticePrompt]:
    """Store the epilogues in `campaign.epilogues`, add them to the journal, and return a page for each."""
    campaign.epilogues = build_epilogues(campaign)
    for epilogue in campaign.epilogues:
        emit_journal_entries(context, "scene", epilogue.title)
        emit_journal_entries(context, "text", *(line.text for line in epilogue.lines))
    return list_epilogue_pages(campaign)


def list_epilogue_pages(campaign: CampaignState) -> list[NoticePrompt]:
    return [NoticePrompt(page.title, page.lines, "epilogue", page.hero_name) for page in campaign.epilogues]
