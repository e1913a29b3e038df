"""One mistake gives one error, look-alike characters are read or named, and loading stays linear."""

from functools import partial
from pathlib import Path
from random import Random

import pytest

from content.factories import combatants
from content.library import Library, load_builtin_library
from content.loading import packs
from content.loading.overrides import parse_override_value
from content.loading.toml_reader import parse_toml
from engine.dice.amount import Amount
from engine.serialization.converter import format_unknown_name, join_first_items_and_count_rest
from tests.support.pack_mutation import load_mutated_entry

STORY = """
[campaigns.ferry]
name = "Ferry"
about = "A crossing."
acts = ["ferry"]
[acts.ferry]
name = "The Ferry"
missions.cross = { name = "Cross", place = "The river", about = "Get over.", start = "bank" }
endings.over = { title = "Over", text = "Dry land." }
[acts.ferry.scenes.bank]
title = "The Bank"
text = "Fog."
go = "deck"
approaches = [{ label = "Row", success.set = ["wet"] }, { label = "Wait", success.text = "It lifts." }]
[acts.ferry.fights.deck]
name = "On Deck"
go = "over"
finale = true
"""


def load_text(text):
    return packs.apply_pack_tables(load_builtin_library(), Path("p.toml"), parse_toml(text))


@pytest.mark.parametrize(
    ("old", "new", "expected_key"),
    [
        ('name = "On Deck"', "", "acts.ferry.fights.deck.name"),
        ('name = "On Deck"', 'encounter = "the-pakc"', "acts.ferry.fights.deck.encounter"),
        ('name = "On Deck"', 'encunter = "the-pack"', "acts.ferry.fights.deck.encunter"),
        ('name = "The Ferry"', "", "acts.ferry.name"),
        ('name = "Ferry"', "", "campaigns.ferry.name"),
        ('title = "The Bank"', "", "acts.ferry.scenes.bank.title"),
        ('title = "Over", ', "", "acts.ferry.endings.over.title"),
        ('label = "Row", ', "", "acts.ferry.scenes.bank.approaches[0].label"),
        ('go = "over"', "go = 3", "acts.ferry.fights.deck.go"),
        ('go = "deck"', 'go = "dekc"', "acts.ferry.scenes.bank.go"),
        ('start = "bank"', 'start = "bnak"', "acts.ferry.missions.cross.start"),
        ('acts = ["ferry"]', 'acts = ["fery"]', "campaigns.ferry.acts[0]"),
    ],
)
def test_one_mistake_in_a_story_gives_one_error(old, new, expected_key):
    assert [problem.key for problem in load_text(STORY.replace(old, new)).problems] == [expected_key]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[foes.boarbatsk]\nd6.health = 9", "did you mean boarbatusk"),
        ('[foes."urs\N{CYRILLIC SMALL LETTER A}"]\nd6.health = 9', "U+0430"),
        ('[foes.cub]\nlike = "usra"\n[foes.runt]\nlike = "cub"', "did you mean ursa"),
        ('[foes.ursa]\n"si\u200bze" = 2', "U+200B ZERO WIDTH SPACE"),
        ('[encounters."the\u2011pack"]\nrounds = 2', "U+2011 NON-BREAKING HYPHEN"),
        ('[foes.beowolf.abilities.claw]\nd6.damage = "2×d6"', "U+00D7 MULTIPLICATION SIGN"),
    ],
)
def test_a_misspelled_name_gives_one_error_with_its_cause(text, expected_message):
    (problem,) = load_text(text).problems
    assert expected_message in problem.message


@pytest.mark.parametrize("dash", "\u2010\u2011\u2013\u2014\u2212\uff0d")
def test_a_typeset_dash_is_read_in_dice_choices_and_ids(dash):
    result = load_text(
        f'[foes.cub]\nlike = "beowolf"\nabilities.claw.d6.damage = '
        f'"3d6\u2009{dash}\u20092"\n'
        f'[encounters.den]\nname = "Den"\nmap = "village{dash}square"\n'
        f'bonus = "no{dash}losses"\nabout = "a{dash}b"'
    )
    assert result.problems == []
    encounter = result.library.encounters["den"]
    assert result.library.foes["cub"].abilities[0].d6.damage == Amount(3, -2)
    assert (encounter.map, encounter.bonus, encounter.about) == ("village-square", "no-losses", f"a{dash}b")
    assert parse_override_value(f"{dash}1") == -1


def test_an_autocorrected_ellipsis_in_a_map_is_three_squares():
    library = load_text('[maps.m]\nname = "M"\nrows = """\n' + "@…….x\n" * 4 + '"""').library
    assert combatants.build_board(library, "m").rows == ("@.......x",) * 4


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("power = \u22121", "U+2212 MINUS SIGN, so replace it with '-'"),
        ("name = “Cub”", "U+201C LEFT DOUBLE QUOTATION MARK, so use straight quotes"),
        ('name = "Cub”\nsize = 1', "U+201D RIGHT DOUBLE QUOTATION MARK, so use straight quotes"),
        ("size\u200b = 1", "U+200B ZERO WIDTH SPACE, so delete it"),
    ],
)
def test_a_syntax_error_names_the_lookalike_character(line, expected_message):
    with pytest.raises(ValueError, match="line 2") as error:
        parse_toml(f"[foes.ursa]\n{line}")
    assert expected_message in str(error.value)


def test_no_list_is_cut_by_one():
    assert join_first_items_and_count_rest(["a", "b"], 1) == "a, b"
    assert join_first_items_and_count_rest(["a", "b", "c"], 1) == "a (and 2 more)"
    assert format_unknown_name("letter", "?", "abcdefghijklm").endswith("k, l, m")


def test_the_work_per_entry_does_not_grow_with_the_pack(monkeypatch):
    """Each copy of the library, and each catalog of its species, costs time in proportion to its size."""
    calls = []
    build_species, create_copy = combatants.build_foe_species, Library.copy_library
    monkeypatch.setattr(
        combatants, "build_foe_species", lambda *args: calls.append(1) or build_species(*args)
    )
    monkeypatch.setattr(Library, "copy_library", lambda self: calls.append(1) or create_copy(self))

    def count_calls(entry_count):
        calls.clear()
        entry = '[foes.f{0}]\nlike = "creep"\n[contracts.c{0}]\nname = "C"\nfoes = [{{ id = "f{0}" }}]\n'
        assert load_text("".join(map(entry.format, range(entry_count)))).problems == []
        return len(calls)

    assert count_calls(20) - count_calls(2) == 18 * len(load_builtin_library().rules)


@pytest.mark.parametrize("has_parts", [False, True])
def test_the_part_bonus_needs_a_foe_with_parts(has_parts):
    foes = load_builtin_library().foes
    foe_id = next(name for name, foe in foes.items() if foe.parts) if has_parts else "beowolf"
    result = load_text(f'[encounters.den]\nname = "Den"\nbonus = "part"\nfoes = [{{ id = "{foe_id}" }}]')
    assert ["no foe here has `parts`" in str(problem) for problem in result.problems] == [True] * (
        not has_parts
    )


@pytest.mark.parametrize("table", Library().registries)
def test_a_mutated_entry_of_any_table_loads_or_is_reported(table, monkeypatch):
    monkeypatch.setattr(packs, "_PackLoader", partial(packs._PackLoader, check_dependents=False))
    tables, result = load_mutated_entry(table, Random(table))
    assert result.entries == tuple((table, entry_id) for entry_id in tables[table])
    assert all(problem.file and problem.key and problem.message for problem in result.problems)
