"""The entities of parts: their creation, their queries and their removal.

A part is in `FightState.at`, with its body's footprint, while both stand. It is never an ally or an enemy, so
it takes no turn, and areas and objectives ignore it. `FightState.get_enemies_and_their_parts` includes it.
"""

from string import ascii_lowercase

from attrs import evolve

from engine.grid.bitboard import Square, encode_square
from engine.model.action_context import ActionContext
from engine.model.body_parts import Part
from engine.model.components import Combatant, Monster
from engine.model.entities import EntityId
from engine.model.events import PartBrokenEvent
from engine.model.state import FightState

RULE_ID = "house.parts"


def build_part_combatant(fight: FightState, body: Combatant, part: Part) -> Combatant:
    """Return `part` as a combatant with the stats of `body`, and a mark that ends in an unused character."""
    used_suffixes = {
        profile.mark[-1:] for other, profile in fight.profiles.items() if fight.is_monster(other)
    }
    suffix = next((symbol for symbol in "1234567890" + ascii_lowercase if symbol not in used_suffixes), "+")
    profile = evolve(
        body.profile,
        id=f"{body.profile.id}.{part.name}",
        name=f"{body.profile.name}'s {part.name}",
        mark=part.name[0].lower() + suffix,
        about="",
        base_name="",
    )
    return Combatant(profile, body.stats, monster=Monster((), part.traits))


def get_body_part(fight: FightState, part_id: EntityId) -> Part:
    link = fight.parts[part_id]
    return fight.monsters[link.body].parts[link.index]


def list_body_parts(fight: FightState, body_id: EntityId) -> list[EntityId]:
    """Return the parts of `body_id`, including broken ones."""
    return [part_id for part_id, link in fight.parts.items() if link.body == body_id]


def get_map_symbol_square(fight: FightState, entity_id: EntityId) -> Square:
    """Return the square that shows the mark of `entity_id`: its anchor, or a part's `square`."""
    if entity_id not in fight.parts:
        return fight.at[entity_id]
    number, size = (
        get_body_part(fight, entity_id).square or fight.parts[entity_id].index + 2,
        fight.get_size(entity_id),
    )
    row, column = divmod((number - 1) % size**2, size)
    return fight.at[entity_id] + encode_square(column, row)


def find_entity_shown_on_square(fight: FightState, square: Square) -> EntityId | None:
    """Return the part drawn on `square`, or else its occupant. An anchor always shows the body."""
    for part_id in fight.parts:
        if fight.at.get(part_id, square) != square and get_map_symbol_square(fight, part_id) == square:
            return part_id
    return fight.find_occupant(square)


def get_part_break_damage(fight: FightState, part_id: EntityId) -> int:
    """Return the damage that the body takes when `part_id` breaks."""
    return round(
        fight.limits[fight.get_body_entity_id(part_id)].health
        * get_body_part(fight, part_id).wound_percent
        / 100
    )


def _meets_part_exposure_condition(fight: FightState, body_id: EntityId, condition: str) -> bool:
    """Return whether `body_id` meets `condition`, which is an item of `Part.exposed_by`."""
    if condition == "winding-up":
        intent = fight.intents.get(body_id)
        ability_index = intent.ability if intent else None
        return ability_index is not None and fight.monsters[body_id].abilities[ability_index].windup
    return not fight.is_flying(body_id) if condition == "grounded" else condition in fight.statuses[body_id]


def get_part_exposure_error(fight: FightState, part_id: EntityId) -> str | None:
    """Return the unmet condition that keeps `part_id` out of reach, or None."""
    part, body_id = get_body_part(fight, part_id), fight.get_body_entity_id(part_id)
    if part.phase > fight.phases[body_id]:
        return f"out of reach until phase {part.phase + 1}"
    if part.behind and any(
        fight.health[other] and get_body_part(fight, other).name == part.behind
        for other in list_body_parts(fight, body_id)
    ):
        return f"break its {part.behind} first"
    if part.exposed_by and not any(
        _meets_part_exposure_condition(fight, body_id, name) for name in part.exposed_by
    ):
        return f"out of reach unless it is {' or '.join(part.exposed_by).replace('-', ' ')}"
    return None


def get_shielding_part_or_self(fight: FightState, entity_id: EntityId) -> EntityId:
    """Return the part that shields `entity_id`, or else `entity_id`."""
    for part_id in list_body_parts(fight, entity_id):
        if (
            fight.health[part_id]
            and get_body_part(fight, part_id).shields
            and not get_part_exposure_error(fight, part_id)
        ):
            return part_id
    return entity_id


def get_part_target_error(fight: FightState, entity_id: EntityId, target: EntityId) -> str | None:
    """Return the error if `target` is a broken or unexposed part, or a shielded body.

    A monster targets only bodies, shielded or not.
    """
    if fight.is_monster(entity_id):
        return "only characters aim at parts" if target in fight.parts else None
    if target in fight.parts:
        return get_part_exposure_error(fight, target) if fight.health[target] else "already broken"
    recipient = get_shielding_part_or_self(fight, target)
    return None if recipient == target else f"break its {get_body_part(fight, recipient).name} first"


def find_part_required_by_ability(
    fight: FightState, body_id: EntityId, ability_index: int
) -> EntityId | None:
    """Return the part that the ability requires, or None if it is the body's own."""
    for part_id in list_body_parts(fight, body_id):
        if ability_index in get_body_part(fight, part_id).ability_indexes:
            return part_id
    return None


def get_broken_part_error(fight: FightState, body_id: EntityId, ability_index: int) -> str | None:
    part_id = find_part_required_by_ability(fight, body_id, ability_index)
    if part_id is None or fight.health[part_id]:
        return None
    return f"it has lost its {get_body_part(fight, part_id).name}"


def break_body_part(fight: FightState, context: ActionContext, part_id: EntityId) -> None:
    """Remove `part_id`, whose health is 0, and queue its consequences for the end of the action."""
    fight.pending_part_breaks += (part_id,)
    fight.statuses[part_id] = {}
    fight.orders = {ally: order for ally, order in fight.orders.items() if order.target != part_id}
    fight.rebuild_entity_indexes()
    context.emit_event(PartBrokenEvent(RULE_ID, part_id, fight.get_body_entity_id(part_id)))
