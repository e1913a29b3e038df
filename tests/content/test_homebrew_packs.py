"""Homebrew packs: overrides, reported errors, and that every pack that loads is playable."""

import re
import tomllib
from copy import deepcopy
from pathlib import Path
from random import Random
from typing import get_args

import pytest
import tomlkit
from attrs import fields, has

import content
from content.factories.skirmish import build_skirmish_scenario
from content.library import REGION_TABLES, ContentError, ContentSources, load_builtin_library
from content.loading import packs
from engine.dice.amount import Amount
from engine.setup.skirmish_config import SkirmishConfig
from tests.support.skirmish_playback import play_skirmish

CONTENT_DIRECTORY = Path(content.__file__).parent
TEMPLATE = (CONTENT_DIRECTORY / "template" / "example.toml").read_text("utf-8")
MANUAL = (CONTENT_DIRECTORY.parent / "docs" / "homebrew.md").read_text("utf-8")
EXAMPLES = "\n".join(re.findall(r"```toml\n(.*?)```", MANUAL, re.S))
MAP_TEMPLATE = '[maps.m]\nname = "M"\nrows = """\n{}\n"""\n'


@pytest.fixture
def load_pack(tmp_path):
    def load_pack(text):
        (tmp_path / "pack.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return packs.apply_pack(load_builtin_library(), tmp_path)

    return load_pack


def get_valid_library(load_result):
    assert load_result.problems == []
    return load_result.library


def test_the_builtin_pack_is_valid():
    assert list(map(str, packs.apply_pack(load_builtin_library(), CONTENT_DIRECTORY / "pack").problems)) == []


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_the_manuals_examples_are_playable(load_pack, rules):
    library = get_valid_library(load_pack(EXAMPLES))
    assert play_skirmish(library, SkirmishConfig(rules, seed=1, encounter="windfall", team="moss")).outcome
    assert library.foes["frost-wolf"].traits == {"armoured": 1}
    assert library.rules["roc"].config.dust["fire"].crystal.per_die == 2


def test_the_manual_names_every_field():
    def iter_field_names(field_type):
        for child in get_args(field_type):
            yield from iter_field_names(child)
        if isinstance(field_type, type) and has(field_type) and field_type is not Amount:
            for field in fields(field_type):
                yield field.name
                yield from iter_field_names(field.type)

    library = load_builtin_library()
    campaign_tables = (
        "campaigns",
        "acts",
        "arcs",
        "lines",
        "contracts",
        "techniques",
        "perks",
        "projects",
        "creation",
        "careers",
        *REGION_TABLES,
    )
    entry_types = {
        library.get_entry_type(table, name)
        for table, name in library.raw_entries
        if table not in campaign_tables
    }
    assert {
        name
        for field_type in entry_types
        for name in iter_field_names(field_type)
        if f"`{name}" not in MANUAL
    } == set()


def test_an_override_changes_only_what_it_names(load_pack):
    before = load_builtin_library().foes["beowolf"]
    after = get_valid_library(
        load_pack('[foes.Beowolf]\nd6.health = 77\nabilities.claw.d6.damage = "2D6 + 1"')
    ).foes["beowolf"]
    assert (after.d6.health, after.abilities[0].d6.damage) == (77, Amount(2, 1))
    assert (after.roc, after.d6.power, after.abilities[0].roc) == (
        before.roc,
        before.d6.power,
        before.abilities[0].roc,
    )
    assert load_builtin_library().foes["beowolf"] is before


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_a_named_encounter_plays_its_foes_as_written(load_pack, rules):
    library = packs.apply_override(
        get_valid_library(load_pack(TEMPLATE)), "foes.mirehound.health", "123", ruleset_id=rules
    )
    library = packs.apply_override(library, "foes.mirehound.abilities.bite.damage", "9", ruleset_id=rules)
    # The row for standard at level 1 is the baseline of an authored encounter, whatever its values.
    library = packs.apply_override(
        library, f"rules.{rules}.grades.standard.0.damage", "0.7", ruleset_id=rules
    )
    foe = (
        build_skirmish_scenario(library, SkirmishConfig(rules, seed=1, encounter="example"))
        .participants[4]
        .combatant
    )
    assert foe.stats == getattr(library.foes["mirehound"], rules)
    assert (foe.stats.health, foe.monster.abilities[0].damage) == (123, Amount(0, 9))


def test_formatting_differences_do_not_change_a_pack(load_pack):
    clean = get_valid_library(load_pack(TEMPLATE))
    messy = TEMPLATE.replace("foes.mirehound", "Foes.MireHound").replace('"beowolf"', '" Beowolf"')
    messy = messy.replace('"1d6+1"', '"1D6 + 1"').replace('"dodge"', '"Dodge"').replace('"elite"', '"ELITE"')
    messy = messy.replace("name = ", "name =\xa0").replace("Drowned Mill", "Drowned\xa0Mill")
    reformatted = get_valid_library(
        load_pack(b"\xef\xbb\xbf" + messy.replace("\n.@@", "\n\t.@@").replace("\n", "\r\n").encode())
    )
    assert build_skirmish_scenario(
        reformatted, SkirmishConfig("roc", seed=1, encounter="example")
    ) == build_skirmish_scenario(clean, SkirmishConfig("roc", seed=1, encounter="example"))


def test_all_problems_are_reported_without_cascading_errors(load_pack):
    text = (
        TEMPLATE.replace("power = 3", "powr = 3")
        .replace('"1d6+1"', '"2d"')
        .replace("speed = 16", 'speed = "16"')
    )
    text = text.replace('"beowolf"', '"beowulf"').replace(
        "#W.#.E\n.@@...T........x", "#W.#.E\n.@@...T........#"
    )
    problems = load_pack(text.replace("#W.#.E\n.@@...T........#...", "#W.#.E\n.@@...T........####")).problems
    assert {problem.key for problem in problems} == {
        "foes.mirehound.d6.powr",
        "foes.mirehound.roc.speed",
        "foes.mirehound.abilities[0].d6.damage",
        "encounters.example.foes[1].id",
        "maps.drowned-mill.rows",
    }
    report = "\n".join(map(str, problems))
    assert all(
        word in report for word in ("pack.toml", "mean power", "mean beowolf", "like 2d6", "unreachable")
    )


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[foe.x]\nname = 'X'", "did you mean foes"),
        ("[foes]\nname = 'X'", "belongs to no entry"),
        ("[foes.x]\nname = 'X'", "foes.x.abilities: it is missing"),
        ("[foes.ursa]\nd6.health = 0", "from 1 to 9,999"),
        ("[foes.ursa]\nd6.health = 3.5", "a whole number"),
        ("[foes.ursa]\nd6.health = true", "a whole number"),
        ("[foes.ursa]\nabilities = []", "give it 1 to 8"),
        ("[foes.ursa]\nsize = 4", "from 1 to 3"),
        ("[foes.ursa]\nparts = [{ name = 'a', health_percent = 0 }]", "from 1 to 200"),
        ("[foes.ursa]\nparts = [{ name = 'a', health_percent = 9, behind = 'b' }]", "no earlier part"),
        ("[foes.ursa]\nparts = [{ name = 'a', health_percent = 9, square = 9 }]", "squares: lower it"),
        ("[foes.ursa]\nparts = [{ name = 'a', health_percent = 9, traits.flying = 1 }]", "only a whole foe"),
        ("[foes.ursa]\nname = '''Two\nlines'''", "one line"),
        ('[foes.ursa]\nname = "\\u001b[31m"', "control character"),
        ("[foes.beowolf.abilities.claw]\nd6.damage = '999999d6'", "too large"),
        ("[foes.beowolf.abilities.claw]\nd6.damage = 2d6", "in straight quotes"),
        ("[foes.beowolf.abilities.claw]\ndamage = 9", "never used"),
        ("[foes.beowolf.abilities.clow]\nreach = 9", "did you mean claw"),
        ("[foes.beowolf.abilities.claw]\nd6.roll = 'luck'", "unknown d6 roll"),
        ("[foes.beowolf.abilities.claw]\nroc.roll = 'power'", "unknown roc roll"),
        ("[foes.beowolf.abilities.claw]\neffects = [{ verb = 'status' }]", "name a status"),
        ("[effects.extra-attack.weak]\ntarget = 'ally'", "for foes only"),
        ("[foes.beowolf]\ncalls = ['creep']", "both or neither"),
        ("[foes.ursa]\nescorts = ['queen-lancer']", "nobody answers a follower"),
        ("[foes.beowolf.abilities.claw]\neffects = [{ verb = 'status', status = 'shielded' }]", "a size"),
        ("[effects.absorb.weak]\nwindup = true", "only a foe's ability"),
        ("[techniques.one-two]\neffects = [{ verb = 'summon', amount = 1 }]", "only a foe has anyone"),
        ("[scenery.pillar.use]\nradius = 0", "it catches nobody"),
        ("[foes.a]\nlike = 'b'\n[foes.b]\nlike = 'a'", "circular"),
        ("[foes.a]\nlike = 'ursa'\n[foes.A]\nlike = 'ursa'", "given twice"),
        ("[heroes.sable.d6]\npower = 3", "one each"),
        ("[heroes.alder]\nlike = 'sable'", "in it twice"),
        ("[heroes.alder]\nlike = 'sable'\nname = 'Alder'", "zeros must differ"),
        (
            "[encounters.x]\nname = 'X'\nfoes = [{ id = 'creep', count = 100 }, { id = 'ursa', count = 40 }]",
            "120",
        ),
        ("[encounters.first-blood]\nrounds = 3", "counts no rounds"),
        ("[rules.d20]\naura = 3", "unknown ruleset"),
        ("[rules.d6]\nfall = 0", "out of range"),
        ("[rules.roc]\nreplace = true", "unknown key"),
        ("[rules.roc.styles]\nelegent = ['strength', 'agility']", "did you mean elegant"),
        (
            "[contracts.x]\nname = 'X'\nfoes = [{ id = 'creep', count = 99 }, { id = 'ursa', count = 40 }]",
            "120",
        ),
        ("[creation.x]\nfaunus = [{ trait = 'tail', suits = 'luck' }]", "unknown d6 attribute"),
        ("[maps.emerald-ridge]\nscenery.P = ''", "it is empty"),
        ("[rules.roc.tiers]\ncritical = 50", "always open"),
        ("[acts.x]\nname = 'X'", "no campaign plays it"),
        (MAP_TEMPLATE.format("@...#...x\n" * 4), "the foes' start (x) at row 1, column 9 is unreachable"),
        (MAP_TEMPLATE.format("@.......x\n" * 64), "1 to 63"),
        (MAP_TEMPLATE.format("@.......x\n@..x"), "row 2 has 4 squares"),
        (
            MAP_TEMPLATE.format("@.......x\n" * 4) + "[encounters.x]\nname='X'\nmap='m'\nobjective='escape'",
            "draw an E",
        ),
        pytest.param("a = " + "[" * 5000, "nests more than", id="nesting"),
        pytest.param("a." * 5000 + "a = 1", "dots", id="dots"),
        pytest.param("#" * 2_000_000, "larger than 1 MB", id="size"),
        pytest.param(TEMPLATE.encode("utf-16"), "UTF-8", id="utf-16"),
    ],
)
def test_an_invalid_pack_reports_its_cause(load_pack, text, expected_message):
    assert expected_message in "\n".join(map(str, load_pack(text).problems))


def test_a_result_without_a_target_is_reported(load_pack):
    scene = (
        "title = 'T'\ntext = 'T'\napproaches = [{ label = 'a', success = {} }, { label = 'b', success = {} }]"
    )
    act = "[acts.a]\nname = 'A'\nmissions.m = { name = 'M', place = 'P', about = 'A', start = 's' }"
    text = f"[campaigns.c]\nname = 'C'\nabout = 'C'\nacts = ['a']\n{act}\n[acts.a.scenes.s]\n{scene}"
    assert "acts.a.scenes.s.approaches[0].success: it leads nowhere" in "\n".join(
        map(str, load_pack(text).problems)
    )


def test_only_the_invalid_pack_is_skipped(tmp_path):
    (tmp_path / "packs").mkdir()
    (tmp_path / "packs" / "a.toml").write_text("[foes.ursa]\nd6.health = 999\n[foes.creep]\nhelth = 1")
    (tmp_path / "packs" / "b.toml").write_text(TEMPLATE)
    library = packs.load_library(ContentSources(tmp_path), strict=True)
    assert "example" in library.encounters
    assert library.foes["ursa"] == load_builtin_library().foes["ursa"]
    assert ["a.toml" in error_message for error_message in library.skipped_pack_messages] == [True]
    with pytest.raises(ContentError, match="helth"):
        packs.load_library(ContentSources(None, (tmp_path / "packs" / "a.toml",)), strict=True)


def test_a_new_team_changes_no_seeds_fight(load_pack):
    library = get_valid_library(load_pack("[teams.pair]\nname = 'SA'\nmembers = ['sable', 'alder']"))
    for seed in range(12):
        assert build_skirmish_scenario(library, SkirmishConfig(seed=seed)) == build_skirmish_scenario(
            load_builtin_library(), SkirmishConfig(seed=seed)
        )


NUMBER_VALUES = (0, 1, 2, 5, 10, 20, 50, 99, 320, 999, -1, -10, 10**12, 0.1, float("nan"))
STRING_VALUES = (
    "",
    "self",
    "ally",
    "swap",
    "strike",
    "summon",
    "pull",
    "puppet",
    "flying",
    "hidden",
    "50d6",
    "1d6-3",
)
OTHER_VALUES = (
    True,
    False,
    [],
    {},
    [[]],
    "creep",
    "stunned",
    "user",
    "fight",
    "bout",
    "escape",
    "a\nb",
    "{x}",
)


def generate_mutated_pack(rng):
    """Return the manual's example pack, sometimes with the rules tables, with 1 to 3 values mutated."""
    tables = tomllib.loads(EXAMPLES)
    if rng.random() < 0.5:
        tables["rules"] = {
            name: deepcopy(load_builtin_library().raw_entries["rules", name]) for name in ("d6", "roc")
        }
    for _ in range(rng.randint(1, 3)):
        container, key = tables, rng.choice(list(tables))
        while isinstance(child := container[key], dict | list) and child and rng.random() < 0.97:
            container, key = child, rng.choice(list(child) if isinstance(child, dict) else range(len(child)))
        same_type_values = (
            NUMBER_VALUES if type(container[key]) in (int, float) else STRING_VALUES + OTHER_VALUES
        )
        container[key] = deepcopy(
            rng.choice(same_type_values if rng.random() < 0.9 else NUMBER_VALUES + OTHER_VALUES)
        )
    return tomlkit.dumps(tables)


@pytest.mark.parametrize("seed", range(24))
def test_a_mutated_pack_is_rejected_or_playable(load_pack, seed):
    load_result = load_pack(generate_mutated_pack(Random(seed)))
    assert all(problem.file and problem.message for problem in load_result.problems)
    for rules in () if load_result.problems else ("d6", "roc"):
        config = SkirmishConfig(rules, seed, "windfall", team="moss")
        assert play_skirmish(load_result.library, config, ("random", "tactician")[seed % 2]).outcome


TAR_DUST_HERO = '[heroes.sable]\nd6.loaded = { replace = true, Tar = 6 }\nroc.dust = ["TAR"]'


@pytest.mark.parametrize(("rules", "name"), [("d6", "tar Dust"), ("roc", "Tar Dust")])
def test_the_tactician_uses_a_packs_dust(load_pack, rules, name):
    library, events = get_valid_library(load_pack(f"{EXAMPLES}\n{TAR_DUST_HERO}")), []
    for seed in range(6):
        play_skirmish(library, SkirmishConfig(rules, seed, difficulty="hard", team="sage"), events=events)
    assert name in str(events)


def test_undefined_dust_is_rejected(load_pack):
    assert [problem.key for problem in load_pack(TAR_DUST_HERO).problems] == [
        "heroes.sable.d6",
        "heroes.sable.roc",
    ]
    with pytest.raises(ContentError, match="did you mean fire"):
        packs.apply_override(load_builtin_library(), "heroes.sable.roc.dust", '["fier"]')


def test_a_saved_team_may_reference_an_explicit_pack(tmp_path):
    (tmp_path / "teams").mkdir()
    (tmp_path / "teams" / "mine.toml").write_text(TAR_DUST_HERO)
    (tmp_path / "tar.toml").write_text(EXAMPLES)
    assert "unknown Dust 'tar'" in packs.load_library(ContentSources(tmp_path)).skipped_pack_messages[0]
    library = packs.load_library(ContentSources(tmp_path, (tmp_path / "tar.toml",)), strict=True)
    assert (library.skipped_pack_messages, library.heroes["sable"].roc.dust) == ((), ("tar",))


@pytest.mark.parametrize(
    ("key", "expected_message"),
    [
        ("foes.ursa.helth", "foes.ursa.d6.helth: unknown key 'helth': did you mean health"),
        ("foes.ursa.health", "foes.ursa.d6.health: expected a whole number"),
        ("foes.ursa.rank", "foes.ursa.rank: unknown"),
    ],
)
def test_an_invalid_override_reports_the_closest_key_path(key, expected_message):
    with pytest.raises(ContentError, match=expected_message):
        packs.apply_override(load_builtin_library(), key, "zzz", ruleset_id="d6")
