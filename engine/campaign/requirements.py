"""Checks of a story's `Requirements` against the campaign and its heroes."""

from collections.abc import Iterable

from engine.campaign.frontier.conditions import meets_region_needs
from engine.campaign.heroes import Hero
from engine.campaign.presentation.story_rendering import render_story_paragraphs
from engine.campaign.presentation.templates import PlaceholderValue
from engine.campaign.state import CampaignState
from engine.definitions.story_schema import Aside, Requirements
from engine.presentation.event_text import LogLine
from engine.setup.character_spec import list_semblance_ids_for_stories


def _find_dead_hero_with_flags(campaign: CampaignState, requirements: Requirements) -> Hero | None:
    """Return the last hero to die with every flag of `requirements.bequeathed`."""
    flags = set(requirements.bequeathed)
    return next((hero for hero in campaign.fallen_heroes[::-1] if flags <= set(hero.history.flags)), None)


def meets_story_requirements(campaign: CampaignState, requirements: Requirements) -> bool:
    """Check the flag and threat requirements. An approach that fails them is hidden, not disabled."""
    flags = set(campaign.flags)
    return (
        flags >= set(requirements.flags)
        and flags.isdisjoint(requirements.without)
        and campaign.threat >= requirements.threat
        and meets_region_needs(campaign, requirements.region)
        and (not requirements.bequeathed or _find_dead_hero_with_flags(campaign, requirements) is not None)
    )


def find_required_dust(campaign: CampaignState, hero_index: int, requirements: Requirements) -> str | None:
    return _find_carried_dust(campaign, campaign.heroes[hero_index], requirements)


def _find_carried_dust(campaign: CampaignState, hero: Hero, requirements: Requirements) -> str | None:
    return next(
        (
            kind
            for kind in (*hero.dust, *campaign.campaign_rules.list_unlimited_dust_kinds(hero.sheet))
            if kind in requirements.dust
        ),
        None,
    )


def get_requirement_error_by_hero_index(
    campaign: CampaignState, hero_index: int, requirements: Requirements
) -> str | None:
    return get_requirement_error_for_hero(campaign, campaign.heroes[hero_index], requirements)


def get_requirement_error_for_hero(
    campaign: CampaignState, hero: Hero, requirements: Requirements
) -> str | None:
    """Return which condition on the acting hero `hero` fails, or None. `hero` need not be in the team."""
    spec = hero.spec
    semblance = spec.semblance
    if requirements.personal and not set(requirements.personal) <= set(hero.history.flags):
        return "that is another hero's story"
    if requirements.temperaments and spec.temperament not in requirements.temperaments:
        return f"needs a {' or '.join(requirements.temperaments)} hero"
    if requirements.dust and not _find_carried_dust(campaign, hero, requirements):
        purchasable_kinds = [kind for kind in requirements.dust if kind in campaign.content.config.prices]
        return f"needs {' or '.join(purchasable_kinds or requirements.dust).replace('-', ' ')} Dust"
    effects = campaign.content.semblance_effects
    if requirements.effects and set(requirements.effects).isdisjoint(
        list_semblance_ids_for_stories(semblance, effects)
    ):
        names = [effects[name].name if name in effects else name for name in requirements.effects]
        return f"needs a {' or '.join(names)} Semblance"
    if requirements.drives and spec.drive not in requirements.drives:
        return f"needs a desire for {' or '.join(requirements.drives)}"
    return "needs a Faunus" if requirements.faunus and not spec.faunus else None


def find_qualifying_hero(campaign: CampaignState, requirements: Requirements) -> int | None:
    """Return a living hero who meets `requirements`, the actor if possible. In an arc, only its hero can."""
    subject = campaign.outing.subject if campaign.outing else None
    candidates = (
        sorted(
            campaign.living_hero_indexes or campaign.hero_indexes, key=lambda index: index != campaign.actor
        )
        if subject is None
        else [subject]
    )
    return next(
        (
            index
            for index in candidates
            if not get_requirement_error_by_hero_index(campaign, index, requirements)
        ),
        None,
    )


def meets_requirements(campaign: CampaignState, requirements: Requirements) -> bool:
    return (
        meets_story_requirements(campaign, requirements)
        and campaign.lien >= requirements.lien
        and find_qualifying_hero(campaign, requirements) is not None
    )


def render_text_with_asides(campaign: CampaignState, text: str, asides: Iterable[Aside]) -> list[LogLine]:
    lines = render_story_paragraphs(campaign, text)
    for aside in asides:
        if meets_requirements(campaign, aside.needs):
            actor = (
                find_qualifying_hero(campaign, aside.needs) if aside.needs.is_hero_named_as_actor else None
            )
            bequeather = _find_dead_hero_with_flags(campaign, aside.needs) if aside.needs.bequeathed else None
            cast = {"fallen": PlaceholderValue(bequeather.name)} if bequeather else None
            lines += render_story_paragraphs(campaign, aside.text, actor, cast)
    return lines
