"""Decisions of the built-in policies under the Rule of Cool ruleset."""

from attrs import evolve

from ai.ideas import best
from ai.policy_dispatcher import PolicyDispatcher
from engine import flow
from engine.dice.amount import Amount
from engine.dice.sources import SeededDice
from engine.grid.bitboard import contains_square
from engine.model.abilities import Ability, Effect
from engine.model.action_context import ActionContext
from engine.model.components import TeammateOrder, Temperament
from engine.places import get_ground_targeted_intent_squares
from engine.roc.attack import AttackAction
from engine.roc.attack_resolution import PickTierAction
from engine.roc.cool import PunAction
from engine.roc.defense import AbsorbDamageAction, DefendAction
from engine.roc.equipment import ReloadAction
from engine.roc.grapple import DragAction, GrappleAction
from engine.roc.movement import VaultAction
from engine.roc.semblance import SemblanceAction
from engine.systems.common_actions import GiveOrderAction
from engine.systems.intents import DeclareIntentAction
from engine.systems.monster_abilities import MonsterAbilityAction
from tests.support.roc_combatants import CLAW, HOWL, SPIT, build_fight, build_foe, build_hero, give_status

MAUL = evolve(CLAW, damage=Amount(0, 8))


def choose_action(fixture, policy="tactician"):
    return (
        PolicyDispatcher(fixture.fight, seed=0)
        .choose_idea(policy, fixture.fight, fixture.fight.question)
        .action
    )


def play_side_turn(fixture, policy="tactician", seed=0):
    """Play the acting side's turn and return its actions."""
    fight, actions, context = fixture.fight, [], ActionContext(SeededDice(seed))
    start_turn = fight.turn
    while fight.question and fight.turn == start_turn:
        actions.append(choose_action(fixture, policy))
        flow.apply_action(fight, actions[-1], context)
    return actions


def filter_dust_actions(actions):
    return [action for action in actions if getattr(action, "form", None)]


def test_puns_as_soon_as_it_earns_cool():
    fixture = build_fight("Aab", a=build_foe(health=1))
    fixture.apply_action(AttackAction(actor=0, target=1, attack_type="melee"), dice=[5, 5, 1])
    assert isinstance(choose_action(fixture), PunAction)


def test_teammate_follows_up_tandem_setup():
    fixture = build_fight("Aa.Bb", a=build_foe(health=200))
    fixture.fight.earned_cool_sources = ("pun",)
    fixture.apply_action(GrappleAction(actor=0, target=2), dice=[4, 5])
    action = choose_action(fixture)
    assert (action.actor, action.target) == (1, 2)


def test_a_spare_action_sets_up_a_tandem_hit():
    fixture = build_fight("AaB", a=build_foe(health=200, speed=5))
    assert isinstance(choose_action(fixture), GrappleAction)


def test_control_dust_targets_most_damaging_intent():
    fixture = build_fight(
        "a...A...b",
        A=build_hero("mind"),
        a=build_foe(SPIT),
        b=build_foe(evolve(HOWL, damage=Amount(0, 9))),
        intents=True,
    )
    fixture.apply_action(DeclareIntentAction(actor=1, ability=0, target=0))
    fixture.apply_action(DeclareIntentAction(actor=2, ability=0, target=0))
    assert (choose_action(fixture).target, choose_action(fixture).form) == (2, "round")


def test_a_status_is_not_repeated():
    fixture = build_fight(A=build_hero("light"), a=build_foe(MAUL))
    assert choose_action(fixture).form == "crystal"
    give_status(fixture, 1, "blinded")
    assert not filter_dust_actions([choose_action(fixture)])


def test_avoids_brambles_near_ally():
    far_fixture, near_fixture = (
        build_fight(
            f"A{'.' * gap}a\n{'.' * gap}bc", A=build_hero("life", strength=0, discipline=2, agility=5)
        )
        for gap in (8, 5)
    )
    assert choose_action(far_fixture).form == "round" != choose_action(near_fixture).form


def test_does_not_attack_untouchable_foe():
    fixture = build_fight()
    give_status(fixture, 1, "untouchable")
    assert not [action for action in play_side_turn(fixture) if isinstance(action, AttackAction)]


def test_conserves_dust_for_later_fights_unless_losing():
    def uses_dust(fights_ahead, enemy):
        return bool(
            filter_dust_actions(
                [
                    choose_action(
                        build_fight(A=build_hero("fire", strength=5), a=enemy, fights_ahead=fights_ahead)
                    )
                ]
            )
        )

    weak_foe = build_foe(evolve(CLAW, damage=Amount(0, 1)), health=30, defense=10)
    assert uses_dust(fights_ahead=0, enemy=weak_foe)
    assert not uses_dust(fights_ahead=2, enemy=weak_foe)
    assert uses_dust(fights_ahead=2, enemy=build_foe(MAUL, health=90, defense=10))


def test_conserves_health_if_low_or_more_fights_follow():
    for endurance, fights_ahead, costs_health in ((2, 0, True), (2, 2, False), (1, 0, False)):
        fixture = build_fight(
            A=build_hero(endurance=endurance), a=build_foe(health=4), ambush_side=1, fights_ahead=fights_ahead
        )
        fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
        fixture.apply_action(DefendAction(actor=0, defense_type="resist"), dice=[2, 2])
        assert choose_action(fixture) == AbsorbDamageAction(actor=0, costs_health=costs_health)


def test_focus_order_selects_target():
    fixture = build_fight("bAa", A=build_hero("fire"), a=build_foe(health=8))
    fixture.apply_action(GiveOrderAction(actor=0, teammates=(0,), order=TeammateOrder("focus", target=2)))
    assert choose_action(fixture).target == 2


def test_save_dust_order_prevents_dust_use():
    fixture = build_fight(A=build_hero("light"), a=build_foe(MAUL))
    fixture.apply_action(GiveOrderAction(actor=0, teammates=(0,), order=TeammateOrder("save dust")))
    assert not filter_dust_actions(play_side_turn(fixture))


def test_high_guile_prefers_control_tier_to_damage():
    def choose_tier(guile):
        fixture = build_fight("A...a", A=build_hero(profile={"temperament": Temperament(guile=guile)}))
        fixture.apply_action(AttackAction(actor=0, target=1, attack_type="ranged"), dice=[6, 6])
        return choose_action(fixture)

    assert (choose_tier(guile=0.1), choose_tier(guile=3)) == (
        PickTierAction(actor=0, pick="critical"),
        PickTierAction(actor=0, pick="stagger"),
    )


def test_prefers_attack_to_control_in_long_fight():
    daze = Ability("Daze", reach=30, effects=(Effect("status", status="stunned"),), difficulty=5)
    fixture = build_fight(A=build_hero(power=daze), a=build_foe(MAUL, health=200))
    assert isinstance(choose_action(fixture), SemblanceAction)
    fixture.fight.turn += 40
    assert isinstance(choose_action(fixture), AttackAction)


def test_leaves_threatened_squares():
    slam = evolve(MAUL, radius=5, windup=True, every=3)
    fixture = build_fight(
        "....Aa", a=build_foe(CLAW, slam, health=300, traits={"relentless": 1}), intents=True
    )
    fixture.apply_action(DeclareIntentAction(actor=1, ability=1, target=0))
    threatened_squares = get_ground_targeted_intent_squares(fixture.fight, 0)
    play_side_turn(fixture)
    assert not contains_square(threatened_squares, fixture.fight.at[0])


def test_charged_attack_has_highest_utility_against_high_defense():
    fight = build_fight(A=build_hero(power=None), a=build_foe(defense=25)).fight
    assert best(PolicyDispatcher(fight, seed=0).tactics.ideas(fight, fight.question)).action.charge


def test_teammate_who_can_earn_cool_acts_before_one_who_cannot():
    def choose_actor(has_earned_cool_this_round):
        fixture = build_fight(
            "A.a\n..B", B=build_hero(profile={"desire": "to understand"}), a=build_foe(health=200)
        )
        fixture.fight.earned_cool_sources = ("tandem",)
        fixture.fight.last_cool_round = int(has_earned_cool_this_round)
        return choose_action(fixture).actor

    assert (
        choose_actor(has_earned_cool_this_round=False),
        choose_actor(has_earned_cool_this_round=True),
    ) == (1, 0)


def test_drags_grappled_foe_from_endangered_ally():
    fixture = build_fight("...AaB", cool=1, a=build_foe(MAUL, defense=40, health=200), intents=True)
    fixture.apply_action(DeclareIntentAction(actor=2, ability=0, target=1))
    fixture.apply_action(GrappleAction(actor=0, target=2), dice=[5, 5, 5])
    fixture.fight.aura[1], fixture.fight.last_cool_round = 1, 1
    assert isinstance(choose_action(fixture), DragAction)


def test_vaults_gap_to_approach_foe():
    fixture = build_fight("A~~" + "." * 14 + "a")
    assert isinstance(choose_action(fixture), VaultAction)


def test_brawler_attacks_weakest_foe_without_dust():
    fixture = build_fight("bAa", A=build_hero("fire"), b=build_foe(health=20))
    action = choose_action(fixture, "brawler")
    assert (action.target, action.form) == (2, None)


def test_brawler_reloads_at_zero_capacity():
    fixture = build_fight("A" + "." * 10 + "a")
    fixture.fight.capacity[0] = 0
    assert isinstance(choose_action(fixture, "brawler"), ReloadAction)


def test_brawler_chooses_best_free_defense():
    fixture = build_fight(ambush_side=1)
    fixture.apply_action(MonsterAbilityAction(actor=1, ability=0, target=0))
    assert choose_action(fixture, "brawler") == DefendAction(actor=0, defense_type="semblance")


def test_does_not_infuse_status_that_semblance_already_applies():
    def get_infusion_names(status):
        glare = Ability("glare", reach=30, difficulty=5, effects=(Effect("status", status=status),))
        fixture = build_fight(
            "A..a",
            A=build_hero("light", power=glare),
            a=build_foe(evolve(CLAW, damage=Amount(0, 40)), defense=60),
        )
        ideas = PolicyDispatcher(fixture.fight, seed=0).tactics.ideas(fixture.fight, fixture.fight.question)
        semblance_actions = [idea.action for idea in ideas if isinstance(idea.action, SemblanceAction)]
        return {
            action.get_dust_effect(fixture.fight).name for action in filter_dust_actions(semblance_actions)
        }

    assert "star" in get_infusion_names("crippled")
    assert "star" not in get_infusion_names("blinded")
