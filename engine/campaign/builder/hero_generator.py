"""Validation and random generation of heroes and teams, and team name suggestions."""

from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import permutations
from random import Random
from typing import NamedTuple
from unicodedata import east_asian_width, normalize

from attrs import evolve

from engine.campaign.content import TEAM_SIZE, CampaignContent, HeroDraft, TeamDraft
from engine.campaign.identity_defaults import fill_hero_identity_defaults
from engine.model.components import Combatant, Weapon
from engine.model.weapons import WEAPON_FORM_NAMES
from engine.serialization.converter import format_unknown_name
from engine.serialization.player_text_validation import get_player_text_error
from engine.setup.character_spec import CharacterSpec, build_combatant, get_semblance_spec_error
from engine.setup.encounter_generator import choose_random

MAX_NAME_LENGTH, MAX_TEAM_NAME_LENGTH, MAX_TITLE_LENGTH = 24, 12, 24
MAX_TEXT_LENGTH, MAX_BACKSTORY_LENGTH = 120, 240
DEFAULT_PRONOUNS = ("she", "he", "they")
FAUNUS_CHANCE = 0.3


class _TextField(NamedTuple):
    label: str
    text: str
    max_length: int
    required: bool = True


def _list_hero_text_fields(spec: CharacterSpec) -> list[_TextField]:
    weapon = spec.weapon
    fields = [
        _TextField("a name", spec.name, MAX_NAME_LENGTH),
        _TextField("a set of pronouns", spec.pronouns, MAX_TEXT_LENGTH),
        _TextField("a trait", spec.faunus, MAX_TITLE_LENGTH, required=False),
        _TextField("a desire", spec.desire, MAX_TEXT_LENGTH, required=False),
        _TextField("a description", spec.about, MAX_TEXT_LENGTH, required=False),
        _TextField("a backstory", spec.backstory, MAX_BACKSTORY_LENGTH, required=False),
        *(
            _TextField("a name", text, MAX_TITLE_LENGTH)
            for text in (weapon.name, weapon.melee, weapon.ranged)
        ),
    ]
    if past := spec.past:
        fields += [
            _TextField("a name", past.name, MAX_NAME_LENGTH),
            _TextField("a relation", past.relation, MAX_TITLE_LENGTH),
            _TextField("a set of pronouns", past.pronouns, MAX_TEXT_LENGTH),
        ]
    if semblance := spec.semblance:
        fields += [
            _TextField("a name", semblance.name, MAX_TITLE_LENGTH),
            _TextField("a description", semblance.about, MAX_TEXT_LENGTH, required=False),
            _TextField("a name", semblance.weak_name, MAX_TITLE_LENGTH, required=False),
            _TextField("a name", semblance.strong_name, MAX_TITLE_LENGTH, required=False),
        ]
    return fields


def get_character_spec_error(
    content: CampaignContent, spec: CharacterSpec, previous_spec: CharacterSpec
) -> str | None:
    """Return why `spec` cannot replace `previous_spec`, or None.

    Unchanged text is not checked, because a pack may supply text longer than the builder's limits.
    """
    previous_fields = _list_hero_text_fields(previous_spec)
    for field in _list_hero_text_fields(spec):
        if field in previous_fields:
            continue
        if error_message := get_player_text_error(
            field.label, field.text, field.max_length, required=field.required
        ):
            return error_message
    if (spec.weapon.aim, spec.weapon.bite) != (previous_spec.weapon.aim, previous_spec.weapon.bite):
        return "a weapon improves only through play"
    if spec.temperament and spec.temperament not in content.temperaments:
        return format_unknown_name("temperament", spec.temperament, content.temperaments)
    for form in WEAPON_FORM_NAMES:
        family_ids = [key for key, family in content.weapon_families.items() if family.form == form]
        if (family_id := spec.weapon.get_weapon_family_id(form)) and family_id not in family_ids:
            return format_unknown_name(f"{form} family", family_id, family_ids)
    if spec.semblance is None:
        return None
    return get_semblance_spec_error(spec.semblance, content.semblance_effects, content.semblance_modifiers)


def build_draft_combatants(content: CampaignContent, members: Iterable[HeroDraft]) -> list[Combatant]:
    return [
        build_combatant(
            "",
            member.spec,
            member.sheets[content.rules_id],
            semblance_effects=content.semblance_effects,
            semblance_modifiers=content.semblance_modifiers,
            temperaments=content.temperaments,
            weapon_families=content.weapon_families,
        )
        for member in members
    ]


def get_team_creation_error(content: CampaignContent, members: Sequence[HeroDraft]) -> str | None:
    if len(members) != TEAM_SIZE:
        return f"a team has {TEAM_SIZE} members"
    if len({draft.spec.name.casefold() for draft in members}) < len(members):
        return "a teammate has that name"
    return next(
        iter(content.rules.list_character_creation_errors(build_draft_combatants(content, members))), None
    )


def extract_ascii_letters(name: str) -> str:
    return "".join(
        character for character in normalize("NFKD", name) if character.isascii() and character.isalpha()
    )


def _list_map_symbol_candidates(name: str) -> list[str]:
    """List marks of two cells: pairs of the narrow letters of `name`, or single wide ones, then defaults."""
    letters = extract_ascii_letters(name) or "".join(filter(str.isalpha, name))
    wide_letters = [letter for letter in letters if east_asian_width(letter) in ("W", "F")]
    first, *rest = [letter for letter in letters if letter not in wide_letters] or ["H"]
    return [*wide_letters, *(first.upper()[0] + second.lower()[0] for second in [*rest, *"abcd"])]


def assign_map_symbol(spec: CharacterSpec, teammates: Iterable[CharacterSpec]) -> CharacterSpec:
    """Return `spec` with a `mark` from its name that is two cells wide and that no teammate has."""
    used_marks = {teammate.mark or teammate.name[:2] for teammate in teammates}
    return evolve(
        spec, mark=next(mark for mark in _list_map_symbol_candidates(spec.name) if mark not in used_marks)
    )


def generate_hero_draft(
    content: CampaignContent, rng: Random, teammates: Sequence[HeroDraft], initial: str = ""
) -> HeroDraft:
    """Generate a legal hero, avoiding the options that `teammates` use. Prefer a name with `initial`."""
    creation_options, specs = content.creation_options, [teammate.spec for teammate in teammates]

    def choose_unused[T](items: Sequence[T], is_used_by: Callable[[T, CharacterSpec], bool]) -> T | None:
        unused = [item for item in items if not any(is_used_by(item, spec) for spec in specs)] or items
        return choose_random(rng, unused) if unused else None

    reserved_names = {character.profile.name for character in content.catalog.characters.values()}
    names = [name for name in creation_options.names if name not in reserved_names]
    names = [name for name in names if name.lower().startswith(initial)] or names
    name = (
        choose_unused(names, lambda option, teammate: option[:1].casefold() == teammate.name[:1].casefold())
        or "Hero"
    )
    while any(name.casefold() == teammate.name.casefold() for teammate in specs):
        name += "I"
    desire = choose_unused(creation_options.desires, lambda option, teammate: option.drive == teammate.drive)
    faunus = (
        choose_unused(creation_options.faunus, lambda option, teammate: option.trait == teammate.faunus)
        if rng.random() < FAUNUS_CHANCE
        else None
    )
    spec = CharacterSpec(
        name,
        choose_unused(creation_options.weapons, lambda option, teammate: option.name == teammate.weapon.name)
        or Weapon("Weapon", "blade", "gun"),
        choose_unused(creation_options.semblances, lambda option, teammate: option == teammate.semblance),
        pronouns=choose_random(rng, DEFAULT_PRONOUNS),
        faunus=faunus.trait if faunus else "",
        desire=desire.text if desire else "",
        drive=desire.drive if desire else None,
        temperament=choose_unused(
            creation_options.temperaments, lambda option, teammate: option == teammate.temperament
        )
        or "",
    )
    sheet = content.campaign_rules.generate_random_sheet(
        rng, [teammate.sheets[content.rules_id] for teammate in teammates]
    )
    sheet = content.campaign_rules.fit_sheet_to_weapon_family(
        sheet, content.weapon_families.get(spec.weapon.ranged_family)
    )
    return HeroDraft(
        fill_hero_identity_defaults(creation_options, assign_map_symbol(spec, specs), specs),
        {
            content.rules_id: content.campaign_rules.apply_faunus_bonus(
                sheet, faunus.suits if faunus else None
            )
        },
    )


def generate_team_draft(content: CampaignContent, rng: Random) -> TeamDraft:
    """Generate a team whose initials spell a colour from `team_names`, abbreviated to four letters."""
    letters = list(dict.fromkeys(choose_random(rng, content.creation_options.team_names or [""])))
    removable_vowels = [letter for letter in reversed(letters[1:]) if letter in "aeiou"]
    for vowel in removable_vowels[: max(0, len(letters) - TEAM_SIZE)]:
        letters.remove(vowel)
    members: list[HeroDraft] = []
    for initial in [*letters, *[""] * TEAM_SIZE][:TEAM_SIZE]:
        members.append(generate_hero_draft(content, rng, members, initial=initial))
    return TeamDraft(suggest_team_names(content, members)[0][0], tuple(members))


def suggest_team_names(
    content: CampaignContent, members: Sequence[HeroDraft], count: int = 4
) -> list[tuple[str, str]]:
    """Return up to `count` (permutation of initials, most similar colour) pairs, best match first."""
    initials = [
        (extract_ascii_letters(draft.spec.name[0]) or draft.spec.name)[0].lower() for draft in members
    ]
    best_matches: dict[str, tuple[float, str]] = {}
    for acronym in sorted({"".join(letters) for letters in permutations(initials)}):
        words = [word for word in content.creation_options.team_names if word[:1] == acronym[0]]
        best_matches[acronym] = max(
            [(SequenceMatcher(None, acronym, word).ratio(), word) for word in words], default=(0, "")
        )
    acronyms_by_colour: dict[str, str] = {}
    for acronym in sorted(best_matches, key=lambda acronym: -best_matches[acronym][0]):
        acronyms_by_colour.setdefault(best_matches[acronym][1], acronym.upper())
    return [(acronym, colour) for colour, acronym in acronyms_by_colour.items()][:count]
