"""Explains a ranked choice by the feature that most favours it over the runner-up, with its figures."""

from collections import defaultdict

from ai.ranking.candidates import Candidate, Ranking
from ai.ranking.decision_context import Situation
from engine.dice.rolls import format_percent

_DANGER_FEATURES = ("intent_damage", "area_damage", "shared_damage", "sole_damage", "risk")
# Features that state one fact share a topic, and their contributions add up.
_TOPICS = frozendict(
    {f"{prefix}.{name}": "danger" for prefix in ("move", "approach") for name in _DANGER_FEATURES}
    | {
        f"{prefix}.{name}": topic
        for prefix in ("damage", "control")
        for name, topic in (
            ("defeat_chance", "defeat"),
            ("saves_victim", "defeat"),
            ("intent_damage", "intent"),
            ("victim_risk", "intent"),
            ("threatens_ward", "intent"),
            ("threat_share", "threat"),
            ("finishable", "health"),
            ("rounds_to_defeat", "health"),
        )
    }
    | {f"support.{name}": "support" for name in ("wounds", "risk", "aura_broken")}
    | {
        "cost.dust": "dust",
        "cost.aura": "aura",
        "move.aura_cost": "aura",
        "partners": "partners",
        "momentum_chance": "momentum",
    }
)


def _list_deciding_feature_groups(ranking: Ranking) -> list[str]:
    """Return the topics that favour the first candidate over the second, strongest first."""
    contributions = defaultdict[str, float](float)
    for candidate, sign in zip(ranking.candidates, (1, -1), strict=False):
        for name, value in candidate.features:
            topic = "utility" if name.startswith("utility") else _TOPICS.get(name, "")
            contributions[topic] += sign * ranking.model.score_features([(name, value)], candidate.context)
    topics = [topic for topic, contribution in contributions.items() if topic and contribution > 0]
    return sorted(topics, key=lambda topic: -contributions[topic])


def _format_danger_comparison(situation: Situation, chosen: Candidate, runner_up: Candidate) -> str:
    for mover, _ in chosen.traits.moves + runner_up.traits.moves:
        damage, other_damage = [
            round(situation.get_danger_on_square(mover, dict(candidate.traits.moves).get(mover)).total)
            for candidate in (chosen, runner_up)
        ]
        if damage < other_damage:
            name = "" if mover == chosen.idea.action.actor else f"{situation.fight.get_name(mover)} "
            return f"{name}risks {damage} damage, not {other_damage}"
    return ""


def _format_target_choice_reason(situation: Situation, chosen: Candidate, topic: str) -> str:
    fight, target = situation.fight, chosen.idea.target_id
    if target is None or target not in situation.health:
        return ""
    health = round(situation.health[target])
    if target in situation.evaluator.allies:
        damage = situation.get_danger_on_square(target).total
        return f"faces {damage:.0f} damage and can take {health}" if topic == "support" else ""
    if topic == "health":
        return f"about {health} damage defeats it"
    if topic == "threat":
        share = situation.evaluator.estimates.damage_per_round[target] / situation.enemy_damage
        return f"it deals {format_percent(share)} of its side's damage"
    for threat in situation.threats if topic == "intent" else ():
        if threat.foe == target and threat.target is not None:
            return f"it aims {threat.intent_damage:.0f} damage at {fight.get_name(threat.target)}"
    return ""


def _format_feature_group_reason(
    situation: Situation, chosen: Candidate, runner_up: Candidate, topic: str
) -> str:
    """Return the figures of `topic`, or "" if they would not speak for `chosen`."""
    traits, other_traits, other_score = chosen.traits, runner_up.traits, runner_up.idea.score
    if topic == "utility":
        is_comparable = other_score > 0 and round(other_score, 1) < round(chosen.idea.score, 1)
        return (
            f"worth {chosen.idea.score:.1f} damage, the next best {other_score:.1f}" if is_comparable else ""
        )
    if topic == "danger":
        return _format_danger_comparison(situation, chosen, runner_up)
    if topic == "momentum":
        return f"{format_percent(traits.momentum_chance)} for a lasting bonus"
    if topic == "defeat":
        chance = chosen.idea.defeat_chance
        return f"{format_percent(chance)} to defeat it" if chance > runner_up.idea.defeat_chance else ""
    savings = {
        "dust": (other_traits.dust_cost - traits.dust_cost, "saves {} Dust"),
        "aura": (other_traits.aura_cost - traits.aura_cost, "saves {} Aura"),
        "partners": (other_traits.partner_count - traits.partner_count, "leaves {} more free to act"),
    }
    if topic in savings:
        count, template = savings[topic]
        return template.format(count) if count > 0 else ""
    is_same_target = chosen.idea.target_id == runner_up.idea.target_id
    return "" if is_same_target else _format_target_choice_reason(situation, chosen, topic)


def format_deciding_feature(ranking: Ranking) -> str:
    """Return the figures that decided `ranking`, or "". The fight may have advanced since."""
    if ranking.situation is None or len(ranking.candidates) < 2:
        return ""
    chosen, runner_up = ranking.candidates[:2]
    for topic in _list_deciding_feature_groups(ranking):
        if text := _format_feature_group_reason(ranking.situation, chosen, runner_up, topic):
            return text
    return ""
