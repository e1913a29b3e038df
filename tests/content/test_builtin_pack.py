"""The built-in pack: its coverage, its validity under both rulesets, and fights that reach an outcome."""

import re
from collections import Counter
from copy import copy
from pathlib import Path
from typing import get_args

import pytest
from attrs import evolve

import engine
from content.factories import combatants
from content.library import load_builtin_library
from engine.d6.stats import BUILTIN_DUST_KINDS
from engine.grid.bitboard import get_distance, get_radius_mask, iterate_squares
from engine.grid.large_footprint_terrain import build_giant_terrain
from engine.grid.pathfinding import flood_fill
from engine.grid.terrain import build_terrain
from engine.model.components import RemarkTrigger
from engine.model.scenario import ObjectiveKind
from engine.model.statuses import TRAITS
from engine.roc.stats import Specialization
from engine.setup.encounter import Encounter, FoeWave
from engine.setup.skirmish_config import SkirmishConfig
from tests.support.skirmish_playback import play_skirmish

LIBRARY = load_builtin_library()
PREMADE_TEAM_IDS = [name for name, team in LIBRARY.teams.items() if not team.rivals]
PREMADE_HEROES = [
    LIBRARY.heroes[member] for name in PREMADE_TEAM_IDS for member in LIBRARY.teams[name].members
]
ARENA_MAP_IDS = [name for name, entry in LIBRARY.maps.items() if entry.arena]
FIELD_MAP_IDS = [name for name in LIBRARY.maps if name not in ARENA_MAP_IDS]
D6_RULES = """
    teams attributes faunus leader roll aura weapon semblance semblance.absorb semblance.disarm
    semblance.extra-attack semblance.expose semblance.mobility initiative actions move move.aura leap
    leap.aura attack transform combo heal aura-break incapacitate stabilize death rest dust.carry dust.load
    dust.spend dust.fire dust.ice dust.wind dust.electricity dust.gravity dust.hard-light milestone growth
    npc grimm budget
"""
both_rulesets = pytest.mark.parametrize("rules", ["d6", "roc"])


def list_squares(name, symbol):
    return list(iterate_squares(combatants.build_board(LIBRARY, name).get_map_symbol_mask(symbol)))


def build_map_terrain(name):
    return build_terrain(
        combatants.build_board(LIBRARY, name), combatants.build_map_props(LIBRARY, name, "d6")
    )


# Foes


@pytest.mark.parametrize(("kind", "min_count"), [("grimm", 18), ("machine", 4), ("criminal", 4)])
def test_each_foe_kind_has_the_required_variety(kind, min_count):
    species = [
        combatants.build_foe_species(LIBRARY, name, "d6")
        for name, foe in LIBRARY.foes.items()
        if foe.kind == kind
    ]
    assert len(species) >= min_count
    assert {"minion", "boss"} <= {entry.rank for entry in species}
    assert any(entry.has_windup for entry in species if entry.rank != "boss")


def test_every_boss_is_fully_specified():
    bosses = [foe for foe in LIBRARY.foes.values() if foe.rank == "boss"]
    assert sum(boss.kind == "grimm" for boss in bosses) >= 4
    for boss in bosses:
        assert boss.phases, boss.name
        assert boss.escorts, boss.name
        assert len(boss.parts) >= 2, boss.name
        part_abilities = [ability for part in boss.parts for ability in part.abilities]
        assert any(ability.windup for ability in part_abilities), boss.name
        sources = (*boss.phases, *boss.abilities, *boss.parts, *part_abilities)
        effects = [effect for source in sources for effect in source.effects]
        assert sum(effect.amount.flat for effect in effects if effect.verb == "summon") == len(boss.calls), (
            boss.name
        )


def test_every_trait_is_on_some_foe():
    innate_traits = {trait for foe in LIBRARY.foes.values() for trait in foe.traits}
    phase_traits = {
        effect.status for foe in LIBRARY.foes.values() for phase in foe.phases for effect in phase.effects
    }
    assert innate_traits | phase_traits >= TRAITS


@both_rulesets
def test_foe_text_fits_the_status_panel(rules):
    for name, entry in LIBRARY.foes.items():
        abilities = combatants.build_foe(LIBRARY, name, rules).monster.abilities
        assert len(entry.name) <= 12, name
        assert len(entry.mark) == 1, name
        assert entry.about, name
        assert all(len(ability.name) <= 8 for ability in abilities), name


@both_rulesets
def test_only_a_foes_basic_attack_is_always_available(rules):
    for name, entry in LIBRARY.foes.items():
        basic_attack, *others = combatants.build_foe(LIBRARY, name, rules).monster.abilities
        assert basic_attack.damage, name
        assert (basic_attack.every, basic_attack.windup, basic_attack.phase) == (0, False, 0), name
        assert all(
            (ability.every or ability.trigger) and ability.phase <= len(entry.phases) for ability in others
        ), name


def test_each_rank_costs_its_share_of_the_written_budget():
    shares = {"minion": (1, 2.5), "regular": (2.5, 5), "elite": (5, 7), "boss": (12, 16)}
    for name, entry in LIBRARY.foes.items():
        low, high = shares[entry.rank]
        assert (
            low
            <= sum(
                map(
                    LIBRARY.rules["d6"].get_foe_budget_cost,
                    combatants.build_foe_species(LIBRARY, name, "d6").combatants,
                )
            )
            <= high
        ), name


@both_rulesets
@pytest.mark.parametrize("name", LIBRARY.foes)
def test_a_fight_against_each_foe_does_not_draw(name, rules):
    library = evolve(LIBRARY, encounters=copy(LIBRARY.encounters))
    library.encounters["trial"] = Encounter("Trial", foes=(FoeWave(name),))
    seed = list(LIBRARY.foes).index(name)
    assert play_skirmish(library, SkirmishConfig(rules, seed, "trial")).outcome.result != "Draw"


# Heroes


@both_rulesets
@pytest.mark.parametrize("name", LIBRARY.teams)
def test_teams_are_legal(name, rules):
    team = combatants.build_team(LIBRARY, name, rules)
    assert len(team) == 4
    assert LIBRARY.rules[rules].list_character_creation_errors(team) == []
    assert "".join(hero.profile.name[0] for hero in team) == LIBRARY.teams[name].name


@both_rulesets
@pytest.mark.parametrize("name", ["courier", "surveyor", "farmhand"])
def test_bystanders_are_legal(name, rules):
    assert (
        LIBRARY.rules[rules].list_character_creation_errors([combatants.build_hero(LIBRARY, name, rules)])
        == []
    )


def test_minimum_team_counts():
    assert len(PREMADE_TEAM_IDS) >= 3
    assert len(LIBRARY.teams) - len(PREMADE_TEAM_IDS) >= 2


def list_team_heroes():
    return [LIBRARY.heroes[member] for team in LIBRARY.teams.values() for member in team.members]


def test_heroes_have_unique_identifiers():
    heroes = list_team_heroes()
    assert len({hero.mark for hero in heroes}) == len({hero.name for hero in heroes}) == len(heroes)


def test_hero_text_fits_the_status_panel():
    for hero in list_team_heroes():
        assert len(hero.name) <= 8
        assert max(len(hero.weapon.melee), len(hero.weapon.ranged)) <= 9, hero.name
        assert max(len(hero.semblance.weak_name), len(hero.semblance.strong_name)) <= 12, hero.name


def test_heroes_have_complete_story_text():
    for hero in list_team_heroes():
        assert hero.about, hero.name
        assert hero.desire, hero.name
        assert len(hero.voice) >= 5, hero.name
        assert set(LIBRARY.temperaments[hero.temperament].remarks) == set(get_args(RemarkTrigger)), hero.name


def test_the_premade_teams_cover_every_character_option():
    assert {kind for hero in PREMADE_HEROES for kind in hero.d6.loaded} == set(BUILTIN_DUST_KINDS)
    sheets = [hero.roc for hero in PREMADE_HEROES]
    assert {element for sheet in sheets for element in sheet.dust[:2]} == set(
        load_builtin_library().rules["roc"].dust_kinds
    )
    assert {specialization for sheet in sheets for specialization in sheet.specializations} == set(
        get_args(Specialization)
    )
    assert len({style for sheet in sheets for style in (sheet.melee, sheet.ranged)}) == 6
    effect_ids = {
        effect for hero in PREMADE_HEROES for effect in (hero.semblance.weak, hero.semblance.strong)
    }
    assert len(effect_ids) >= 15


def test_premade_dust_loadouts_are_within_limits():
    for hero in PREMADE_HEROES:
        loaded = Counter(hero.d6.loaded)
        assert 2 <= loaded.total() <= 3, hero.name
        assert loaded["fire"] <= 1, hero.name
        assert 1 <= sum(hero.d6.carried.values()) <= 2, hero.name


@pytest.mark.parametrize("name", LIBRARY.effects)
def test_a_rule_of_cool_semblance_is_a_check_not_an_attack(name):
    weak, strong = (
        combatants.build_ability(size, "roc")
        for size in (LIBRARY.effects[name].weak, LIBRARY.effects[name].strong)
    )
    assert 10 <= weak.difficulty < strong.difficulty
    for ability in (weak, strong):
        assert ability.effects
        assert not ability.damage
        assert not {effect.verb for effect in ability.effects} & {"deal", "strike", "puppet"}


# Maps


def test_the_maps_have_the_required_variety():
    boards = [combatants.build_board(LIBRARY, name) for name in FIELD_MAP_IDS]
    assert len(boards) >= 12
    assert len(ARENA_MAP_IDS) >= 2
    assert sum(board.width > 22 and board.height > 11 for board in boards) >= 3
    placed = {prop.name for name in LIBRARY.maps for prop in combatants.build_map_props(LIBRARY, name, "d6")}
    assert placed == {entry.name for entry in LIBRARY.scenery.values()}


@pytest.mark.parametrize("name", LIBRARY.maps)
def test_every_square_is_reachable_without_a_leap(name):
    terrain, start = build_map_terrain(name), list_squares(name, "@")[0]
    assert flood_fill(terrain, start, 0, 500, 0)[-1] == terrain.floor
    assert len(list_squares(name, "@")) >= 8
    assert len(list_squares(name, "x")) >= 8


@pytest.mark.parametrize("name", FIELD_MAP_IDS)
def test_a_field_map_supports_every_objective(name):
    assert len(list_squares(name, "E")) >= 4
    assert len(list_squares(name, "W")) == 1
    assert list_squares(name, "y")


@pytest.mark.parametrize("name", FIELD_MAP_IDS)
def test_a_field_map_starts_with_a_foe_in_sight(name):
    for start in list_squares(name, "@"):
        assert any(
            get_distance(start, foe_square) <= 12
            and build_map_terrain(name).has_line_of_sight(start, foe_square, 0)
            for foe_square in list_squares(name, "x")
        )


@pytest.mark.parametrize("name", ARENA_MAP_IDS)
def test_an_arena_starts_the_teams_far_apart_and_out_of_sight(name):
    for team_square in list_squares(name, "@"):
        for foe_square in list_squares(name, "x"):
            assert get_distance(team_square, foe_square) >= 20
            assert not build_map_terrain(name).has_line_of_sight(team_square, foe_square, 0)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("name", LIBRARY.maps)
def test_a_giant_fits_near_each_foe_start(name, size):
    terrain = build_giant_terrain(build_map_terrain(name), size)
    anchors = terrain.standing & terrain.masks_by_height[0]
    assert all(anchors & get_radius_mask(square, size) for square in list_squares(name, "x"))


# Encounters


def test_the_encounters_cover_every_objective_and_boss():
    entries = LIBRARY.encounters.values()
    assert {entry.objective for entry in entries} == set(get_args(ObjectiveKind))
    bosses = {name for name, foe in LIBRARY.foes.items() if foe.rank == "boss"}
    unique_bosses = {name for name in bosses if LIBRARY.foes[name].unique}
    assert bosses - unique_bosses <= {wave.id for entry in entries for wave in entry.foes}
    assert unique_bosses <= {nemesis.foe for nemesis in LIBRARY.nemeses.values()}
    assert {party.camp for entry in entries for party in entry.teams} == {0, 1, 2}


@both_rulesets
@pytest.mark.parametrize("name", LIBRARY.encounters)
def test_no_encounter_ends_in_a_draw(name, rules):
    assert play_skirmish(LIBRARY, SkirmishConfig(rules, seed=1, encounter=name)).outcome.result != "Draw"


# The rulebook


def test_every_test_chamber_rule_has_a_page_with_the_written_rule():
    pages = {name: page for name, page in LIBRARY.rulebook.items() if name.startswith("d6.")}
    assert set(pages) == {f"d6.{name}" for name in D6_RULES.split()}
    assert all(page.written and not page.game for page in pages.values())


def test_every_house_rule_that_the_engine_names_has_a_page():
    source = "".join(file.read_text("utf-8") for file in Path(engine.__file__).parent.rglob("*.py"))
    pages = {name: page for name, page in LIBRARY.rulebook.items() if name.startswith("house.")}
    assert set(re.findall(r'"(house\.[a-z.-]+)"', source)) <= set(pages)
    assert all(page.house and not page.written for page in pages.values())
