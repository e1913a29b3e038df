"""`remnant tune`, `remnant ladder`, two-axis sweeps, and the exported reports and transcripts."""

import csv
import io
import json
import shlex
import signal
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from content.library import ContentError, ContentSources
from content.loading import packs
from engine.setup.skirmish_config import SkirmishConfig
from tui.lab.report_tables import list_axis_ticks
from tui.lab.simulation_config import SimulationConfig
from tui.lab.tuning.levers import list_tuning_levers
from tui.lab.tuning.patch import format_overrides_as_pack
from tui.lab.value_ranges import parse_value_range

MARKUP_NAME = "<b>*Ox*</b> | [a](b)"
PACK = f"""
[foes.ox]
name = "{MARKUP_NAME}"
mark = "`"
rank = "boss"
d6 = {{ health = 12, power = 3 }}
roc = {{ health = 20, speed = 15, defense = 18, attack = 25, special = 22 }}
abilities = [
  {{ name = "gore", reach = 300, damage = "1d6" }},
  {{ name = "Mk. 2 stomp", reach = 300, radius = 5, windup = true, every = 2, damage = "3d6" }},
]
parts = [{{ name = "Left horn", health_percent = 30, abilities = [{{ name = "toss", damage = 2 }}] }}]

[maps.pen]
name = "Pen"
rows = "@@.....x\\n@@......\\n........\\n........"

[encounters.pen]
name = "<i>Pen</i>"
map = "pen"
foes = [{{ id = "ox" }}]
"""
FLAGS = "--pack ox.toml --seed 1 --size 1 --jobs 1"


@pytest.fixture(autouse=True)
def write_pack(remnant):
    Path("ox.toml").write_text(PACK)


class PageReader(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attribute_names, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attribute_names.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def read_offline_page(path):
    page = PageReader(Path(path).read_text("utf-8"))
    assert page.tags.isdisjoint({"script", "link", "img", "iframe"})
    assert page.attribute_names.isdisjoint({"src", "href"})
    assert MARKUP_NAME in page.text
    return page


@pytest.mark.parametrize("rules", ["d6", "roc"])
@pytest.mark.parametrize("steps", [-4, 4])
def test_every_lever_gives_the_same_foe_by_override_and_by_patch(rules, steps):
    library = packs.load_library(ContentSources(None, (Path("ox.toml"),)), strict=True)
    levers = list_tuning_levers(library, "pen", rules)
    details = {"Left horn health", "toss damage", "Mk. 2 stomp cooldown", "Mk. 2 stomp radius", "accuracy"}
    assert {lever.name.removeprefix(f"{MARKUP_NAME}: ") for lever in levers} >= details
    edits = tuple({edit.key: edit for lever in levers for edit in lever.build_field_edits(steps)}.values())
    Path("patch.toml").write_text(format_overrides_as_pack((edit.key, str(edit.new_value)) for edit in edits))
    patched = packs.apply_pack(library, Path("patch.toml"))
    assert patched.problems == []
    config = SimulationConfig(library, SkirmishConfig(rules, 1, "pen"))
    for edit in edits:
        config = config.apply_override(edit.key, str(edit.new_value))
    assert patched.library.foes["ox"] == config.library.foes["ox"] != library.foes["ox"]


def test_tuned_win_rate_is_reproduced_by_the_overrides_and_by_the_patch(remnant):
    fight_flags = f"pen {FLAGS} --team sage --team-ai brawler --fights 60 --json"
    result = remnant(f"tune {fight_flags} --target 40% --max-rounds 9 --patch tuned.toml --html tuned.html")
    report = json.loads(result.out)
    miss = round(abs(report["win_rate"] - 0.4), 6)  # 60 fights have a standard error of 6 points
    assert (result.code, report["status"]) == ((0, "reached") if miss <= 0.05 else (1, "missed"))
    assert miss < 0.2 < report["before"]["win_rate"] - 0.4
    assert report["after"]["seed"] > report["before"]["seed"] + report["before"]["fights"]
    assert "Ranking levers" in result.err
    set_flags = " ".join(f"--set {shlex.quote(override)}" for override in report["overrides"])
    for flags in (set_flags, "--pack tuned.toml"):
        repeated = json.loads(remnant(f"sim {fight_flags} {flags} --seed {report['after']['seed']}").out)
        assert (repeated["win_rate"], repeated["abilities"]) == (
            report["win_rate"],
            report["after"]["abilities"],
        )
    assert report["patch"] in read_offline_page("tuned.html").text


def test_tune_reports_an_unreachable_target_without_a_patch(remnant):
    result = remnant(f"tune pen {FLAGS} --target 50% --fights 10 --max-rounds 0.5 --patch tuned.toml")
    assert result.code == 1
    assert "No lever reaches 50% within 0.5 rounds" in result.out
    assert not Path("tuned.toml").exists()


def test_interrupted_tune_prints_no_confirmed_result(remnant, monkeypatch):
    apply_override = SimulationConfig.apply_override

    def interrupt_and_apply(config, key, value):
        monkeypatch.setattr(SimulationConfig, "apply_override", apply_override)
        signal.raise_signal(signal.SIGINT)
        return apply_override(config, key, value)

    monkeypatch.setattr(SimulationConfig, "apply_override", interrupt_and_apply)
    result = remnant(f"tune pen {FLAGS} --target 2% --fights 20 --json --patch tuned.toml")
    report = json.loads(result.out)
    assert (result.code, report["status"], report["win_rate"]) == (130, "unfinished", None)
    assert not Path("tuned.toml").exists()


@pytest.mark.parametrize(
    ("command", "exit_code", "message"),
    [
        (f"tune pen {FLAGS}", 2, "--target"),
        (f"tune pen {FLAGS} --target 60 --patch ox.toml", 2, "is not an earlier patch"),
        ("tune mirror --target 60", 1, "lists no foes"),
        ("sim --html ox.toml", 2, "not the name of a .html file"),
        ("sim --sweep size=1..2 --sweep SIZE=3..4", 2, "both axes are size"),
        ("sim --sweep size=1..2 --sweep level=1..2 --sweep hero=1..2", 2, "at most 2 axes"),
        ("sim --sweep size=1..2 --sweep level=1..2 --target 60", 2, "give one --sweep"),
        ("ladder idle tactican", 2, "did you mean tactician"),
        ("ladder idle --team-ai brawler", 2, "--team-ai is what the ladder varies"),
    ],
)
def test_invalid_command_names_the_cause_without_changing_files(remnant, command, exit_code, message):
    result = remnant(command)
    assert (result.code, message in result.err, Path("ox.toml").read_text()) == (exit_code, True, PACK)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1d6..3d6", ["1d6", "2d6", "3d6"]),
        ("3D6+4 .. 1d6", ["1d6", "2d6+2", "3d6+4"]),
        ("2d6-1..2d6+3:2", ["2d6-1", "2d6+1", "2d6+3"]),
        ("-2..2:2", ["-2", "0", "2"]),
        ("1d6, 2d6,1d6", ["1d6", "2d6"]),
    ],
)
def test_value_range_is_expanded(text, expected):
    assert parse_value_range(text) == expected


def test_chart_axis_to_scale_omits_crowded_labels():
    points = [{"value": value} for value in (10, 50, 51, 110)]
    assert list_axis_ticks({"points": points}) == [(0, "10"), (0.4, "50"), (0.41, ""), (1, "110")]


def test_range_of_other_dice_is_rejected():
    with pytest.raises(ContentError, match="d6s only"):
        parse_value_range("1d8..3d8")


def test_two_axis_sweep_plays_every_combination(remnant):
    axes = "--sweep foes.ox.health=1,60 --sweep foes.ox.abilities.gore.damage=1d6..2d6"
    command = f"sim pen {FLAGS} --fights 2 {axes}"
    output = remnant(f"{command} --csv --html grid.html").out
    assert output.count("\r\n") == output.count("\n") == 5
    rows = list(csv.DictReader(io.StringIO(output)))
    assert [(row["values.foes.ox.health"], row["values.foes.ox.abilities.gore.damage"]) for row in rows] == [
        ("1", "1d6"), ("1", "2d6"), ("60", "1d6"), ("60", "2d6"),
    ]  # fmt: skip
    flags = "--set foes.ox.health=60 --set foes.ox.abilities.gore.damage=2d6"
    single_row = next(csv.DictReader(io.StringIO(remnant(f"sim pen {FLAGS} --fights 2 {flags} --csv").out)))
    assert {key for key, cell in single_row.items() if rows[3][key] != cell} <= {"cpu_seconds"}
    assert "Columns: foes.ox.abilities.gore.damage" in read_offline_page("grid.html").text
    assert [line.split()[0] for line in remnant(command).out.splitlines()[-3:]] == ["1d6", "1", "60"]


@pytest.mark.parametrize(
    "flags", ["", "--versus size=2", "--sweep size=1..2", "--sweep size=1..2 --target 60%"]
)
def test_each_kind_of_report_exports_as_an_offline_page(remnant, flags):
    assert remnant(f"sim pen {FLAGS} --fights 2 {flags} --html out/report.html").code == 0
    assert ("svg" in read_offline_page("out/report.html").tags) == ("--sweep" in flags)


@pytest.mark.parametrize("rules", ["d6", "roc"])
def test_team_and_ability_rows_add_up_to_the_totals(remnant, rules):
    report = json.loads(
        remnant(f"sim pen {FLAGS} --rules {rules} --fights 8 --set foes.ox.health=60 --json").out
    )
    assert len(report["teams"]) > 1
    assert [sum(team[key] for team in report["teams"]) for key in ("fights", "wins")] == [8, report["wins"]]
    (ox,) = (entry for entry in report["combatants"] if entry["side"] == "foes")
    abilities = {entry["name"]: entry for entry in report["abilities"] if entry["side"] == "foes"}
    assert sum(entry["damage"] for entry in abilities.values()) == round(8 * ox["damage_dealt"]) > 0
    assert abilities["Mk. 2 stomp"]["spoiled_by"]["evaded"] > 0
    assert "Mk. 2 stomp" not in [entry["ability"] for entry in report["never_used"]]


def test_ladder_compares_each_policy_with_the_previous_on_the_same_seeds(remnant):
    command = f"ladder idle brawler tactician --encounter pen {FLAGS} --fights 5"
    entries = json.loads(remnant(f"{command} --json --html ladder.html").out)["policies"]
    assert [entry["name"] for entry in entries] == ["idle", "brawler", "tactician"]
    alone = json.loads(remnant(f"sim pen {FLAGS} --fights 5 --team-ai brawler --json").out)
    assert [entries[1][key] for key in ("win_rate", "win_rate_ci")] == [
        alone["win_rate"],
        alone["win_rate_ci"],
    ]
    for previous, entry in pairwise(entries):
        assert (
            entry["difference"]["seeds_gained"] - entry["difference"]["seeds_lost"]
            == entry["wins"] - previous["wins"]
        )
    assert entries[1]["wins"] > entries[0]["wins"]
    assert "brawler against idle: +" in read_offline_page("ladder.html").text
    assert len(remnant(f"{command} --csv").out.splitlines()) == 4


def test_transcript_has_every_roll_with_names_as_text(remnant):
    remnant(f"sim pen {FLAGS} --fights 1 --replays out --log log")
    assert remnant("replay out/worst.json --markdown fight.md").code == 0
    page = PageReader(MarkdownIt("commonmark").enable("table").render(Path("fight.md").read_text("utf-8")))
    assert page.tags.isdisjoint({"a", "b", "em", "i"})
    assert page.tags >= {"h1", "h2", "li", "pre", "table"}
    assert page.text.startswith("<i>Pen</i>")
    assert f"{MARKUP_NAME} takes" in page.text
    event_names = [json.loads(line)["event"] for line in Path("log").read_text().splitlines()]
    assert page.text.count("The map:") == event_names.count("round_began")
    assert page.text.count(" takes ") == event_names.count("harmed")


def test_set_warns_if_it_takes_the_encounter_off_budget(remnant):
    command = "sim the-pack --seed 1 --fights 1 --jobs 1 --json"
    assert "against a budget of 16d6" in remnant(f"{command} --set foes.beowolf.abilities.0.damage=9d6").err
    assert remnant(f"{command} --set foes.beowolf.health=9").err == ""
