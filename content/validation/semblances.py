"""Validation of Semblance modifiers, and of the combinations that heroes and presets make of them."""

from collections.abc import Iterator

from content.factories.combatants import build_semblance_effects
from content.library import Library
from engine.setup.character_spec import SemblanceSpec, get_semblance_spec_error
from engine.setup.semblance_assembly import SemblanceModifier

_DRAWBACK_VERBS = ("status", "shed", "strain")


def validate_semblance_modifier_fields(key: str, modifier: SemblanceModifier) -> Iterator[tuple[str, str]]:
    """Yield (key path, message) for each field that the slot of `modifier` lacks or has no use for."""
    hostile, friendly = modifier.hostile, modifier.friendly
    fields_by_slot = {
        "shape": ("`hostile` or `friendly`", bool(hostile or friendly)),
        "trigger": ("`trigger`", bool(modifier.trigger)),
        "drawback": ("`effects`", bool(modifier.effects)),
    }
    for slot, (names, is_given) in fields_by_slot.items():
        if slot == modifier.slot and not is_given:
            yield key, f"a {slot} needs {names}: add it"
        elif slot != modifier.slot and is_given:
            yield key, f"only a {slot} has {names}: remove it"
    if hostile and (hostile.target != "foe" or (hostile.shape != "burst" and not hostile.radius)):
        yield f"{key}.hostile", 'keep `target = "foe"`, and give a cone or line a `radius`'
    if friendly and (friendly.target == "foe" or friendly.shape != "burst"):
        yield f"{key}.friendly", "set `target` to `ally` or `self`, and leave out `shape`"
    if any(effect.verb not in _DRAWBACK_VERBS for effect in modifier.effects):
        yield f"{key}.effects", "these act on the user: use `status`, `shed` or `strain`"


def validate_semblance_spec(
    library: Library, key: str, spec: SemblanceSpec | None
) -> Iterator[tuple[str, str]]:
    for ruleset_id in library.rules:
        effects = build_semblance_effects(library, ruleset_id)
        if spec and (error_message := get_semblance_spec_error(spec, effects, library.modifiers)):
            yield key, error_message
            return
