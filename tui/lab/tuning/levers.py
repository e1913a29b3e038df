"""The levers of an encounter: groups of numeric fields that make it harder or easier."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import log2

from attrs import frozen

from content import schema
from content.factories import combatants
from content.factories.encounters import get_encounter, get_encounter_field_key_path
from content.library import ContentError, Library
from content.loading import packs
from content.loading.overrides import split_key_path
from content.validation import limits
from engine.dice.amount import Amount
from engine.model.abilities import Ability
from engine.registry import DEFINITIONS
from engine.setup.encounter import Encounter, StructureSpec
from engine.systems.targeting import is_hostile_ability

MAX_LEVER_COUNT = 24
MAX_ADDED_FOES = 6
RADIUS_STEP_FEET = 5
ESCALATION_STEP_ROUNDS = 2
MEAN_D6 = 3.5


@frozen
class FieldEdit:
    """A change of the field at the `--set` path `key`. `steps` is its size, and is never negative."""

    key: str
    old_value: int | str
    new_value: int | str
    steps: float

    def format_override(self) -> str:
        return f"{self.key}={self.new_value}"


type Edits = tuple[FieldEdit, ...]


@frozen
class NumberField:
    """A step adds `increment`, or doubles the value if that is 0. If `is_inverted`, lower is harder.

    A doubled value changes by multiples of `granularity`.
    """

    key: str
    value: int
    bounds: tuple[float, float]
    increment: int = 0
    is_inverted: bool = False
    granularity: int = 1

    def build_field_edit(self, steps: float) -> FieldEdit:
        steps = -steps if self.is_inverted else steps
        change = self.increment * steps if self.increment else self.value * (2**steps - 1)
        value = self.value + self.granularity * round(change / self.granularity)
        value = int(max(min(self.bounds[0], self.value), min(max(self.bounds[1], self.value), value)))
        size = (value - self.value) / self.increment if self.increment else log2(value / self.value)
        return FieldEdit(self.key, self.value, value, abs(size))


def _format_dice_amount(amount: Amount) -> int | str:
    return str(amount) if amount.dice else amount.flat


@frozen
class DamageField:
    """A step doubles the mean. Dice are scaled with it, and the constant makes up the rest."""

    key: str
    value: Amount

    def build_field_edit(self, steps: float) -> FieldEdit:
        old_mean = self.value.mean
        mean = max(1.0, old_mean + round(old_mean * (2**steps - 1)))
        amount = self.value
        if mean != old_mean:
            dice = max(int(self.value.dice * mean / old_mean), min(1, self.value.dice))
            dice = min(dice, int(mean / MEAN_D6), limits.MAX_DICE_COUNT)
            amount = Amount(dice, min(limits.MAX_FLAT_AMOUNT, int(mean - MEAN_D6 * dice + 0.5)))
        size = abs(log2(amount.mean / old_mean))
        return FieldEdit(self.key, _format_dice_amount(self.value), _format_dice_amount(amount), size)


@frozen
class Lever:
    """Fields that change together. Positive steps are meant to make the fight harder.

    If `adds_durability`, they do so by making the foes take longer to defeat. `is_broad` marks a foe's
    stats and all its damage, which matter in any fight.
    """

    name: str
    fields: tuple[NumberField | DamageField, ...]
    adds_durability: bool = False
    is_broad: bool = False

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(field.key for field in self.fields)

    def build_field_edits(self, steps: float) -> Edits:
        """Return the edits of the fields whose values `steps` changes."""
        return tuple(edit for field in self.fields if (edit := field.build_field_edit(steps)).steps)

    def measure_mean_edit_size(self, edits: Edits) -> float:
        """Return the mean size of `edits` over this lever's fields."""
        return sum(edit.steps for edit in edits if edit.key in self.keys) / len(self.fields)


def _get_field_bounds(owner: type, field_name: str) -> tuple[float, float]:
    return limits.get_field_value_limit(limits.NUMBER_BOUNDS, owner, field_name, limits.DEFAULT_BOUNDS)


def _list_item_key_path_segments(names: Sequence[str]) -> list[str]:
    """Return the key path segment of each list item: its name if that selects it, or else its index."""
    counts = Counter(name.lower() for name in names)
    return [
        name.lower()
        if counts[name.lower()] == 1
        and split_key_path(name) == [name.lower()]
        and "=" not in name
        and not name.isdecimal()
        and name.lower() != "replace"
        else str(index)
        for index, name in enumerate(names)
    ]


def _iter_foe_abilities(foe: schema.FoeEntry, foe_key: str, ruleset_id: str) -> Iterator[tuple[str, Ability]]:
    """Yield the key of the ruleset's table of each ability, including those of parts, and the ability."""
    part_selectors = _list_item_key_path_segments([part.name for part in foe.parts])
    owners = [(foe_key, foe.abilities)] + [
        (f"{foe_key}.parts.{selector}", part.abilities)
        for selector, part in zip(part_selectors, foe.parts, strict=True)
    ]
    for owner_key, entries in owners:
        selectors = _list_item_key_path_segments([entry.name for entry in entries])
        for selector, entry in zip(selectors, entries, strict=True):
            yield (
                f"{owner_key}.abilities.{selector}.{ruleset_id}",
                combatants.build_ability(entry, ruleset_id),
            )


def _list_foe_stat_tuning_levers(foe: schema.FoeEntry, foe_key: str, ruleset_id: str) -> list[Lever]:
    stats = combatants.get_entry_stats_for_ruleset(foe, ruleset_id)

    def build_field(name: str, increment: int = 0) -> NumberField:
        key = f"{foe_key}.{ruleset_id}.{name}"
        return NumberField(key, getattr(stats, name), _get_field_bounds(type(stats), name), increment)

    damage_fields = tuple(
        DamageField(f"{key}.damage", ability.damage)
        for key, ability in _iter_foe_abilities(foe, foe_key, ruleset_id)
        if ability.damage.mean >= 1
    )
    return [
        *([Lever(f"{foe.name}: damage", damage_fields, is_broad=True)] if damage_fields else []),
        Lever(f"{foe.name}: health", (build_field("health"),), adds_durability=True, is_broad=True),
        *(
            Lever(
                f"{foe.name}: {stat.name}",
                tuple(build_field(name, stat.step) for name in stat.field_names),
                stat.adds_durability,
                is_broad=True,
            )
            for stat in DEFINITIONS[ruleset_id].tunable_stats
        ),
    ]


def _iter_foe_detail_tuning_levers(library: Library, foe_id: str, ruleset_id: str) -> Iterator[Lever]:
    """Yield the levers of the foe's escalation, of its parts and of its single abilities."""
    foe, foe_key = library.foes[foe_id], f"foes.{foe_id}"
    monster = combatants.build_foe(library, foe_id, ruleset_id).monster
    assert monster
    if monster.escalation_round:
        bounds = 1.0, _get_field_bounds(schema.FoeEntry, "escalation_round")[1]
        key = f"{foe_key}.escalation_round"
        field = NumberField(key, monster.escalation_round, bounds, ESCALATION_STEP_ROUNDS, is_inverted=True)
        yield Lever(f"{foe.name}: escalation round", (field,))
    parts = monster.parts
    for selector, part in zip(
        _list_item_key_path_segments([part.name for part in parts]), parts, strict=True
    ):
        key = f"{foe_key}.parts.{selector}.{ruleset_id}.health_percent"
        field = NumberField(key, part.health_percent, _get_field_bounds(schema.PartEntry, "health_percent"))
        yield Lever(f"{foe.name}: {part.name} health", (field,), adds_durability=True)
    abilities = list(_iter_foe_abilities(foe, foe_key, ruleset_id))
    has_several_attacks = sum(ability.damage.mean >= 1 for _, ability in abilities) > 1
    for key, ability in abilities:
        name = f"{foe.name}: {ability.name}"
        if has_several_attacks and ability.damage.mean >= 1:
            yield Lever(f"{name} damage", (DamageField(f"{key}.damage", ability.damage),))
        if ability.every > 1 and not ability.trigger:
            bounds = 1, _get_field_bounds(Ability, "every")[1]
            yield Lever(
                f"{name} cooldown", (NumberField(f"{key}.every", ability.every, bounds, is_inverted=True),)
            )
        if ability.radius and is_hostile_ability(ability):
            bounds = RADIUS_STEP_FEET, _get_field_bounds(Ability, "radius")[1]
            field = NumberField(f"{key}.radius", ability.radius, bounds, granularity=RADIUS_STEP_FEET)
            yield Lever(f"{name} radius", (field,))


def _find_max_wave_size(library: Library, key: str, count: int) -> int:
    """Return the highest valid value of the wave size at `key`, up to `MAX_ADDED_FOES` above `count`."""
    for candidate in range(count + MAX_ADDED_FOES, count, -1):
        with suppress(ContentError):
            packs.apply_override(library, key, str(candidate), check_dependents=False)
            return candidate
    return count


def _iter_encounter_tuning_levers(library: Library, encounter_id: str) -> Iterator[Lever]:
    """Yield the counts of the waves other than bosses, and the toughness of structures."""
    encounter = get_encounter(library, encounter_id)
    foes_key, structures_key = (
        get_encounter_field_key_path(library, encounter_id, name) for name in ("foes", "structures")
    )
    selectors = _list_item_key_path_segments([wave.id for wave in encounter.foes])
    for selector, wave in zip(selectors, encounter.foes, strict=True):
        if (foe := library.foes[wave.id]).rank != "boss":
            count_key = f"{foes_key}.{selector}.count"
            bounds: tuple[float, float] = 1, _find_max_wave_size(library, count_key, wave.count)
            name = f"{foe.name}: count" + (f" in round {wave.round}" if wave.round else "")
            yield Lever(name, (NumberField(count_key, wave.count, bounds),), adds_durability=True)
    if encounter.structures:
        bounds, is_inverted = _get_field_bounds(StructureSpec, "toughness"), encounter.objective == "protect"
        fields = tuple(
            NumberField(
                f"{structures_key}.{index}.toughness", entry.toughness, bounds, is_inverted=is_inverted
            )
            for index, entry in enumerate(encounter.structures)
        )
        yield Lever("Structures: toughness", fields, adds_durability=not is_inverted)


def list_foe_ids(library: Library, encounter: Encounter) -> list[str]:
    """Return the ids of the listed foes of `encounter`, their escorts and their calls, without repeats."""
    foe_ids = (
        foe_id.lower()
        for wave in encounter.foes
        for foe_id in (wave.id, *library.foes[wave.id].escorts, *library.foes[wave.id].calls)
    )
    return list(dict.fromkeys(foe_ids))


def list_tuning_levers(library: Library, encounter_id: str, ruleset_id: str) -> list[Lever]:
    """Return up to `MAX_LEVER_COUNT` levers, those of the costliest foes first.

    If a pack adds any of the encounter's foes, the built-in ones keep their numbers.
    """
    foe_ids = list_foe_ids(library, get_encounter(library, encounter_id))
    foe_ids = [foe_id for foe_id in foe_ids if ("foes", foe_id) in library.source_files] or foe_ids
    rules = library.rules[ruleset_id]
    foe_ids.sort(
        key=lambda foe_id: -rules.get_foe_budget_cost(combatants.build_foe(library, foe_id, ruleset_id))
    )
    levers = list(_iter_encounter_tuning_levers(library, encounter_id))[: MAX_LEVER_COUNT // 4]
    for foe_id in foe_ids:
        levers += _list_foe_stat_tuning_levers(library.foes[foe_id], f"foes.{foe_id}", ruleset_id)
        levers += _iter_foe_detail_tuning_levers(library, foe_id, ruleset_id)
    return levers[:MAX_LEVER_COUNT]
