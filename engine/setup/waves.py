"""Scheduling the waves of a generated objective within the three-round damage budget."""

from collections.abc import Callable, Sequence
from itertools import combinations

from engine.model.components import Combatant
from engine.model.scenario import ObjectiveKind
from engine.setup.encounter import FoeWave
from engine.setup.encounter_generator import Species

# The fraction of the budget that arrives in every round from `FIRST_WAVE_ROUND` on.
WAVE_SHARES = frozendict(
    {"hold": 0.5, "protect": 0.45, "escort": 0.4, "escape": 0.5, "rescue": 0.3, "nest": 0.35, "ride": 0.5}
)
FIRST_WAVE_ROUND = 2
MAX_GROUP_SIZE = 6  # bounds the subset search


def schedule_waves(
    foes: Sequence[Species], get_cost: Callable[[Combatant], float], objective_kind: ObjectiveKind
) -> list[tuple[Species, FoeWave]]:
    """Turn about `WAVE_SHARES[objective_kind]` of `foes` into repeating waves.

    The budget is unchanged: one copy in round 2 and one in round 3 fight for three rounds between them.
    """
    share, repeating = WAVE_SHARES.get(objective_kind, 0), set[int]()
    costs = [sum(map(get_cost, species.combatants)) for species in foes]
    for start in range(0, len(foes) if share else 0, MAX_GROUP_SIZE):
        group = range(start, min(len(foes), start + MAX_GROUP_SIZE))
        eligible = [index for index in group if index and len(foes[index].combatants) == 1]
        target_cost = share * sum(costs[index] for index in group)
        subsets = [subset for size in range(len(eligible)) for subset in combinations(eligible, size + 1)]
        repeating.update(
            min(
                subsets,
                key=lambda subset: abs(sum(costs[index] for index in subset) - target_cost),
                default=(),
            )
        )
    return [
        (species, FoeWave(species.foe.profile.id, round=FIRST_WAVE_ROUND, repeat=True))
        if index in repeating
        else (species, FoeWave(species.foe.profile.id))
        for index, species in enumerate(foes)
    ]
