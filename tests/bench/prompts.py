"""Counts the questions put to one human hero: python -m tests.bench.prompts [--fights N]

A prompt is each time that the game waits for the player. Seeds 0 to N-1 generate level 1 skirmishes, in which
the player always takes the highlighted row. An End turn is a prompt with no main action left that is answered
with End turn. It is forced if the menu had no useful move or action to offer instead.
"""

from argparse import ArgumentParser
from collections import Counter

from engine.setup.skirmish_config import SkirmishConfig
from engine.systems.common_actions import EndTurnAction
from tests.support.flow_fixture import iterate_questions, start_skirmish_flow
from tui.session.obvious_answers import find_last_useful_action, has_only_minor_actions_left

SETTINGS_BY_PLAYER = {
    "Enter alone": {},
    "every hint": {"hints": "always"},
    "every hint, all prompts": {"hints": "always", "prompts": "all"},
}


def count_prompts(ruleset_id, fight_count, settings):
    """Return the totals of the fights, and the prompt counts by question kind."""
    totals, counts_by_kind = Counter(), Counter()
    for seed in range(fight_count):
        flow = start_skirmish_flow(SkirmishConfig(ruleset_id, seed), **settings)
        for menu_controller in iterate_questions(flow):
            fight, actor = menu_controller.fight, menu_controller.actor
            counts_by_kind[menu_controller.question.kind] += 1
            action = menu_controller.navigator.highlighted_item.action
            if isinstance(action, EndTurnAction) and has_only_minor_actions_left(fight, actor):
                totals["end turn"] += 1
                if not find_last_useful_action(flow.session.dispatcher, fight, actor):
                    totals["forced"] += 1
        totals["rounds"] += flow.session.fight.round
        totals[flow.session.fight.outcome.result] += 1
    return totals, counts_by_kind


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--fights", type=int, default=100)
    fight_count = parser.parse_args().fights
    for ruleset_id in ("roc", "d6"):
        for player, settings in SETTINGS_BY_PLAYER.items():
            totals, counts_by_kind = count_prompts(ruleset_id, fight_count, settings)
            rounds = totals["rounds"]
            kinds = ", ".join(f"{kind} {count / rounds:.2f}" for kind, count in counts_by_kind.most_common())
            print(
                f"{ruleset_id}, {player}: {counts_by_kind.total() / rounds:.2f} prompts a round ({kinds}); "
                f"End turn {totals['end turn'] / rounds:.2f} a round, "
                f"{totals['forced']} forced in {rounds} rounds; "
                f"{totals['Victory']} wins and {totals['Draw']} draws in {fight_count} fights",
                flush=True,
            )


if __name__ == "__main__":
    main()
