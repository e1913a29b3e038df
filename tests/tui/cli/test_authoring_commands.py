"""`schema`, `map`, `list`, `check --json`, and campaign fights played alone."""

import json
from pathlib import Path

import pytest

from content.library import ContentSources, load_builtin_library
from content.loading import packs
from tui.lab.tuning.levers import list_tuning_levers

MAP_PACK = '[maps.yard]\nname = "Yard [b]"\nrows = """\n@@..T...x\n@@..P...x\n...#....x\n"""\n'
STORY_PACK = """
[encounters.den]
name = "The Den"
map = "village-square"
foes = [{ id = "creep", count = 2 }]
[acts.milk-run.fights.square]
replace = true
encounter = "Den"
about = "Something is in the cellar."
under.roc = "hard"
victory.go = "delivered"
defeat.go = "scattered"
finale = true
"""


def test_new_pack_links_the_schema_that_the_command_prints(remnant):
    remnant("new-pack mine")
    directive = Path("mine/example.toml").read_text().splitlines()[0]
    assert Path("mine", directive.removeprefix("#:schema ")).read_text() == remnant("schema").out
    assert "mirehound" in remnant("schema --pack mine").out


def test_list_has_a_kind_for_every_table(remnant):
    counts = {row["id"]: row["count"] for row in json.loads(remnant("list --json").out)}
    registries = load_builtin_library().registries
    assert counts.keys() >= {*registries, "presets", "fights"}
    assert (counts["perks"], counts["events"]) == (len(registries["perks"]), len(registries["events"]))
    result = remnant("list perk")
    assert (result.code, "did you mean perks" in result.err) == (2, True)


def test_check_json_has_the_same_keys_for_valid_and_invalid_packs(remnant):
    Path("p.toml").write_text(STORY_PACK)
    valid = remnant("check p.toml --json")
    report = json.loads(valid.out)
    assert (valid.code, report["ok"], report["problems"]) == (0, True, [])
    assert (report["adds"], report["changes"]) == (["encounters.den"], ["acts.milk-run"])
    assert (report["budgets"][0]["encounter"], report["budgets"][0]["off_budget"]) == ("den", True)
    Path("bad.toml").write_text("[foes.ursa]\nsize = 9")
    for arguments in ("bad.toml", "p.toml --pack bad.toml"):
        invalid = remnant(f"check {arguments} --json")
        assert (invalid.code, invalid.err, json.loads(invalid.out).keys()) == (1, "", report.keys())
        assert json.loads(invalid.out)["problems"] == [
            {
                "file": "bad.toml",
                "key": "foes.ursa.size",
                "message": "9 is out of range: give a number from 1 to 3",
            }
        ]


def test_map_draws_a_map_with_coordinates_and_a_key(remnant):
    Path("p.toml").write_text(MAP_PACK)
    assert [line.rstrip() for line in remnant("map Yard --pack p.toml --ascii").out.splitlines()] == [
        "Yard [b]: 9 by 3 squares",
        "   1       5",
        " 1 @ @ . . & . . . x",
        " 2 @ @ . . * . . . x",
        " 3 . . . ##. . . . x",
        "## wall; & obstacle; * pillar",
        "@ the team's start (4); x the foes' start (3)",
    ]
    assert "did you mean yard" in remnant("map yadr --pack p.toml").err


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_map_draws_an_encounter_with_its_sides(remnant, rules):
    remnant("new-pack mine")
    output = " ".join(remnant(f"map example --pack mine --rules {rules} --ascii").out.split())
    assert f"Trouble at the Mill on Drowned Mill ({rules}, standard, seed 1)" in output
    assert ("3 x Beowolf" in output, "Creep (round 2)" in output, "@2" in output) == (True, True, True)


def test_map_watch_redraws_after_each_save_despite_errors(remnant, monkeypatch):
    path = Path("p.toml")
    path.write_text(MAP_PACK)
    edits = [
        lambda: None,
        lambda: path.write_text(MAP_PACK.replace("T...x", "T..x")),
        lambda: path.write_bytes(b"\xff"),
        path.unlink,
        lambda: path.write_text(MAP_PACK.replace("Yard [b]", "Court")),
    ]

    def apply_next_edit(_seconds):
        if not edits:
            raise KeyboardInterrupt
        edits.pop(0)()

    monkeypatch.setattr("tui.cli.map_command.time.sleep", apply_next_edit)
    result = remnant("map yard --pack p.toml --watch")
    frames = [" ".join(frame.split()) for frame in result.out.split("Ctrl+C stops.")[1:]]
    assert (result.code, result.err, len(frames)) == (130, "", 5)
    for frame, message in zip(frames[1:4], ("row 2 has 9 squares", "not UTF-8", "no such file"), strict=True):
        assert message in frame
        assert "The last valid version: Yard [b]" in frame
    assert frames[4].startswith("Court: 9 by 3")


def test_a_campaign_fight_follows_the_encounter_that_it_names(tmp_path):
    (tmp_path / "p.toml").write_text(STORY_PACK)
    library = packs.load_library(ContentSources(pack_paths=(tmp_path / "p.toml",)), strict=True)
    count_key = list_tuning_levers(library, "milk-run.square", "d6")[0].fields[0].key
    assert count_key == "encounters.den.foes.creep.count"
    fight = packs.apply_override(library, count_key, "5").acts["milk-run"].fights["square"]
    assert (fight.name, fight.about, fight.foes[0].count) == ("The Den", "Something is in the cellar.", 5)
    assert library.acts["milk-run"].fights["square"].foes[0].count == 2


def test_sim_plays_one_campaign_fight_at_its_own_difficulty(remnant):
    Path("p.toml").write_text(STORY_PACK)

    def run_simulation(arguments):
        return json.loads(remnant(f"sim {arguments} --pack p.toml --fights 1 --jobs 1 --seed 1 --json").out)

    report = run_simulation("milk-run.square --versus rules=roc")
    assert (report["a"]["grade"], report["b"]["grade"]) == ("standard", "hard")
    assert "Creep" in {row["name"] for row in report["a"]["combatants"]}
    assert run_simulation("pines")["grade"] == "easy"
    overridden = run_simulation("milk-run.pines --difficulty standard")
    assert overridden["grade"] == "standard"
    assert "--difficulty standard" in json.dumps(overridden["seeds"])


def test_a_campaign_fight_can_be_played_alone(remnant):
    assert "Under the Pines" in remnant("skirmish milk-run.pines --plain --seed 1").out
