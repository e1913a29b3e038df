"""The built-in weapon families under both rulesets."""

from functools import partial

import pytest
from attrs import evolve

from ai.policy_dispatcher import PolicyDispatcher
from content.library import load_builtin_library
from engine.d6 import attack as d6_attack
from engine.d6 import combo
from engine.grid.bitboard import decode_square, encode_square
from engine.model.components import Intent
from engine.model.events import DamageEvent, MoveEvent
from engine.offers import menu_for
from engine.roc import attack as roc_attack
from tests.support import d6_combatants, roc_combatants
from tests.support.fight_fixture import FightFixture

FOE_HEALTH = 60
both_rulesets = pytest.mark.parametrize("rules", ["d6", "roc"])


def build_armed_hero(rules, family_id, name="Ash"):
    """The hero has +3 and 1d6 under `d6`; under `roc`, +5 and 1d6+3 in melee, and +7 and 1d6 at range."""
    family = load_builtin_library().families[family_id]
    if rules == "d6":
        hero = d6_combatants.build_hero(name, keen=family.form, mode=family.form, range=120)
    else:
        hero = roc_combatants.build_hero(name=name)
    return evolve(hero, loadout=evolve(hero.loadout, **{f"{family.form}_family": family}))


class FamilyFight(FightFixture):
    """Heroes `A` and `B` have `family_id`, and `A` is entity 0. The foe `a` is `target` and has `traits`."""

    def __init__(self, rules, family_id, map_text, traits=None):
        build_foe = partial(
            d6_combatants.build_grimm if rules == "d6" else roc_combatants.build_foe, health=FOE_HEALTH
        )
        letters = sorted(set(map_text) & set("ABabc"))
        combatants = {
            letter: build_armed_hero(rules, family_id, letter * 2)
            if letter.isupper()
            else build_foe(name=letter * 2, traits=traits if letter == "a" else None)
            for letter in letters
        }
        super().__init__(rules, map_text, combatants)
        self.rules, self.target = rules, letters.index("a")
        self.form = load_builtin_library().families[family_id].form

    def build_attack(self, **options):
        if self.rules == "d6":
            return d6_attack.AttackAction(0, self.target, **options)
        return roc_attack.AttackAction(0, self.target, self.form, **options)

    def land_hit(self):
        """Hit `target` with no tier pick, and return the damage above that of a form with no family."""
        self.apply_action(self.build_attack(), dice=(6, 4) if self.rules == "d6" else (5, 6, 4))
        return self.get_health_lost(self.target) - (7 if (self.rules, self.form) == ("roc", "melee") else 4)

    def get_health_lost(self, entity_id):
        return FOE_HEALTH - self.fight.health[entity_id]

    def get_column(self, entity_id):
        return decode_square(self.fight.at[entity_id])[0]


@both_rulesets
@pytest.mark.parametrize(
    ("family_id", "map_text", "traits", "expected_bonus"),
    [
        ("shotgun", "A.a", None, 2),
        ("shotgun", "A..a", None, 0),
        ("sniper-rifle", "A...........a", None, 1),
        ("sniper-rifle", "A......a", None, 0),
        ("daggers", "Aa..b", None, 2),
        ("daggers", "Aa.b", None, 0),
        ("hammer", "Aa", {"armoured": 1}, 2),
        ("hammer", "Aa", None, 0),
        ("sword", "Aa", None, 2),
        ("rifle", "A...a", None, 0),
        ("bow", "A...a", {"flying": 1}, 2),
        ("bow", "A...a", None, 0),
    ],
)
def test_damage_bonus_needs_its_condition(rules, family_id, map_text, traits, expected_bonus):
    fixture = FamilyFight(rules, family_id, map_text, traits)
    preview = fixture.build_attack().build_preview(fixture.fight)
    assert ("damage" in preview.detail) == bool(expected_bonus)
    assert fixture.land_hit() == expected_bonus


@both_rulesets
def test_sword_and_rifle_read_the_intent(rules):
    sword = FamilyFight(rules, "sword", "AaB")
    sword.fight.intents[sword.target] = Intent(0, 1)
    assert sword.land_hit() == 0
    rifle = FamilyFight(rules, "rifle", "A...a")
    rifle.fight.intents[rifle.target] = Intent(1, 0)
    assert "rifle: +1 damage" in rifle.build_attack().build_preview(rifle.fight).detail


@both_rulesets
@pytest.mark.parametrize(
    ("family_id", "map_text", "penalty_name", "approach_column"),
    [("shotgun", "A......a", "long shot", 1), ("sniper-rifle", ".A....a", "too close", 0)],
)
def test_range_penalty_is_measured_from_the_approach_square(
    rules, family_id, map_text, penalty_name, approach_column
):
    fixture = FamilyFight(rules, family_id, map_text)
    penalized = fixture.build_attack().build_roll(fixture.fight)
    moved = fixture.build_attack(approach_square=encode_square(approach_column, 0)).build_roll(fixture.fight)
    assert (penalized.modifiers[-1].name, moved.bonus - penalized.bonus) == (penalty_name, 2)


@both_rulesets
@pytest.mark.parametrize(("map_text", "expected_column"), [("A......a", 1), ("A~~~~~~a", None)])
def test_attack_row_moves_into_range_if_it_can(rules, map_text, expected_column):
    fixture = FamilyFight(rules, "shotgun", map_text)
    item = next(item for item in menu_for(fixture.fight, 0, fixture.target).options if item.key == "a")
    assert item.action.approach_square == expected_column
    assert item.odds == item.action.build_roll(fixture.fight).chance


def test_attack_row_does_not_move_into_reach_of_another_foe():
    fixture = FamilyFight("d6", "shotgun", "A......ab")
    item = next(item for item in menu_for(fixture.fight, 0, fixture.target).options if item.key == "a")
    assert item.action.approach_square is None


@both_rulesets
def test_polearm_avoids_spines_from_ten_feet(rules):
    distant = FamilyFight(rules, "polearm", "A..a")
    assert distant.get_action_error(distant.build_attack()) == "out of reach"
    for map_text, expected_loss in (("A.a", 0), ("Aa", 2)):
        fixture = FamilyFight(rules, "polearm", map_text, {"spined": 2})
        fixture.land_hit()
        assert fixture.fight.limits[0].aura - fixture.fight.aura[0] == expected_loss


@both_rulesets
@pytest.mark.parametrize(
    ("family_id", "map_text", "traits", "expected_columns"),
    [
        ("gauntlet", "Aa....", None, (2, 3)),
        ("gauntlet", "Aa.#..", None, (1, 2)),
        ("gauntlet", "Aa....", {"steady": 1}, (0, 1)),
        ("whip", "A..a", None, (0, 1)),
        ("harpoon", "A.....a", None, (0, 3)),
    ],
)
def test_hit_moves_the_target(rules, family_id, map_text, traits, expected_columns):
    fixture = FamilyFight(rules, family_id, map_text, traits)
    fixture.land_hit()
    assert (fixture.get_column(0), fixture.get_column(1)) == expected_columns


@both_rulesets
@pytest.mark.parametrize(
    ("family_id", "map_text", "expected_losses"),
    [("scythe", "bAac", (3, 0)), ("pistols", "c.bA.....a", (2, 0)), ("launcher", "A..bac", (2, 2))],
)
def test_splash_damages_the_previewed_foes(rules, family_id, map_text, expected_losses):
    fixture = FamilyFight(rules, family_id, map_text)
    squares = fixture.build_attack().build_preview(fixture.fight).squares
    fixture.land_hit()
    assert (fixture.get_health_lost(2), fixture.get_health_lost(3)) == expected_losses
    assert squares == sum(1 << fixture.fight.at[foe] for foe in (2, 3) if fixture.get_health_lost(foe))


@both_rulesets
def test_launcher_damages_the_ally_that_it_warns_of(rules):
    fixture = FamilyFight(rules, "launcher", "A...aB")
    assert fixture.build_attack().build_preview(fixture.fight).warning == "The blast also hits BB."
    fixture.land_hit()
    assert fixture.fight.limits[1].aura - fixture.fight.aura[1] == 2


@both_rulesets
@pytest.mark.parametrize(
    ("family_id", "status", "amount"),
    [("shield", "shielded", 2), ("cannon", "swift", 15), ("greaves", "swift", 15)],
)
def test_effect_on_the_user_needs_no_hit(rules, family_id, status, amount):
    fixture = FamilyFight(rules, family_id, "Aa")
    fixture.apply_action(fixture.build_attack(), dice=(1,) if rules == "d6" else (1, 2))
    assert (fixture.get_health_lost(1), fixture.fight.get_status_amount(0, status)) == (0, amount)


def test_combo_lands_every_hit_before_any_push():
    fixture = FamilyFight("d6", "gauntlet", "Aa.....\nB......")
    lead = fixture.build_attack()
    fixture.apply_action(combo.build_combo(lead, combo.list_combo_partner_attacks(fixture.fight, lead)))
    events = fixture.apply_action(combo.JoinComboAction(1), dice=(6, 6, 4, 4))
    event_types = [type(event) for event in events if isinstance(event, DamageEvent | MoveEvent)]
    assert event_types[:3] == [DamageEvent, DamageEvent, MoveEvent]


@both_rulesets
def test_tactician_steps_back_to_snipe(rules):
    fixture = FamilyFight(rules, "sniper-rifle", "." * 12 + "A...#\n" + "." * 16 + "a", {"flying": 1})
    fight = fixture.fight
    fight.intents.clear()
    idea = PolicyDispatcher(fight, 0).choose_idea("tactician", fight, fight.question)
    assert all(modifier.name != "too close" for modifier in idea.action.build_roll(fight).modifiers)


def test_every_ready_and_generated_weapon_has_both_families():
    library = load_builtin_library()
    hero_ids = [hero_id for team in library.teams.values() if not team.rivals for hero_id in team.members]
    weapons = [
        *(library.heroes[hero_id].weapon for hero_id in hero_ids),
        *library.creation["built-in"].weapons,
    ]
    used_ids = {family_id for weapon in weapons for family_id in (weapon.melee_family, weapon.ranged_family)}
    assert used_ids == set(library.families)
