"""Adds the reactions that an attack can trigger to its preview."""

from collections.abc import Sequence

from attrs import evolve

from engine.model.abilities import Reaction
from engine.model.actions import ActionPreview
from engine.model.entities import EntityId
from engine.model.state import FightState
from engine.systems.armed_reactions import count_reaction_uses_this_round


def _list_ready_reactions(fight: FightState, bearer: EntityId, triggers: Sequence[str]) -> list[Reaction]:
    """Return the reactions of `bearer` to `triggers` that can still fire in this round."""
    return [
        armed.reaction
        for armed in fight.reactions.get(bearer, ())
        if armed.reaction.trigger in triggers
        and count_reaction_uses_this_round(fight, armed) < armed.reaction.per_round
        and not fight.is_restricted_by_status(bearer, "stunned")
    ]


def add_reactions_to_preview(
    fight: FightState, preview: ActionPreview, attackers: Sequence[EntityId]
) -> ActionPreview:
    """Return `preview` with the reactions of `attackers` in `detail`, and its target's in `warning`."""
    target = preview.target
    if not fight.reactions or target is None:
        return preview
    triggers = ("hit", "miss", "finish") if preview.kill_chance else ("hit", "miss")
    details = [
        f"{reaction.name} {reaction.format_summary()}"
        for attacker in attackers
        for reaction in _list_ready_reactions(fight, attacker, triggers)
    ]
    warnings = [
        f"{fight.get_name(target)} has {reaction.name} {reaction.format_summary()}."
        for reaction in _list_ready_reactions(fight, target, ("hurt", "evade"))
    ]
    return evolve(
        preview,
        detail="; ".join(filter(None, [preview.detail, *details])),
        warning=" ".join(filter(None, [preview.warning, *warnings])),
    )
