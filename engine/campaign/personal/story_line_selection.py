"""Choosing a `StoryLine` that fits the heroes, and rendering it."""

from collections.abc import Iterable, Iterator
from random import Random

from attrs import frozen

from engine.campaign.heroes import Hero
from engine.campaign.personal.history import HeroDeed
from engine.campaign.presentation.story_rendering import (
    build_actor_placeholder_values,
    build_hero_placeholder_value,
    render_story_paragraphs,
)
from engine.campaign.presentation.templates import DEED_ATTRIBUTES, PlaceholderValue
from engine.campaign.requirements import get_requirement_error_for_hero, meets_story_requirements
from engine.campaign.state import CampaignState
from engine.definitions.personal_schema import LineOccasion, StoryLine
from engine.definitions.story_schema import Requirements
from engine.presentation.event_text import LogLine

NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
CONDITION_WEIGHT = 3  # each condition of a line multiplies its chance by this


@frozen
class LineSubject:
    """The heroes that a line may be about, their `bond`, and the `deeds` that it may mention."""

    actor: Hero
    partner: Hero | None = None
    bond: int = 0
    deeds: tuple[HeroDeed, ...] = ()


@frozen
class _LineCandidate:
    key: str
    text: str
    subject: LineSubject
    deed: HeroDeed | None
    weight: float


def build_hero_pair_story_subject(
    campaign: CampaignState, hero_index: int, partner_index: int, deeds: tuple[HeroDeed, ...] = ()
) -> LineSubject:
    """Return the subject for two heroes. It has no partner if `partner_index` is `hero_index`."""
    hero = campaign.heroes[hero_index]
    if partner_index == hero_index:
        return LineSubject(hero, deeds=deeds)
    bond = campaign.get_bond(hero_index, partner_index).strength
    return LineSubject(hero, campaign.heroes[partner_index], bond, deeds)


def _format_deed_amount(deed: HeroDeed) -> str:
    """Return a small count in words, and any other amount in digits."""
    is_count = deed.kind in ("spree", "support", "service")
    return NUMBER_WORDS[deed.amount] if is_count and deed.amount < len(NUMBER_WORDS) else str(deed.amount)


def _does_story_line_fit_subject(campaign: CampaignState, line: StoryLine, subject: LineSubject) -> bool:
    partner_temperament = subject.partner.spec.temperament if subject.partner else None
    return (
        line.min_bond <= subject.bond
        and (line.max_bond is None or subject.bond <= line.max_bond)
        and (not line.partner_temperaments or partner_temperament in line.partner_temperaments)
        and not get_requirement_error_for_hero(campaign, subject.actor, line.needs)
    )


def _iter_candidate_story_lines(
    campaign: CampaignState, occasion: LineOccasion, subjects: list[LineSubject], needed_flag: str
) -> Iterator[_LineCandidate]:
    for line_id, line in campaign.content.lines.items():
        if (
            line.occasion != occasion
            or (needed_flag and needed_flag not in line.needs.personal)
            or line.won not in (None, campaign.won)
            or campaign.lien < line.needs.lien
            or not meets_story_requirements(campaign, line.needs)
        ):
            continue
        conditions = (
            line.needs != Requirements(),
            line.needs.personal or line.needs.flags,
            line.partner_temperaments,
            line.min_bond,
            line.deed,
        )
        fitting = [
            (subject, deed)
            for subject in subjects
            if _does_story_line_fit_subject(campaign, line, subject)
            for deed in ([deed for deed in subject.deeds if deed.kind == line.deed] if line.deed else [None])
        ]
        for subject, deed in fitting:
            weight = CONDITION_WEIGHT ** sum(map(bool, conditions)) / len(fitting)
            for index, text in enumerate(line.texts):
                if subject.partner or "{partner" not in text:
                    yield _LineCandidate(f"{line_id} {index}", text, subject, deed, weight)


def render_story_line(
    campaign: CampaignState,
    rng: Random,
    occasion: LineOccasion,
    subjects: Iterable[LineSubject],
    *,
    can_repeat: bool = True,
    needed_flag: str = "",
) -> list[LogLine]:
    """Choose and render a text for `occasion` about one of `subjects`, and record it in `used_line_keys`.

    An unused text is preferred. Failing that, `can_repeat` allows the least recently used one. The result is
    empty if there is none. With `needed_flag`, only lines that need that personal flag are considered.
    """
    candidates = list(_iter_candidate_story_lines(campaign, occasion, list(subjects), needed_flag))
    ages = {key: age for age, key in enumerate(reversed(campaign.used_line_keys))}
    choices = [candidate for candidate in candidates if candidate.key not in ages]
    if not choices and candidates and can_repeat:
        choices = [max(candidates, key=lambda candidate: ages[candidate.key])]
    if not choices:
        return []
    choice = rng.choices(choices, [candidate.weight for candidate in choices])[0]
    campaign.used_line_keys = (*(key for key in campaign.used_line_keys if key != choice.key), choice.key)
    cast = build_actor_placeholder_values(choice.subject.actor)
    if choice.subject.partner:
        cast["partner"] = build_hero_placeholder_value(choice.subject.partner)
    if deed := choice.deed:
        values = (deed.fight, deed.foe, _format_deed_amount(deed), deed.teammate, deed.detail)
        cast["deed"] = PlaceholderValue(deed.fight, "it", dict(zip(DEED_ATTRIBUTES, values, strict=True)))
    return render_story_paragraphs(campaign, choice.text, cast=cast)


def create_story_rng(campaign: CampaignState, purpose: str) -> Random:
    """Return a `Random` for a choice of text. It never advances the dice, so text cannot change a result."""
    return Random(f"{purpose} {campaign.story_seed} {campaign.missions_done} {campaign.used_line_keys[-1:]}")
