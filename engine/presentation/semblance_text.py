"""Panel text for armed reactions, decoys, spirits, glyphs and stored damage."""

from collections import Counter

from engine.grid.bitboard import Square, contains_square, format_coordinates
from engine.model.abilities import format_spirit_attack
from engine.model.components import Construct
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.statuses import NEVER_EXPIRES
from engine.systems.semblance_constructs import get_glyph_squares, is_beneficial_glyph


def list_semblance_badges(fight: FightState, entity_id: EntityId) -> list[str]:
    """Return badges for the decoys and spirit of `entity_id`, and for reactions that an action armed."""
    counts = Counter([construct.kind for construct in fight.constructs.get(entity_id, ())])
    badges: list[str] = [
        kind if count == 1 else f"{count} {kind}s" for kind, count in counts.items() if kind != "glyph"
    ]
    loadout = fight.loadouts.get(entity_id)
    return badges + [
        f"{armed.reaction.name} ready"
        for armed in fight.reactions.get(entity_id, ())
        if loadout is None or armed.reaction not in loadout.reactions
    ]


def _format_construct(fight: FightState, owner: EntityId, construct: Construct) -> str:
    name, effect = fight.get_name(owner), construct.effect
    if construct.kind == "decoy":
        text = f"Decoy of {name}: takes the next attack aimed at {name}"
    elif construct.kind == "spirit":
        text = f"{name}'s spirit: {format_spirit_attack(effect)} to the closest foe each round"
    else:
        subject = "allies" if is_beneficial_glyph(effect) else "foes"
        text = f"{name}'s glyph: {subject} on it are {effect.status} {effect.amount or ''}".rstrip()
    if construct.until >= NEVER_EXPIRES:
        return text
    return f"{text}, until round {construct.until // len(fight.sides) + 1}"


def list_semblance_examine_lines(fight: FightState, entity_id: EntityId) -> list[str]:
    """Return the Examine lines of the perks, reactions and constructs of `entity_id`."""
    loadout = fight.loadouts.get(entity_id)
    armed_names = {armed.reaction.name for armed in fight.reactions.get(entity_id, ())}
    reaction_names = {reaction.name for reaction in loadout.reactions} if loadout else set()
    lines = [
        f"{perk.name}{' is used up' if perk.name in reaction_names else ''}: {perk.summary}"
        for perk in (loadout.perks if loadout else ())
        if perk.name not in armed_names
    ]
    for armed in fight.reactions.get(entity_id, ()):
        used_text = f" ({armed.use_count} used)" if armed.use_count and armed.reaction.uses else ""
        lines.append(f"{armed.reaction.name} is ready, {armed.reaction.format_summary()}{used_text}")
    return lines + [
        f"{_format_construct(fight, entity_id, construct)} (at {format_coordinates(construct.square)})"
        for construct in fight.constructs.get(entity_id, ())
    ]


def list_square_construct_lines(fight: FightState, square: Square) -> list[str]:
    return [
        _format_construct(fight, owner, construct)
        for owner, constructs in fight.constructs.items()
        for construct in constructs
        if construct.square == square
        or (construct.kind == "glyph" and contains_square(get_glyph_squares(fight, construct.square), square))
    ]
