"""Playing a skirmish to its end with one policy on every side."""

from ai.playtest.autoplay import assign_policies, play_automated_fight
from content.factories.skirmish import build_skirmish_scenario
from tests.support.invariants import check_invariants


def play_skirmish(library, config, policy="tactician", events=None):
    """Return the final state, after checking its invariants. Events are appended to `events`."""
    scenario = build_skirmish_scenario(library, config)
    controllers = assign_policies(scenario, policy, policy)
    rules = library.rules[config.rules]
    fight = play_automated_fight(rules, scenario, config.seed, controllers=controllers, events=events).fight
    check_invariants(fight)
    return fight
