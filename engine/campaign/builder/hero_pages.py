"""The builder's rows for a hero's concept, appearance, story and weapon."""

from functools import partial

from attrs import evolve

from engine.campaign.builder.concept_decisions import ApplyArchetypeDecision, MatchOtherSheetDecision
from engine.campaign.builder.decisions import get_team_draft
from engine.campaign.builder.hero_form import FieldChoices, HeroForm
from engine.campaign.builder.hero_generator import DEFAULT_PRONOUNS
from engine.campaign.decisions import build_decision_menu_item, build_menu_with_hotkeys
from engine.campaign.identity_defaults import fill_draft_identity_defaults
from engine.model.components import Weapon
from engine.model.hero_identity import EMBLEM_GLYPHS, EMBLEMS, HERO_COLOURS
from engine.model.weapons import WEAPON_FORM_NAMES, WeaponForm
from engine.presentation.menus import Menu, MenuItem
from engine.setup.character_spec import DRIVES, CharacterSpec

RELATIONS = (
    "mother",
    "father",
    "older sister",
    "little brother",
    "old teacher",
    "old rival",
    "oldest friend",
)
PRONOUN_HINT = "For any others, type all five forms: xe/xem/xyr/xyrs/xemself."


def list_specs_with_identity_defaults(form: HeroForm) -> list[CharacterSpec]:
    """Return the team's specs with the defaults that a campaign would give them."""
    members = get_team_draft(form.campaign).members
    return [
        draft.spec for draft in fill_draft_identity_defaults(form.campaign.content.creation_options, members)
    ]


def build_hero_concept_menu_items(form: HeroForm) -> list[MenuItem]:
    campaign, actor = form.campaign, form.hero_index
    match_decision = MatchOtherSheetDecision(actor=actor)
    decisions = [
        *(
            ApplyArchetypeDecision(archetype, actor=actor)
            for archetype in campaign.content.creation_options.archetypes
        ),
        *([match_decision] if match_decision.find_sheet_source_ruleset_id(campaign) else []),
    ]

    def build_submenu() -> Menu:
        return build_menu_with_hotkeys(
            "Concept", *map(partial(build_decision_menu_item, campaign), decisions)
        )

    detail = "Sets the attributes, weapon and Dust in one step. Change any of them afterwards."
    return [MenuItem("Concept…", key="c", detail=detail, open_submenu=build_submenu)] if decisions else []


def build_appearance_menu_items(form: HeroForm) -> list[MenuItem]:
    spec, teammates = form.spec, list_specs_with_identity_defaults(form)
    completed = teammates.pop(form.hero_index)
    colour_owners = {teammate.colour: f"{teammate.name} has it too." for teammate in teammates}
    emblem_owners = {teammate.emblem: f"{teammate.name} has it too." for teammate in teammates}
    traits = [option.trait for option in form.campaign.content.creation_options.faunus]
    assert completed.colour
    assert completed.emblem
    return [
        form.build_hero_field_menu_item(
            "Pronouns",
            spec.pronouns,
            lambda text: evolve(spec, pronouns=text),
            list_choices=lambda: [(word, "", evolve(spec, pronouns=word)) for word in DEFAULT_PRONOUNS],
            description=PRONOUN_HINT,
        ),
        form.build_hero_field_menu_item(
            "Faunus trait",
            spec.faunus or "human",
            lambda text: evolve(spec, faunus=text),
            list_choices=lambda: [
                (trait.capitalize() or "Human", "", evolve(spec, faunus=trait)) for trait in ("", *traits)
            ],
        ),
        form.build_hero_field_menu_item(
            "Colour",
            completed.colour,
            list_choices=lambda: [
                (colour.capitalize(), colour_owners.get(colour, ""), evolve(spec, colour=colour))
                for colour in HERO_COLOURS
            ],
            description="On the map and in the roster.",
        ),
        form.build_hero_field_menu_item(
            "Emblem",
            f"{EMBLEM_GLYPHS[completed.emblem]} {completed.emblem}",
            list_choices=lambda: [
                (
                    f"{emblem.capitalize()} {EMBLEM_GLYPHS[emblem]}",
                    emblem_owners.get(emblem, ""),
                    evolve(spec, emblem=emblem),
                )
                for emblem in EMBLEMS
            ],
            description="Beside their name, and on the map where there is room.",
        ),
    ]


def _build_backstory_menu_items(form: HeroForm) -> list[MenuItem]:
    spec, completed = form.spec, list_specs_with_identity_defaults(form)[form.hero_index]
    person, pasts = completed.past, form.campaign.content.creation_options.pasts
    assert person
    return [
        form.build_hero_field_menu_item(
            "Backstory",
            completed.backstory,
            lambda text: evolve(spec, backstory=text),
            list_choices=lambda: [
                (
                    f"{option.person.name}, {option.person.relation}",
                    option.backstory,
                    evolve(spec, backstory=option.backstory, past=option.person),
                )
                for option in sorted(pasts, key=lambda option: option.drive != spec.drive)
            ],
            description="Type a sentence or two, or take a ready one with its person.",
        ),
        form.build_hero_field_menu_item(
            "Past person",
            person.name,
            lambda text: evolve(spec, past=evolve(person, name=text)),
            description="Someone from the hero's past, who comes into their story.",
        ),
        form.build_hero_field_menu_item(
            "Their relation",
            person.relation,
            lambda text: evolve(spec, past=evolve(person, relation=text)),
            list_choices=lambda: [
                (word.capitalize(), "", evolve(spec, past=evolve(person, relation=word)))
                for word in RELATIONS
            ],
            description=f'It completes "{spec.name}\'s …".',
        ),
        form.build_hero_field_menu_item(
            "Their pronouns",
            person.pronouns,
            lambda text: evolve(spec, past=evolve(person, pronouns=text)),
            list_choices=lambda: [
                (word, "", evolve(spec, past=evolve(person, pronouns=word))) for word in DEFAULT_PRONOUNS
            ],
            description=PRONOUN_HINT,
        ),
    ]


def build_hero_story_menu_items(form: HeroForm) -> list[MenuItem]:
    spec, content = form.spec, form.campaign.content
    options = content.creation_options
    temperaments = {
        name: content.temperaments[name] for name in options.temperaments if name in content.temperaments
    }
    return [
        form.build_hero_field_menu_item(
            "Desire",
            spec.desire,
            lambda text: evolve(spec, desire=text),
            list_choices=lambda: [
                (option.text, f"For {option.drive}.", evolve(spec, desire=option.text, drive=option.drive))
                for option in options.desires
            ],
            description="If you type your own, set its kind below.",
        ),
        form.build_hero_field_menu_item(
            "Kind of desire",
            spec.drive or "none",
            list_choices=lambda: [(drive.capitalize(), "", evolve(spec, drive=drive)) for drive in DRIVES],
            description="It opens options in scenes, and picks the hero's personal story.",
        ),
        *_build_backstory_menu_items(form),
        form.build_hero_field_menu_item(
            "Temperament",
            spec.temperament,
            list_choices=lambda: [
                (option.name.capitalize(), option.about, evolve(spec, temperament=name))
                for name, option in temperaments.items()
            ],
            description="How they talk, and how they fight when the game plays them.",
        ),
    ]


def _replace_weapon_form(weapon: Weapon, weapon_form: WeaponForm, name: str, family_id: str) -> Weapon:
    if weapon_form == "melee":
        return evolve(weapon, melee=name, melee_family=family_id)
    return evolve(weapon, ranged=name, ranged_family=family_id)


def _build_weapon_form_menu_items(form: HeroForm, weapon_form: WeaponForm) -> list[MenuItem]:
    """Build the rows for the family and the name of one form. Changing either updates the other to match."""
    spec, content = form.spec, form.campaign.content
    families = {key: family for key, family in content.weapon_families.items() if family.form == weapon_form}
    form_name, family_id = (
        spec.weapon.get_form_name(weapon_form),
        spec.weapon.get_weapon_family_id(weapon_form),
    )
    family = families.get(family_id)

    def build_spec(name: str, new_family_id: str) -> CharacterSpec:
        return evolve(spec, weapon=_replace_weapon_form(spec.weapon, weapon_form, name, new_family_id))

    def rename_form(text: str) -> CharacterSpec:
        matching_ids = (key for key, option in families.items() if text.casefold() in option.examples)
        return build_spec(text, next(matching_ids, family_id))

    def list_family_choices() -> FieldChoices:
        for key, option in families.items():
            # A form that had no family keeps its name, which the player chose.
            keeps_name = key == family_id or not family_id or not option.examples
            description = f"{option.about} Property: {option.format_summary()}.".strip()
            yield option.name, description, build_spec(form_name if keeps_name else option.examples[0], key)
        yield "None", "No property.", build_spec(form_name, "")

    title = weapon_form.capitalize()
    name_item = form.build_hero_field_menu_item(
        f"{title} form",
        form_name,
        rename_form,
        list_choices=lambda: [
            (name, "", build_spec(name, family_id)) for name in (family.examples if family else ())
        ],
        description="What this form is called.",
    )
    family_item = form.build_hero_field_menu_item(
        f"{title} family",
        family.name if family else "none",
        list_choices=list_family_choices,
        description=f"Property: {family.format_summary()}."
        if family
        else "A family gives the form a property.",
    )
    return [family_item, name_item] if families else [name_item]


def build_weapon_menu_items(form: HeroForm) -> list[MenuItem]:
    def rename_weapon(name: str) -> CharacterSpec:
        return evolve(form.spec, weapon=evolve(form.spec.weapon, name=name))

    ready_weapons = form.campaign.content.creation_options.weapons
    return [
        form.build_hero_field_menu_item(
            "Name",
            form.spec.weapon.name,
            rename_weapon,
            list_choices=lambda: [(weapon.name, "", rename_weapon(weapon.name)) for weapon in ready_weapons],
        ),
        *(
            item
            for weapon_form in WEAPON_FORM_NAMES
            for item in _build_weapon_form_menu_items(form, weapon_form)
        ),
    ]
