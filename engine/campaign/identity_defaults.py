"""Deterministic defaults for the identity fields that a `CharacterSpec` leaves empty."""

from collections.abc import Sequence
from random import Random

from attrs import evolve

from engine.campaign.content import HeroDraft
from engine.definitions.campaign_config import CreationOptions, PastOption
from engine.model.hero_identity import EMBLEMS, HERO_COLOURS, PastPerson
from engine.setup.character_spec import CharacterSpec
from engine.setup.encounter_generator import choose_random

# For content that has no `pasts`, such as that of a format-1 campaign.
DEFAULT_PAST_PERSON = PastPerson("Tansy", "first teacher")
DEFAULT_BACKSTORY = "Learned to fight in a village outside the kingdom's walls, and left it for the academy."


def _choose_backstory(
    options: CreationOptions, spec: CharacterSpec, others: Sequence[CharacterSpec]
) -> PastOption:
    """Prefer a past that matches `spec.drive` and whose person shares no name with anyone in the team."""
    team = (spec, *others)
    used_names = {member.name for member in team} | {member.past.name for member in others if member.past}
    unused = [option for option in options.pasts if option.person.name not in used_names]
    candidates = [option for option in unused if option.drive == spec.drive] or unused
    if not candidates:
        return PastOption("home", DEFAULT_BACKSTORY, DEFAULT_PAST_PERSON)
    return choose_random(Random(f"past {spec.name}"), candidates)


def fill_hero_identity_defaults(
    options: CreationOptions, spec: CharacterSpec, teammates: Sequence[CharacterSpec] = ()
) -> CharacterSpec:
    """Return `spec` with a colour, emblem, backstory and past person. Defaults avoid those of `teammates`."""
    if spec.colour and spec.emblem and spec.backstory and spec.past:
        return spec
    rng = Random(f"identity {spec.name}")
    colours = [colour for colour in HERO_COLOURS if all(other.colour != colour for other in teammates)]
    emblems = [emblem for emblem in EMBLEMS if all(other.emblem != emblem for other in teammates)]
    # The first colours are the easiest to tell from each other and from foes.
    colour, emblem = choose_random(rng, colours[: len(HERO_COLOURS) // 3]), choose_random(rng, emblems)
    past = _choose_backstory(options, spec, teammates)
    return evolve(
        spec,
        colour=spec.colour or colour,
        emblem=spec.emblem or emblem,
        backstory=spec.backstory or spec.about or past.backstory,
        past=spec.past or past.person,
    )


def fill_draft_identity_defaults(options: CreationOptions, drafts: Sequence[HeroDraft]) -> list[HeroDraft]:
    """Apply `fill_hero_identity_defaults` to each of `drafts` in order, with the others as its teammates."""
    specs = [draft.spec for draft in drafts]
    for index, spec in enumerate(specs):
        specs[index] = fill_hero_identity_defaults(options, spec, specs[:index] + specs[index + 1 :])
    return [evolve(draft, spec=spec) for draft, spec in zip(drafts, specs, strict=True)]
