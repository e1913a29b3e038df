"""The infirmary, the forge, weapon mods, rebuilding, and the policy's purchases."""

import pytest
from attrs import evolve

from ai.campaign_purchases import LIEN_RESERVE, choose_purchase, choose_town_decision
from engine.campaign.fight_scenario import count_extra_foes_from_threat
from engine.campaign.town.services import ForgePerkDecision, VisitInfirmaryDecision
from engine.model.actions import IllegalActionError
from tests.engine.campaign.test_campaign_contract import iter_menu_items
from tests.support.campaign_fixture import (
    RULESET_IDS,
    advance_to_question,
    build_scene_toml,
    conclude_fight,
    find_menu_item,
    get_page_text,
    open_pending_fight,
    select_by_labels,
    start_campaign_at_camp,
)


def enter_town(rules="d6", lien=1000, story=None):
    runner = start_campaign_at_camp(rules, story)
    runner.campaign.lien = lien
    select_by_labels(runner, "Town")
    return runner


def leave_and_set_out(runner):
    select_by_labels(runner, "Back")
    select_by_labels(runner, "Set out")


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_the_infirmary_gives_a_threat_free_rest_with_a_one_outing_tonic(rules):
    runner = enter_town(rules, lien=60)
    campaign = runner.campaign
    campaign.update_hero(1, aura=0)
    select_by_labels(runner, "Infirmary")
    assert (campaign.lien, campaign.threat, campaign.heroes[1].aura) == (10, 0, None)
    assert find_menu_item(runner.build_menu(), "Infirmary").disabled_reason == "nothing more to treat"
    leave_and_set_out(runner)
    fight = open_pending_fight(runner).fight
    assert [perk.name for perk in fight.loadouts[3].perks] == ["Aura Tonic"]
    conclude_fight(runner, fight=fight)
    assert not any(hero.perk_ids for hero in campaign.heroes)


def test_the_forge_sells_only_its_offer_at_rising_prices():
    runner, balances = enter_town(), []
    with pytest.raises(IllegalActionError, match="not on offer"):
        runner.apply_decision(ForgePerkDecision("afterimage"))
    for _ in range(3):
        hero_item = find_menu_item(runner.build_menu(), "Forge").open_submenu().options[0]
        runner.apply_decision(hero_item.open_submenu().options[0].action)
        balances.append(runner.campaign.lien)
    assert balances == [900, 750, 550]
    assert find_menu_item(runner.build_menu(), "Forge").open_submenu().options[0].disabled_reason


def test_a_second_mod_replaces_the_first_which_is_traded_in():
    runner = enter_town()
    select_by_labels(runner, "Weapon mods", "Alder", "Jump Jets")
    select_by_labels(runner, "Weapon mods", "Alder", "Holo-Projector")
    assert (runner.campaign.lien, runner.campaign.heroes[1].perk_ids) == (800, ("holo-projector",))


def test_built_projects_take_effect_through_the_ending():
    story = build_scene_toml('{ label = "Call", needs.flags = ["rebuilt-relay-tower"], success = {} }')
    runner = enter_town(lien=570, story=story)
    campaign = runner.campaign
    for name in ("Dust depot", "Relay tower", "Watch wall"):
        select_by_labels(runner, "Rebuild", name)
    campaign.threat = 3
    assert (campaign.lien, campaign.dust_prices["fire"], count_extra_foes_from_threat(campaign)) == (0, 21, 0)
    leave_and_set_out(runner)
    advance_to_question(runner, "scene")
    select_by_labels(runner, "Call")
    conclude_fight(runner)
    assert campaign.lien == 80 + 60 + 30  # the mission, the stipend and the relay tower
    conclude_fight(runner)
    while runner.build_page().title != "What was rebuilt":
        select_by_labels(runner, "Continue")
    assert "The wall has held." in get_page_text(runner)
    assert "clinic" not in get_page_text(runner)


@pytest.mark.parametrize("rules", RULESET_IDS)
def test_a_town_item_behaves_as_its_row_states(rules):
    runner = enter_town(rules, lien=120)
    initial_state = runner.campaign
    for item in [item for item in iter_menu_items(runner.build_menu()) if item.action]:
        runner.campaign = initial_state.clone_state()
        if item.disabled_reason:
            with pytest.raises(IllegalActionError, match=item.disabled_reason):
                runner.apply_decision(item.action)
        else:
            runner.apply_decision(item.action)
            if item.outcome.endswith("Lien"):
                assert item.outcome == f"{120 - runner.campaign.lien} Lien"


def test_content_with_no_town_offers_only_the_dust_budget():
    runner = enter_town()
    content = runner.campaign.content
    runner.campaign.content = evolve(content, config=evolve(content.config, town=None))
    assert [item.label for item in runner.build_menu().options] == ["Dust budget…", "Back to camp"]
    assert choose_purchase(runner.campaign) is None
    with pytest.raises(IllegalActionError, match="not for sale"):
        runner.apply_decision(VisitInfirmaryDecision())


def test_the_policy_alternates_purchases_above_its_reserve():
    runner, decision_names = enter_town("roc", lien=700), []
    while purchase := choose_purchase(runner.campaign):
        runner.apply_decision(purchase)
        decision_names.append(type(purchase).__name__)
    assert decision_names[:4] == ["FitModDecision", "FundProjectDecision"] * 2
    assert LIEN_RESERVE <= runner.campaign.lien < 300


def test_the_policy_lowers_the_dust_budget_while_lien_is_short():
    runner = enter_town(lien=40)
    for lien, expected_budget in ((40, 1), (200, 2)):
        runner.campaign.lien = lien
        runner.apply_decision(choose_town_decision(runner.campaign))
        assert runner.campaign.dust_budget == expected_budget
