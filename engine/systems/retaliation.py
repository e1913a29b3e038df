"""The `vengeful` trait: damage to every attacker but the first in a turn."""

from collections.abc import Sequence

from engine.model.entities import EntityId
from engine.model.state import FightState


def list_retaliation_victims(
    fight: FightState, target: EntityId, attackers: Sequence[EntityId]
) -> list[EntityId]:
    """Return those of `attackers` that `target` damages if they hit it in that order."""
    statuses = fight.statuses[target]
    if "vengeful" not in statuses or "stunned" in statuses:
        return []
    first_attacker = statuses["provoked"].source if "provoked" in statuses else attackers[0]
    return [attacker for attacker in attackers if attacker != first_attacker]


def format_retaliation_warning(fight: FightState, target: EntityId, attackers: Sequence[EntityId]) -> str:
    """Return the preview warning for hits by `attackers` on `target`, or an empty string."""
    if victims := list_retaliation_victims(fight, target, attackers):
        names = ", ".join(map(fight.get_name, victims))
        return (
            f"Vengeful: while it stands, a hit costs {names} {fight.get_status_amount(target, 'vengeful')}."
        )
    return ""
