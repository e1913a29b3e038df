"""Invariants of a campaign under every ruleset and any sequence of decisions."""

import json
from random import Random

import pytest

from ai.campaign_policy import suggest_campaign_decision
from content.factories import campaigns
from content.library import load_builtin_library
from engine.campaign.decisions import ContinueDecision, get_decision_error
from engine.campaign.runner import CampaignRunner
from engine.campaign.state import CampaignState
from engine.campaign.team_selection import OpenTeamBuilderDecision, SelectHeroDecision
from engine.model.actions import IllegalActionError
from engine.serialization.converter import converter
from tests.support.campaign_fixture import RULESET_IDS, play_random_decision, start_campaign_at_camp


def iter_menu_items(menu):
    for item in menu.options:
        yield item
        if item.open_submenu and not item.disabled_reason:
            yield from iter_menu_items(item.open_submenu())


def serialize_state(runner):
    return json.dumps(converter.unstructure(runner.campaign))


@pytest.mark.parametrize("rules", RULESET_IDS)
@pytest.mark.parametrize(("opens_builder", "step_count"), [(True, 40), (False, 110)])
def test_every_rendered_prompt_survives_serialization(rules, opens_builder, step_count):
    content = campaigns.build_campaign_content(load_builtin_library(), rules, "milk-run")
    runner, rng = (
        CampaignRunner.start_campaign(content, 0, None if opens_builder else content.premade_teams[0]),
        Random(1),
    )
    runner.apply_decision(OpenTeamBuilderDecision() if opens_builder else SelectHeroDecision())
    for step_index in range(4 * step_count):
        if step_index >= step_count and (opens_builder or runner.campaign.ending):
            break
        before, page = serialize_state(runner), runner.build_page()
        assert page.title
        assert not any("{" in line.text for line in page.result_lines + page.lines)
        if not runner.is_fighting:
            keys = [item.key for item in runner.build_menu().options if item.key]
            assert len(keys) == len(set(keys))
            assert get_decision_error(runner.campaign, suggest_campaign_decision(runner.campaign)) is None
        assert serialize_state(runner) == before, "building the page or menu mutated the state"
        runner.campaign = converter.structure(json.loads(before), CampaignState)
        runner.campaign.content = content
        assert (serialize_state(runner), runner.build_page()) == (before, page)
        play_random_decision(runner, rng)
        assert runner.campaign.lien >= 0
        assert 0 <= runner.campaign.threat <= content.spec.clock
        assert all(
            len(hero.dust) <= content.campaign_rules.max_carried_dust for hero in runner.campaign.heroes
        )
    assert opens_builder or runner.campaign.ending


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_camp_or_shop_item_raises_exactly_when_disabled(rules):
    runner, disabled_states = start_campaign_at_camp(rules), set()
    runner.campaign.lien = 25
    for _ in range(2):
        initial_state = runner.campaign
        for item in [item for item in iter_menu_items(runner.build_menu()) if item.action]:
            runner.campaign = initial_state.clone_state()
            disabled_states.add(bool(item.disabled_reason))
            if item.disabled_reason:
                with pytest.raises(IllegalActionError, match=item.disabled_reason):
                    runner.apply_decision(item.action)
            else:
                runner.apply_decision(item.action)
            if runner.question_kind == "shop":
                shop_state = runner.campaign
        runner.campaign = shop_state
    assert disabled_states == {True, False}


def test_decision_for_another_prompt_leaves_state_unchanged():
    runner = start_campaign_at_camp()
    before = serialize_state(runner), runner.dice.roll_count
    with pytest.raises(IllegalActionError, match="not what is being asked"):
        runner.apply_decision(ContinueDecision())
    assert (serialize_state(runner), runner.dice.roll_count) == before


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_same_seed_gives_the_same_campaign(rules):
    def play_seeded_campaign():
        runner, rng = (
            CampaignRunner.start_campaign(
                campaigns.build_campaign_content(load_builtin_library(), rules, "milk-run"), 5
            ),
            Random(5),
        )
        for _ in range(40):
            play_random_decision(runner, rng)
        return serialize_state(runner), runner.unsaved_journal_entries

    assert play_seeded_campaign() == play_seeded_campaign()
