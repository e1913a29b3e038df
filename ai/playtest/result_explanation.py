"""The sentence of a verdict that names the main cause of the results."""

from collections import Counter

from ai.playtest.ability_statistics import DEFEATED_CAUSE, AbilityKey, CombatantKey
from ai.playtest.statistics import SimulationStatistics
from engine.model.entities import PLAYER_FACTION

MIN_LEADER_HEALTH_SHARE = 0.3
MIN_ATTEMPTS_PER_FOE = 2
MIN_ABILITY_DAMAGE_SHARE = 1 / 3
SPOIL_CAUSE_CLAUSES = frozendict(
    {
        DEFEATED_CAUSE: "its user is defeated first",
        "evaded": "the team leaves its area",
        "interrupted": "damage interrupts it",
        "out of reach": "its target gets out of reach",
        "part broken": "its part is broken first",
        "target gone": "its target is gone",
        "target hidden": "its target hides",
        "unavailable": "it is no longer available",
    }
)


def _sum_metric_by_combatant(
    statistics: SimulationStatistics, metric: str, *, is_team: bool
) -> Counter[CombatantKey]:
    return Counter(
        {
            key: count
            for (key, name), count in sorted(statistics.combatant_metrics.items())
            if name == metric and (key[0] == PLAYER_FACTION) == is_team
        }
    )


def _find_dominant_foe(statistics: SimulationStatistics) -> CombatantKey | None:
    """Return the foe that appears once in every fight and has `MIN_LEADER_HEALTH_SHARE` of foes' vitals."""
    vitals = _sum_metric_by_combatant(statistics, "vitals", is_team=False)
    for key, amount in vitals.most_common(1):
        is_unique = statistics.combatant_metrics[key, "appearances"] == statistics.fight_count
        if is_unique and amount >= MIN_LEADER_HEALTH_SHARE * vitals.total():
            return key
    return None


def _describe_most_spoiled_intent(statistics: SimulationStatistics, ability_keys: list[AbilityKey]) -> str:
    (((_, foe_name), ability_name), cause), _ = max(
        (item for item in sorted(statistics.abilities.spoil_causes.items()) if item[0][0] in ability_keys),
        key=lambda item: item[1],
    )
    has_one_user = len({key[0] for key in ability_keys}) == 1
    name = ability_name if has_one_user else f"{foe_name}'s {ability_name}"
    return f"most often {name}, because {SPOIL_CAUSE_CLAUSES.get(cause, f'its user is {cause}')}"


def _explain_wins(statistics: SimulationStatistics) -> str:
    """Say what limits the damage of the foes' leader, or of all foes if there is none."""
    abilities, fight_count, leader = (
        statistics.abilities,
        statistics.fight_count,
        _find_dominant_foe(statistics),
    )
    appearances = _sum_metric_by_combatant(statistics, "appearances", is_team=False)
    foes = [leader] if leader else list(appearances)
    subject = leader[1] if leader else "the foes' side"
    damage = sum(statistics.combatant_metrics[foe, "dealt"] for foe in foes) / fight_count
    team_vitals = _sum_metric_by_combatant(statistics, "vitals", is_team=True).total() / fight_count
    opening = f"{subject} deals {damage:.1f} a fight to a team with {team_vitals:.0f} Aura and health"
    keys = [key for key in sorted(abilities.hostile_abilities) if key[0] in foes]
    used, landed, declared = (
        sum(abilities.metrics[key, metric] for key in keys) for metric in ("used", "landed", "declared")
    )
    spoiled = sum(count for (key, _), count in abilities.spoil_causes.items() if key in keys)
    idle = sum(abilities.idle_turns[foe] for foe in foes)
    if not declared + idle:  # characters declare no intents, and their weapon attacks are not abilities
        team_damage = _sum_metric_by_combatant(statistics, "dealt", is_team=True).total() / fight_count
        return f"{opening}, which deals {team_damage:.1f}"
    attempt_count = used + spoiled + idle
    attempts_per_foe = attempt_count / sum(appearances[foe] for foe in foes)
    if attempts_per_foe < MIN_ATTEMPTS_PER_FOE:
        return f"{opening}, because a foe has time for only {attempts_per_foe:.1f} attacks"
    if 2 * landed >= attempt_count:
        return (
            f"{opening}: {landed / attempt_count:.0%} of its attacks land, but they are too weak or too few"
        )
    failure_count = max(spoiled, used - landed, idle)
    if failure_count == spoiled:
        failure = f"are spoiled, {_describe_most_spoiled_intent(statistics, keys)}"
    else:
        failure = "pass with no target in reach" if failure_count == idle else "miss"
    return (
        f"{opening}, because only {landed / attempt_count:.0%} of its chances to attack end in a hit: "
        f"{failure_count / attempt_count:.0%} {failure}"
    )


def _explain_losses(statistics: SimulationStatistics) -> str:
    loss_count = statistics.results["Defeat"]
    if 2 * statistics.objective_losses.total() > loss_count:
        reason, count = max(sorted(statistics.objective_losses.items()), key=lambda item: item[1])
        share, reason = count / loss_count, reason.rstrip(".")
        return f'{share:.0%} of them come with the team still standing: "{reason}"'
    dealt = _sum_metric_by_combatant(statistics, "dealt", is_team=False)
    if (other_damage := statistics.unattributed_damage.total()) > dealt.total():
        rule_id = max(sorted(statistics.unattributed_damage), key=statistics.unattributed_damage.__getitem__)
        share = other_damage / (other_damage + dealt.total())
        return f"{share:.0%} of the damage to the team is dealt by no foe, most by the rule {rule_id}"
    if not dealt.total():
        return "the team falls without taking damage from a foe"
    metrics = statistics.abilities.metrics
    keys = [key for key in statistics.abilities.list_ability_keys() if key[0] in dealt]
    top_key = max(keys, key=lambda key: metrics[key, "damage"], default=None)
    if top_key and (share := metrics[top_key, "damage"] / dealt.total()) >= MIN_ABILITY_DAMAGE_SHARE:
        return (
            f"{top_key[0][1]}'s {top_key[1]} deals {share:.0%} of the foes' damage, landing "
            f"{metrics[top_key, 'landed'] / statistics.fight_count:.1f} times a fight"
        )
    (_, name), damage = dealt.most_common(1)[0]
    return (
        f"the foes deal {dealt.total() / statistics.fight_count:.1f} a fight, "
        f"and {name} has the largest share, {damage / dealt.total():.0%}"
    )


def format_main_cause_of_results(statistics: SimulationStatistics, *, is_team_favoured: bool) -> str:
    """Explain the wins if `is_team_favoured`, and otherwise the draws or the losses, whichever are more."""
    draw_count = statistics.results["Draw"]
    if is_team_favoured:
        return f"Main cause: {_explain_wins(statistics)}."
    if draw_count > statistics.results["Defeat"]:
        return f"Main cause: {draw_count / statistics.fight_count:.0%} of the fights end in a draw."
    return f"Main cause of losses: {_explain_losses(statistics)}."
