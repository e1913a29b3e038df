"""The skirmish that a table's host has chosen, and its seats."""

from typing import Any

from attrs import frozen

from ai.policies.registry import BUILTIN_POLICIES
from engine.model.entities import EntityId
from engine.model.events import Event
from engine.model.scenario import MAX_COMBATANTS, Scenario, group_entities_by_side
from engine.registry import RULESETS
from engine.runner import FightRunner
from engine.serialization.converter import converter
from engine.setup.skirmish_config import SkirmishConfig
from saves.replays.limits import validate_number_limits

SeatId = str


@frozen
class Seat:
    """One character, or all the stat blocks of a side. `id` is the same for that position in any scenario."""

    id: SeatId
    name: str
    side: int
    faction: int
    entity_ids: tuple[EntityId, ...]
    is_character: bool


@frozen
class FightSetup:
    """`policies` play the entities that no player does. `config.seed` generated `scenario`, and no dice.

    The host's process builds it, because only that has the host's own teams.
    """

    config: SkirmishConfig
    scenario: Scenario
    rules_config_data: dict[str, Any]
    policies: dict[EntityId, str]
    content_version: str

    def start_fight(self, dice_seed: int) -> tuple[FightRunner, list[Event]]:
        ruleset_type = RULESETS[self.config.rules]
        rules = ruleset_type(converter.structure(self.rules_config_data, ruleset_type.config_type))
        return FightRunner.start_fight(rules, self.scenario, dice_seed, dict(self.policies))

    def validate_fight_setup(self) -> None:
        """Raise an exception, of any type, if no fight can be played from this set-up."""
        participant_count = len(self.scenario.participants)
        if not 0 < participant_count <= MAX_COMBATANTS:
            raise ValueError(f"it has {participant_count} combatants, not 1 to {MAX_COMBATANTS}")
        if sorted(self.policies) != list(range(participant_count)):
            raise ValueError("policies must have one entry for each combatant")
        if unknown_names := set(self.policies.values()) - BUILTIN_POLICIES.keys():
            raise ValueError(f"the policy {min(unknown_names)!r:.40} is not built in")
        validate_number_limits(self.rules_config_data)
        self.start_fight(dice_seed=0)
        list_seats(self.scenario)


def list_seats(scenario: Scenario) -> tuple[Seat, ...]:
    """Return the seats, side by side. An escorted ward, a structure and a nest belong to none."""
    seats, objective, participants = [], scenario.objective, scenario.participants
    for side_index, side_ids in enumerate(group_entities_by_side(scenario)):
        side = scenario.sides[side_index]
        entity_ids = [
            entity_id
            for entity_id in side_ids
            if entity_id != objective.protected_entity and entity_id not in objective.targets
        ]
        character_ids = [entity_id for entity_id in entity_ids if participants[entity_id].combatant.loadout]
        for index, entity_id in enumerate(character_ids):
            name = participants[entity_id].combatant.profile.name
            seats.append(
                Seat(f"{side_index}.{index}", name, side_index, side.faction, (entity_id,), is_character=True)
            )
        if monster_ids := tuple(entity_id for entity_id in entity_ids if entity_id not in character_ids):
            seats.append(
                Seat(
                    f"{side_index}.all", side.name, side_index, side.faction, monster_ids, is_character=False
                )
            )
    return tuple(seats)
