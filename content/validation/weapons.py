"""Validation of weapon families, and of the weapons that refer to them."""

from collections.abc import Iterator

from content.library import Library
from engine.model.components import Weapon
from engine.model.weapons import WEAPON_FORM_NAMES, WeaponFamily

FAMILY_VERBS = ("deal", "heal", "status", "shed", "cleanse", "push", "pull")


def validate_weapon_family_fields(key: str, family: WeaponFamily) -> Iterator[tuple[str, str]]:
    unused_fields = ("min_range", "range") if family.form == "melee" else ("reach",)
    for name in unused_fields:
        if getattr(family, name):
            yield f"{key}.{name}", f"a {family.form} form has no `{name}`: remove it"
    if 0 < family.range < family.min_range:
        yield f"{key}.min_range", f"it exceeds `range` ({family.range}): lower it"
    if (family.when in ("near", "far")) != bool(family.distance):
        yield f"{key}.distance", '`distance` goes with `when = "near"` or `"far"`: give both or neither'
    if family.when and not (family.damage or family.effects or family.splash):
        yield f"{key}.when", "nothing depends on it: give `damage`, `effects` or `splash`"
    if family.follows and all(effect.verb != "push" for effect in family.effects):
        yield f"{key}.follows", "there is no `push` effect to follow: add one, or remove it"
    for index, effect in enumerate(family.effects):
        if effect.verb not in FAMILY_VERBS:
            yield f"{key}.effects[{index}].verb", f"a family can use only {', '.join(FAMILY_VERBS)}"


def validate_weapon_families(library: Library, key: str, weapon: Weapon) -> Iterator[tuple[str, str]]:
    for form in WEAPON_FORM_NAMES:
        family_id = weapon.get_weapon_family_id(form)
        if family_id and (family_form := library.families[family_id].form) != form:
            yield f"{key}.{form}_family", f"{family_id} is a {family_form} family: name a {form} one"
