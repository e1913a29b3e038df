"""Validation of the fields that shape a foe's areas, windups, triggers and Dust affinities."""

from collections.abc import Iterator

from content.library import Library
from content.schema import FoeEntry
from engine.definitions.hero_concept import resolve_dust_element
from engine.grid.bitboard import FEET_PER_SQUARE
from engine.model.abilities import Ability
from engine.serialization.converter import format_unknown_name

# These need their user on the map.
_POSITIONAL_VERBS = ("push", "pull", "swap", "summon", "steal", "conjure", "glyph", "blink", "fetch")


def validate_ability_mechanics(key: str, ability: Ability) -> Iterator[tuple[str, str]]:
    """Yield (key path, message) for each invalid combination of the fields of a foe's `ability`."""
    has_area, is_ray, trigger = ability.radius >= FEET_PER_SQUARE, ability.shape != "burst", ability.trigger
    needs_user = any(effect.verb in _POSITIONAL_VERBS or effect.on == "user" for effect in ability.effects)
    checks = (
        ("shape", is_ray and not has_area, "give its width as `radius`, at least 5 feet"),
        ("shape", is_ray and (ability.target != "foe" or trigger), "aim it at a foe, with no `trigger`"),
        ("terrain", ability.terrain and not has_area, "it changes an area: give a `radius`"),
        (
            "terrain",
            ability.terrain in ("fire", "acid") and not ability.damage,
            "it burns for half of `damage`: give some",
        ),
        ("tracks", ability.tracks and not (ability.windup and has_area), "it needs `windup` and a `radius`"),
        ("interrupt", ability.interrupt and not ability.windup, "only a `windup` can be interrupted"),
        (
            "if_empty",
            ability.if_empty and not ability.is_ground_targeted,
            "it needs a `windup` that is aimed at the ground",
        ),
        (
            "if_empty",
            any(
                effect.verb not in ("heal", "status", "shed", "cleanse", "summon")
                for effect in ability.if_empty
            ),
            "these act on the foe itself: use `heal`, `status`, `shed`, `cleanse` or `summon`",
        ),
        (
            "trigger",
            trigger and (ability.windup or ability.every or ability.rush),
            "remove `windup`, `every` and `rush`",
        ),
        (
            "trigger",
            trigger and not has_area and (ability.target != "self" or trigger == "death"),
            'it is centred on the foe: give a `radius`, or for a living foe `target = "self"`',
        ),
        (
            "trigger",
            trigger == "death" and needs_user,
            "a beaten foe cannot move others, summon, steal or affect itself",
        ),
        ("phase", trigger == "phase" and not ability.phase, "name the phase that triggers it, from 1"),
        ("round", trigger == "round" and ability.round < 2, "give the round that triggers it, from 2"),
        ("round", ability.round and trigger != "round", 'it needs `trigger = "round"`'),
        ("text", ability.text and not trigger, "only an ability with a `trigger` shows it: remove it"),
    )
    for field_name, is_invalid, message in checks:
        if is_invalid:
            yield f"{key}.{field_name}", message


def validate_dust_affinities(library: Library, key: str, foe: FoeEntry) -> Iterator[tuple[str, str]]:
    known_elements = {element for rules in library.rules.values() for element in rules.dust_kinds}
    for field_name in ("weaknesses", "immunities"):
        for element in getattr(foe, field_name):
            if element.strip().lower() not in known_elements:
                yield f"{key}.{field_name}", format_unknown_name("Dust", element, known_elements)
    for rules in library.rules.values():
        weak, immune = (
            {resolve_dust_element(element, rules.dust_kinds) for element in elements}
            for elements in (foe.weaknesses, foe.immunities)
        )
        for element in sorted(filter(None, weak & immune)):
            yield f"{key}.immunities", f"{element} is also in `weaknesses`: remove one"
