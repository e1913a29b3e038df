"""Validation of how a perk's fields combine, and of a project's text."""

from collections.abc import Iterator

from engine.campaign.presentation.templates import iter_placeholder_errors
from engine.definitions.growth_schema import Perk, Project
from engine.model.abilities import Effect


def _is_attack_effect(effect: Effect) -> bool:
    is_damaging_spirit = effect.verb == "conjure" and bool(effect.amount)
    return effect.verb in ("deal", "strike", "puppet") or is_damaging_spirit or effect.status == "stunned"


def _validate_semblance_perk(key: str, perk: Perk) -> Iterator[tuple[str, str]]:
    if any(map(_is_attack_effect, perk.effects + (perk.reaction.effects if perk.reaction else ()))):
        yield key, "under Rule of Cool a use of a Semblance never damages or stuns: remove that effect"
    if perk.reaction and perk.aimed_at == "foe":
        yield f"{key}.reaction", 'only a friend can be armed with it: write `aimed_at = "friend"`'
    if perk.aimed_at == "any" and any(effect.on == "target" for effect in perk.effects):
        yield f"{key}.aimed_at", 'an effect on the target needs `aimed_at = "foe"` or `"friend"`'


def validate_perk_fields(key: str, perk: Perk) -> Iterator[tuple[str, str]]:
    is_semblance = perk.kind == "semblance"
    unused_fields = (
        ("any_range", is_semblance and perk.any_range),
        ("effects", not is_semblance and perk.effects),
        ("radius", not is_semblance and perk.radius),
        ("aimed_at", not is_semblance and perk.aimed_at != "any"),
        ("price", perk.kind != "mod" and perk.price),
        ("families", perk.kind == "tonic" and perk.families),
    )
    for name, is_set in unused_fields:
        if is_set:
            yield f"{key}.{name}", f"a {perk.kind} perk has no `{name}`: remove it"
    if perk.kind == "mod" and not perk.price:
        yield f"{key}.price", "a mod is bought: give its price in Lien"
    if not (perk.reaction or perk.effects or perk.reach or perk.radius or perk.any_range):
        yield key, "it does nothing: give it a `reaction`, `effects`, `reach`, `radius` or `any_range`"
    if is_semblance:
        yield from _validate_semblance_perk(key, perk)


def validate_project_text(key: str, project: Project) -> Iterator[tuple[str, str]]:
    for name, text in (("text", project.text), ("epilogue", project.epilogue)):
        yield from ((f"{key}.{name}", message) for message in iter_placeholder_errors(text))
