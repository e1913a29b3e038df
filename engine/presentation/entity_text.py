"""Ruleset-independent panel text for statuses, intents and squares."""

from attrs import frozen

from engine.dice.rolls import format_percent
from engine.grid.bitboard import (
    FEET_PER_SQUARE,
    Square,
    SquareMask,
    contains_square,
    decode_square,
    get_radius_mask,
)
from engine.grid.board import COVER, STAIRS
from engine.model.abilities import Ability, format_ability_effects
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.model.statuses import STATUS_DESCRIPTIONS, TRAITS
from engine.presentation.body_part_text import list_size_and_part_lines
from engine.presentation.monster_text import list_monster_description_lines
from engine.presentation.objective_text import list_square_map_event_lines
from engine.presentation.presenter import get_presenter
from engine.presentation.semblance_text import (
    list_semblance_badges,
    list_semblance_examine_lines,
    list_square_construct_lines,
)
from engine.systems.aura_sharing import find_semblance_ability
from engine.systems.body_parts import get_part_exposure_error
from engine.systems.damage_forecast import get_guardian_damage_reduction
from engine.systems.intents import get_damage_to_interrupt, list_fallback_attack_targets, plan_intent_action
from engine.systems.monster_abilities import find_targeted_decoy, format_ability_details
from engine.systems.objectives import get_objective_goal_squares
from engine.systems.semblance_constructs import list_constructs, remove_construct
from engine.systems.targeting import get_area_mask, is_hostile_ability
from engine.systems.triggered_abilities import find_next_round_triggered_ability

_STATUSES_WITHOUT_BADGE = TRAITS | {"spoiled", "inert", "repeated"}


@frozen
class IntentPreview:
    """An intent evaluated in the current state. `squares` is the area that it threatens."""

    verb: str
    target: EntityId | None
    odds: float | None = None
    outcome: str = ""
    spoiled_reason: str = ""
    squares: SquareMask = 0
    is_windup: bool = False
    has_open_target: bool = False  # it will attack one of several entities in reach
    decoy_square: Square | None = None  # set if a decoy of `target` will take the attack


def _list_intent_notes(fight: FightState, monster_id: EntityId, ability: Ability) -> list[str]:
    notes = []
    if damage := get_damage_to_interrupt(fight, monster_id):
        notes.append(f"{damage} damage interrupts it")
    if ability.if_empty:
        notes.append(f"if nobody is there, it gains: {format_ability_effects(ability.if_empty)}")
    if extra_count := fight.get_status_amount(monster_id, "quick"):
        notes.append(f"quick: {extra_count} more to follow")
    return notes


def _format_fallback_attack(fight: FightState, monster_id: EntityId) -> str:
    """Describe the basic attack that replaces a spoiled intent, or return "" if it can reach no one."""
    names = " or ".join(map(fight.get_name, list_fallback_attack_targets(fight, monster_id)))
    return names and f"{fight.monsters[monster_id].abilities[0].name} on {names} instead"


def _build_approach_intent_preview(fight: FightState, monster_id: EntityId) -> IntentPreview:
    """An approach binds the monster to no target, so it becomes a basic attack once any is in reach."""
    ability, targets = (
        fight.monsters[monster_id].abilities[0],
        list_fallback_attack_targets(fight, monster_id),
    )
    if len(targets) == 1 and (square := find_targeted_decoy(fight, ability, targets[0])) is not None:
        return IntentPreview(ability.name, targets[0], 0.0, outcome="hits a decoy", decoy_square=square)
    if len(targets) == 1:
        odds = fight.rules.forecast_monster_attack(fight, monster_id, ability, targets[0])[0]
        return IntentPreview(ability.name, targets[0], odds, outcome=ability.format_summary())
    if targets:
        names = " or ".join(map(fight.get_name, targets))
        return IntentPreview(
            ability.name, None, outcome=f"{ability.format_summary()} to {names}", has_open_target=True
        )
    nearest = min(
        fight.get_enemies(monster_id),
        key=lambda enemy: ("bound" in fight.statuses[enemy], fight.get_entity_distance(monster_id, enemy)),
        default=None,
    )
    return IntentPreview("close on", nearest, outcome="it attacks anyone who comes within reach")


def _clone_without_doomed_decoys(fight: FightState, monster_id: EntityId) -> FightState:
    """Return a clone without the decoys that the intents before that of `monster_id` will destroy."""
    fight = fight.clone_state()
    for foe, intent in fight.intents.items():
        if foe == monster_id:
            break
        if (
            intent.ability is not None
            and find_targeted_decoy(fight, fight.monsters[foe].abilities[intent.ability], intent.target)
            is not None
            and not isinstance(plan_intent_action(fight, foe, intent), str)
        ):
            remove_construct(fight, intent.target, list_constructs(fight, intent.target, "decoy")[0])
    return fight


def build_intent_preview(fight: FightState, monster_id: EntityId) -> IntentPreview | None:
    intent = fight.intents.get(monster_id)
    if intent is None:
        return None
    if intent.target in fight.constructs:
        fight = _clone_without_doomed_decoys(fight, monster_id)
    target = None if intent.target == monster_id else intent.target
    if intent.ability is None:
        return (
            IntentPreview("flee", None)
            if monster_id in fight.stolen_dust
            else _build_approach_intent_preview(fight, monster_id)
        )
    ability, plan = (
        fight.monsters[monster_id].abilities[intent.ability],
        plan_intent_action(fight, monster_id, intent),
    )
    if isinstance(plan, str):
        area = (
            0
            if intent.aim_square is None
            else get_area_mask(fight, ability, intent.aim_square, user=monster_id)
        )
        return IntentPreview(
            ability.name,
            target,
            outcome=_format_fallback_attack(fight, monster_id),
            spoiled_reason=plan,
            squares=area,
            is_windup=ability.windup,
        )
    if intent.aim_square is not None and intent.target not in (victims := plan.list_targets(fight)):
        target = victims[0] if victims else None  # the entity that the displayed odds refer to
    preview = plan.build_preview(fight)
    area = preview.squares if is_hostile_ability(ability) else 0
    return IntentPreview(
        ability.name,
        target,
        preview.odds,
        outcome="; ".join((preview.outcome, *_list_intent_notes(fight, monster_id, ability))),
        spoiled_reason="",
        squares=area,
        is_windup=ability.windup,
        decoy_square=find_targeted_decoy(fight, ability, intent.target),
    )


def format_intent(fight: FightState, intent: IntentPreview) -> str:
    """Return `intent` as one line, with its target, odds and outcome."""
    text = f"Intent: {intent.verb}"
    if intent.target is not None:
        text += f" {fight.get_name(intent.target)}"
    if intent.odds is not None:
        text += f", {format_percent(intent.odds)}"
    if intent.spoiled_reason:
        text += f" (spoiled: {intent.spoiled_reason})"
    return f"{text}: {intent.outcome}" if intent.outcome else text


def list_status_badges(fight: FightState, entity_id: EntityId) -> list[str]:
    """Return the names of the temporary statuses of `entity_id`, with any guard or countdown."""
    badges = [
        f"{name} +{status.amount}" if name in ("charged", "mighty") else name
        for name, status in fight.statuses[entity_id].items()
        if name not in _STATUSES_WITHOUT_BADGE
        or (name in TRAITS and fight.is_character(entity_id) and status.source is not None)
    ]
    badges += list_semblance_badges(fight, entity_id)
    if fight.is_active(entity_id) and get_guardian_damage_reduction(fight, entity_id):
        badges.append("guarded")
    if entity_id in fight.parts and fight.is_active(entity_id) and get_part_exposure_error(fight, entity_id):
        badges.append("out of reach")
    if (
        entity_id in fight.countdown_starts
        and fight.is_active(entity_id)
        and (countdown := find_next_round_triggered_ability(fight, entity_id))
    ):
        badges.append(f"{countdown[0].name} in round {countdown[1]}")
    return badges


def format_entity_details(fight: FightState, entity_id: EntityId) -> list[str]:
    """Return the full description of `entity_id`, as lines."""
    profile, presenter = fight.profiles[entity_id], get_presenter(fight)
    panel = presenter.build_status_panel(fight, entity_id)
    lines = [profile.about] if profile.about else []
    lines.append(" · ".join(f"{gauge.name} {gauge.value}/{gauge.maximum}" for gauge in panel.gauges))
    lines += panel.details
    if (loadout := fight.loadouts.get(entity_id)) and (semblance := loadout.semblance):
        lines.append(f"Semblance: {semblance.name}. {semblance.about}")
        lines += [
            f"  {ability.name}: {presenter.format_semblance_ability(fight, entity_id, ability)}"
            for ability in (
                find_semblance_ability(fight, entity_id, strong=False) or semblance.weak,
                semblance.strong,
            )
        ]
    lines += list_semblance_examine_lines(fight, entity_id)
    for pair in fight.pairs:
        if entity_id in (pair.first, pair.second):
            partner = fight.get_name(pair.first + pair.second - entity_id)
            lines.append(f"With {partner}, once a fight: {pair.technique.name}. {pair.technique.about}")
    if fight.is_monster(entity_id) and entity_id not in fight.objective.targets:
        lines += list_size_and_part_lines(fight, entity_id) + list_monster_description_lines(fight, entity_id)
    for name, status in fight.statuses[entity_id].items():
        description = presenter.status_descriptions.get(name) or STATUS_DESCRIPTIONS[name]
        lines.append(f"{name.capitalize()}: {description.format(n=status.amount)}")
    if intent := build_intent_preview(fight, entity_id):
        lines.append(format_intent(fight, intent))
    if profile.temperament.about:
        lines.append(f"{profile.temperament.name.capitalize()}: {profile.temperament.about}")
    if profile.desire:
        lines.append(f"Desire: {profile.desire}")
    return lines


def get_hazard_squares(fight: FightState) -> SquareMask:
    mask = 0
    for prop in fight.props.values():
        if prop.kind == "hazard":
            mask |= get_radius_mask(prop.square, prop.radius // FEET_PER_SQUARE)
    return mask & fight.terrain.non_walls


def format_square_details(fight: FightState, square: Square) -> list[str]:
    """Return lines that describe the terrain, props and threats of `square`, but not its occupant."""
    terrain, (x, y) = fight.terrain, decode_square(square)
    symbol, height = fight.board.rows[y][x], terrain.heights.get(square, 0)
    lines = list_square_construct_lines(fight, square)
    for prop in fight.props.values():
        if prop.square == square or (
            prop.kind == "hazard"
            and contains_square(get_radius_mask(prop.square, prop.radius // FEET_PER_SQUARE), square)
        ):
            interaction_text = (
                f": {prop.interaction.name} it for {format_ability_details(prop.interaction)}"
                if prop.interaction
                else ""
            )
            damage_text = f": {prop.damage} damage for ending a turn here" if prop.damage else ""
            lines.append(f"{prop.name.capitalize()}{interaction_text}{damage_text}")
    if contains_square(terrain.walls, square):
        lines.append("Wall: blocks movement and sight")
    elif contains_square(terrain.gaps, square):
        lines.append(f"Gap, {fight.board.depth} ft deep: leap it or go round")
    elif symbol == COVER:
        lines.append("Obstacle: blocks movement, not sight")
    elif symbol == STAIRS:
        lines.append("Stairs, 5 ft up: walk on to ground 5 ft higher or lower")
    elif contains_square(terrain.floor, square):
        lines.append(f"{height} ft up" if height else "Open ground")
    if contains_square(get_objective_goal_squares(fight), square):
        lines.append("The objective's goal")
    lines += list_square_map_event_lines(fight, square)
    for foe in fight.intents:
        if (preview := build_intent_preview(fight, foe)) and contains_square(preview.squares, square):
            lines.append(f"Threatened by {fight.get_name(foe)}'s {preview.verb}")
    return lines
