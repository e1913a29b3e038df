"""Plays loaded saves on with built-in policies."""

from ai.campaign_policy import suggest_campaign_decision
from ai.playtest.autoplay import assign_policies, play_automated_fight
from tests.support.fight_fixture import play_policy_action


def finish_fight(runner):
    while runner.get_pending_question():
        play_policy_action(runner)
    return runner


def play_campaign_decision(runner):
    """Play the pending fight to its end, or else apply one decision unless the story has ended."""
    if runner.is_fighting:
        scenario = runner.build_scenario()
        controllers = assign_policies(scenario, "brawler", "brawler")
        fight_runner = play_automated_fight(
            runner.campaign.content.rules, scenario, runner.fight_seed, controllers=controllers
        )
        runner.conclude_fight(fight_runner, scenario)
    elif not runner.campaign.ending:
        runner.apply_decision(suggest_campaign_decision(runner.campaign))
