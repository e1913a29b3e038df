"""Validation of an encounter's waves, structures, map events and bonus goal."""

from collections.abc import Iterator

from engine.registry import DEFINITIONS
from engine.serialization.converter import format_unknown_name
from engine.setup.encounter import Encounter, FoeWave
from engine.setup.objective_setup import DEFAULT_WARDS
from engine.systems.objectives import SURVIVAL_REASONS

_TRIGGER_OBJECTIVES = frozendict(
    {"captive-freed": ("rescue",), "structure-hurt": ("protect", "nest", "hold")}
)


def _validate_foe_wave(key: str, entry: Encounter, wave: FoeWave, rounds: int) -> Iterator[tuple[str, str]]:
    has_fixed_length = entry.objective in (*SURVIVAL_REASONS, "nest")
    if wave.round > (last_round := rounds if has_fixed_length else entry.deadline or wave.round):
        yield f"{key}.round", f"the fight ends after round {last_round}: bring them in sooner"
    if wave.when and wave.round:
        yield f"{key}.when", "a wave has `round` or `when`, not both: remove one"
    if wave.repeat and wave.round < 2:
        yield f"{key}.repeat", "a repeating wave needs a `round` of 2 or more"
    if wave.repeat and entry.objective in ("defeat", "bout"):
        yield f"{key}.repeat", f"a {entry.objective} has no last round: remove it, or change `objective`"
    if entry.objective not in (kinds := _TRIGGER_OBJECTIVES.get(wave.when or "", (entry.objective,))):
        yield f"{key}.when", f"`{wave.when}` happens only in {' and '.join(kinds)}: change it or `objective`"


def validate_objective(key: str, entry: Encounter, rounds: int) -> Iterator[tuple[str, str]]:
    """Yield (key path, message) pairs. `rounds` is `entry.rounds` or its default."""
    for index, wave in enumerate(entry.foes):
        yield from _validate_foe_wave(f"{key}.foes[{index}]", entry, wave, rounds=rounds)
    for name in ("foes", "structures"):
        for index, item in enumerate(getattr(entry, name)):
            if len(item.at) not in (0, 2):
                yield f"{key}.{name}[{index}].at", "give two numbers: [column, row]"
    for index, event in enumerate(entry.events):
        if (event.kind == "collapse") != bool(event.columns):
            yield (
                f"{key}.events[{index}].columns",
                "a `collapse` needs `columns`, and no other event does",
            )
        if (event.kind == "onslaught") != bool(event.damage):
            yield f"{key}.events[{index}].damage", "an `onslaught` needs `damage`, and no other event does"
    for rules_id in entry.fit_under:
        if rules_id not in DEFINITIONS:
            yield f"{key}.fit_under", format_unknown_name("ruleset", rules_id, DEFINITIONS)
    yield from _validate_objective_fields(key, entry, rounds)


def _validate_objective_fields(key: str, entry: Encounter, rounds: int) -> Iterator[tuple[str, str]]:
    field_objectives = {
        "deadline": ("escort", "escape", "rescue"),
        "structures": ("protect", "nest", "hold"),
        "losses": ("protect",),
    }
    for name, kinds in field_objectives.items():
        if getattr(entry, name) and entry.objective not in kinds:
            yield f"{key}.{name}", f"it is only for {', '.join(kinds)}: remove it, or change `objective`"
    if 0 < entry.deadline < rounds:
        yield f"{key}.deadline", f"it is before round {rounds} (`rounds`): raise it"
    if (entry.losses or 0) >= (structure_count := len(entry.structures or DEFAULT_WARDS)):
        yield f"{key}.losses", f"there are {structure_count} structures: allow fewer losses than that"
    if entry.bonus_rounds and entry.bonus != "swift":
        yield f"{key}.bonus_rounds", 'it is only for `bonus = "swift"`: remove it'
    if entry.bonus == "block" and entry.foes and not any(wave.round or wave.when for wave in entry.foes):
        yield f"{key}.bonus", "no foe arrives, so none can be blocked: add a wave, or change it"
