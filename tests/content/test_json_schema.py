"""The JSON Schema accepts what the loader accepts, and rejects what an editor should flag."""

import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

import content
from content.json_schema import build_pack_schema
from content.library import load_builtin_library
from content.loading import packs

CONTENT_DIRECTORY = Path(content.__file__).parent
SCHEMA = build_pack_schema(load_builtin_library())


def list_error_paths(text):
    errors = Draft7Validator(SCHEMA).iter_errors(tomllib.loads(text))
    return [f"{error.json_path}: {error.message:.200}" for error in errors]


def load_problems(text):
    return packs.apply_pack_tables(load_builtin_library(), Path("p.toml"), tomllib.loads(text)).problems


def test_every_table_is_in_a_valid_schema():
    Draft7Validator.check_schema(SCHEMA)
    assert SCHEMA["properties"].keys() == load_builtin_library().registries.keys()


def test_the_builtin_pack_and_the_template_validate():
    paths = sorted(CONTENT_DIRECTORY.rglob("*.toml"))
    assert {"example.toml", "grimm.toml"} <= {path.name for path in paths}
    assert [(path.name, error) for path in paths for error in list_error_paths(path.read_text("utf-8"))] == []


def test_the_documented_examples_validate():
    manuals = [path.read_text("utf-8") for path in (CONTENT_DIRECTORY.parent / "docs").glob("*.md")]
    blocks = [block for text in manuals for block in re.findall(r"```toml\n(.*?)```", text, re.S)]
    pack_blocks = [block for block in blocks if "[project" not in block or "[projects." in block]
    assert len(pack_blocks) > 10
    assert [error for block in pack_blocks for error in list_error_paths(block)] == []


@pytest.mark.parametrize(
    "text",
    [
        "[foes.creep]\nroc.health = 9",
        '[foes.beowolf.abilities.0]\nd6.damage = "2D6 + 1"',
        "[encounters.first-blood.foes.beowolf]\ncount = 3",
        '[foes.tundra-bear]\nlike = "ursa"\ntraits = { replace = true, spined = 2 }',
        "[rules.roc.dust.fire.crystal]\nper_die = 2",
    ],
)
def test_a_partial_override_that_validates_also_loads(text):
    assert (list_error_paths(text), load_problems(text)) == ([], [])


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("[foes.ursa]\nd6.helth = 9", "'helth' was unexpected"),
        ("[foe.ursa]\nsize = 2", "'foe' was unexpected"),
        ("[foes.beowolf.abilities.claw]\nraech = 10", "'raech' was unexpected"),
        ("[foes.ursa]\ntraits.armored = 1", "'armored' was unexpected"),
        ("[foes.ursa]\nsize = 4", "greater than the maximum of 3"),
        ('[foes.ursa]\nrank = "chief"', "is not one of ['minion', 'regular', 'elite', 'boss']"),
        ('[foes.beowolf.abilities.claw]\nd6.damage = "1d8"', "does not match"),
        ("[foes.ursa]\nabilities = []", "non-empty"),
        ("[encounters.first-blood]\nfoes = [{ count = 2 }]", "'id' is a required property"),
        ("[rules.d20]\naura = 3", "'d20' was unexpected"),
    ],
)
def test_a_mistake_is_rejected_by_the_schema_and_by_the_loader(text, expected_message):
    (error,) = list_error_paths(text)
    assert expected_message in error
    assert load_problems(text)


def test_a_field_has_its_description_range_default_and_suggested_ids():
    wave = SCHEMA["definitions"]["engine.setup.encounter.FoeWave"]["properties"]
    assert "as many arrive in each later round" in wave["repeat"]["description"]
    assert (wave["count"]["minimum"], wave["count"]["maximum"], wave["count"]["default"]) == (1, 100, 1)
    assert "ursa" in wave["id"]["examples"]
